package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// A pageTest is one small page and what must hold on it. The page gets a
// paragraph "out", and a function say that adds to it.
type pageTest struct {
	name, html string
	check      func(t *testing.T, p *onPage)
}

// onPage is a client whose session shows a test's page.
type onPage struct {
	*harness.Client
	// Site serves the page. Other is a second site, under another host name.
	Site, Other *harness.Site
	// First is the result of the navigation to the page.
	First string
}

const pageHelpers = `<p id=out></p><script>function say(text) { out.textContent += text + ';' }</script>`

// says is a button that leaves a sign when it is clicked.
func says(name string) string {
	return fmt.Sprintf(`<button onclick="say('%s ran')">%s</button>`, name, name)
}

// testPages runs the tests in turn in one session, since starting one costs more than most of them.
// In a page, {{other}} stands for the other site's origin.
func testPages(t *testing.T, routes harness.Routes, tests []pageTest, env ...string) {
	t.Helper()
	t.Parallel()
	site, other := harness.Serve(t, routes), harness.Serve(t, routes)
	site.Handle("/", "<h1>Start</h1>")
	client := harness.New(t, append(env, "THESEUS_MAX_TURNS=1000")...).Connect()
	client.Start(site.URL, "Never shown")
	for i, test := range tests {
		t.Run(test.name, func(inner *testing.T) {
			client.T = inner
			defer func() { client.T = t }()
			path := fmt.Sprintf("/page-%d", i)
			site.Handle(path, pageHelpers+strings.ReplaceAll(test.html, "{{other}}", strings.Replace(other.URL, "localhost", "127.0.0.1", 1)))
			test.check(inner, &onPage{client, site, other, client.Call("navigate", harness.Args{"url": path})})
		})
	}
}

// on is the arguments of a call on the control with this name, with more as pairs of name and value.
func (p *onPage) on(name string, more ...any) harness.Args {
	args := harness.Args{"index": p.Index(name)}
	for i := 0; i < len(more); i += 2 {
		args[fmt.Sprint(more[i])] = more[i+1]
	}
	return args
}

func named(target string) harness.Args { return harness.Args{"target": target} }

func field(label, value string) harness.Args { return harness.Args{"label": label, "value": value} }
