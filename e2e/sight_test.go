package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

var (
	sightContinuation = regexp.MustCompile(`\n +`)
	sightCase         = regexp.MustCompile(`(?m)^([+-]) (?:([^<\n]+) \| )?(.*)$`)
)

func TestAPhraseShowsWhereItIsPainted(t *testing.T) {
	t.Parallel()
	table, err := os.ReadFile("testdata/sight.txt")
	harness.Check(t, err)
	cases := sightCase.FindAllStringSubmatch(sightContinuation.ReplaceAllString(string(table), " "), -1)
	if len(cases) < 100 {
		t.Fatalf("only %d cases were read", len(cases))
	}
	c, site := harness.Open(t, harness.Routes{"/": "Start"}, "never shown", "THESEUS_MAX_TURNS=1000")
	for i, fields := range cases {
		shows, phrase, page := fields[1] == "+", fields[2], fields[3]
		if phrase == "" {
			phrase = "Order placed"
		}
		path := fmt.Sprintf("/page%d", i)
		site.Handle(path, page)
		c.Call("navigate", harness.Args{"url": path})
		result := c.Try("wait_for", harness.Args{"description": `"` + phrase + `"`, "ms": 1})
		if result.Failed == shows || !shows && !strings.Contains(result.Text, "does not show") {
			t.Errorf("%s\n%s", fields[0], result.Text)
		}
	}
}

func TestDeepTextIsReadAndIsNotGone(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, harness.Routes{"/": `<body><script>let at = document.body;
		for (let i = 0; i < 900; i++) at = at.appendChild(document.createElement('div'));
		at.append('Still loading')</script>`}, "never shown")
	harness.Match(t, c.Read(), "Still loading", "larger than can be read")
	c.Fail("wait_for", harness.Args{"description": "'Still loading'", "gone": true, "ms": 1}, "still shows")
}
