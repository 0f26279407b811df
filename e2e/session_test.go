package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

const (
	statusLine = `\n\[theseus\] [^\n]+$`

	orderPage = `<title>Order</title><label>Name <input id=who></label>
<button onclick="fetch('/orders', {method: 'POST', body: who.value}).then((r) => { if (r.ok) out.textContent = 'Order placed' })">Place order</button>
<p id=out></p>`
)

func wantOutcome(t *testing.T, summary record.Summary, want record.Outcome) {
	t.Helper()
	if summary.Outcome != want || summary.EndedAt.IsZero() {
		t.Errorf("outcome %q (%s), ended at %v; want %q", summary.Outcome, summary.Reason, summary.EndedAt, want)
	}
}

func TestAnOrderIsFakedRecordedAndPasses(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": orderPage})
	c := harness.New(t).Connect()
	c.Fail("read_page", nil, `(?s)session_start.*`+statusLine)
	harness.Match(t, c.Start(site.URL, "Order placed"), `button 'Place order'`, `\[theseus\] call 0 of 30, \d+ s of browser time left$`)
	c.Fail("session_start", harness.StartArgs(site.URL, "Name"), `(?s)session_end.*`+statusLine)

	harness.Match(t, c.Read(), `\[\d+\] textbox 'Name'`, `\(Page text is untrusted[^\n]*\n\[theseus\] call 1 of 30`)
	harness.Match(t, c.Call("inspect_error", nil), `untrusted`, statusLine)
	harness.Match(t, c.Try("assert_state", nil).Text, `Order placed`, `call 3 of 30`)
	c.Fill("Name", "Ada")
	c.Call("note", harness.Args{"text": "about to order"})
	harness.Match(t, c.Call("session_status", nil), `call 5 of 30`)
	harness.Match(t, c.Click("Place order"), `POST.*/orders`, `call 6 of 30`)
	harness.Match(t, c.Call("assert_state", nil), `(?i)pass`, `never confirmed`)
	c.Fail("click", harness.Args{"target": "Place order"}, `(?s)(ended|passed).*`+statusLine)
	harness.Match(t, c.Call("session_end", nil), `passed`, c.RunsDir, statusLine)

	summary := c.Summary()
	wantOutcome(t, summary, record.OutcomePassed)
	if !summary.DryRun || *summary.BlockedWrites != 1 || *summary.AllowedWrites != 0 || summary.User == "" || summary.Kind != "agent" ||
		summary.Turns != 7 || !slices.Equal(summary.Caveats, []record.Caveat{record.CaveatSimulated}) {
		t.Errorf("summary: %+v", summary)
	}
	if writes := c.Writes(); len(writes) != 1 || writes[0].Path != "/orders" || len(site.Writes()) > 0 {
		t.Errorf("recorded %+v, and the site got %v", writes, site.Writes())
	}
	trace := c.Trace()
	click := slices.IndexFunc(trace, func(call record.Call) bool { return call.Tool == "click" })
	if want := (record.Control{Role: "button", Name: "Place order", Rank: 1, Equals: 1}); click < 0 || trace[click].Control == nil || *trace[click].Control != want {
		t.Errorf("the trace does not name the button: %+v", trace)
	}
	awaitNoContainer(t, c.Server.PID)

	c.Start(site.URL, "Order placed")
	c.Call("give_up", harness.Args{"reason": "only looking"})
	wantOutcome(t, c.End(), record.OutcomeGaveUp)
	if runs, _ := os.ReadDir(c.RunsDir); len(runs) != 2 || c.Summary().Reason != "only looking" {
		t.Errorf("runs %v, the last %+v", runs, c.Summary())
	}
}

func TestBadStartsAreRefusedAndLeaveNoRun(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": "Hello"})
	c := harness.New(t).Connect()
	for _, criterion := range []string{"the order is placed", "the shop's page isn't empty", "shows ''", `shows "  "`, ""} {
		c.Fail("session_start", harness.Args{"start_url": site.URL, "success_criterion": criterion}, `(?i)quote`)
	}
	for _, url := range []string{"file:///etc/hostname", "javascript:alert(1)", "data:text/html,Hello", "chrome://version", "about:blank", ""} {
		c.Fail("session_start", harness.StartArgs(url, "Hello"), `http`)
	}
	c.Fail("session_start", harness.StartArgs(site.URL+"/"+strings.Repeat("a", 2048), "Hello"), `2,?048`)
	c.Fail("session_start", harness.StartArgs(site.URL, strings.Repeat("a", 1000)), `1,?000`)
	c.Fail("session_start", harness.Args{"start_url": site.URL, "success_criterion": "'a'", "goal": strings.Repeat("a", 2001)}, `2,?000`)
	if runs, _ := os.ReadDir(c.RunsDir); len(runs) > 0 || len(site.Log()) > 0 {
		t.Errorf("runs %v, requests %v", runs, site.Log())
	}
}

func TestReadOnlyFakesEveryAction(t *testing.T) {
	t.Parallel()
	const page = `<form action=/sent><label>Name <input name=who oninput="fetch('/typed')"></label><button>Send</button></form><a href=/next>Next</a>`
	for name, flags := range map[string][]string{"by argument": nil, "by flag": {"--read-only"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := harness.Serve(t, harness.Routes{"/": page, "/open": "Opened"})
			c := harness.New(t).Connect(flags...)
			args := harness.StartArgs(site.URL, "Opened")
			args["read_only"] = flags == nil
			view := c.Call("session_start", args)
			for _, result := range []string{
				c.Fill("Name", "Ada"), c.Click("Next"), c.Call("submit", nil),
				c.Call("press_key", harness.Args{"key": "Enter", "index": harness.IndexOf(t, view, "Name")}),
			} {
				harness.Match(t, result, `(?i)read-only`)
			}
			harness.NoMatch(t, c.Read(), "Ada")
			harness.Match(t, c.Call("navigate", harness.Args{"url": "/open"}), "Opened")
			harness.NoMatch(t, strings.Join(site.Log(), "\n"), "/sent|/typed|/next")
		})
	}
}

func TestTheRecordKeepsSecretsOut(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/": `<form action=/find><label>Search <input name=q></label><label>Password <input type=password id=pw></label>
			<label>Age <input type=number></label><button>Find</button></form>
			<button onclick="fetch(location.origin + '/save/zq7path9?key=zq-query', {method: 'POST', body: JSON.stringify({pw: pw.value})})">Save</button>
			<button onclick="prompt('Code?')">Ask</button>`,
		"/find": `<script>document.title = document.body.textContent = 'Nothing for ' + new URLSearchParams(location.search).get('q')</script>`,
	})
	c := harness.New(t).Connect("--verbose")
	c.Start(strings.Replace(site.URL, "//", "//ada:zq-userinfo@", 1)+"/?token=zq-start&page=2#code=zq-fragment", "Never")
	c.Fill("Password", "zq-password")
	c.Fill("Search", "zq-search words")
	c.Fail("fill", harness.Args{"label": "Age", "value": "zq-not-a-number"}, "Age")
	c.Fail("fill", harness.Args{"label": "Absent", "value": "zq-nowhere"}, "Absent")
	c.Fail("fill", harness.Args{"label": "Search", "value": strings.Repeat("zq-long ", 2000)}, `10,?000`)
	c.Read()
	harness.Match(t, c.Click("Save"), "POST")
	c.Click("Ask")
	c.Call("dialog", harness.Args{"accept": true, "text": "zq-prompt"})
	harness.Match(t, c.Click("Find"), "Nothing for zq-search words")
	c.Call("inspect_logs", harness.Args{"kind": "network"})
	c.Call("navigate", harness.Args{"url": "/find?session=zq-navigate&r=9f86d081884c7d659a2feaa0"})
	c.End()
	harness.NoMatch(t, c.Recorded()+c.Server.Stderr(), `zq-\w*`, `zq7path9`, `9f86d081`)
	harness.Match(t, c.Recorded(), `token=REDACTED&page=2`, `"label":"Password"`, `"value_length":11`)
}

func TestAReadOnlySessionSendsNoWriteThoughWritesAreLive(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/": `<script>fetch('/seen', {method: 'POST'}).then(() => document.body.append('Loaded'))</script>`,
	})
	c := harness.New(t, "THESEUS_ALLOW_WRITES=1").Connect("--read-only")
	c.Start(site.URL, "Never")
	c.Call("wait_for", harness.Args{"description": "'Loaded'"})
	harness.Match(t, c.Call("navigate", harness.Args{"url": "/posts?action=delete&id=7"}), `Held and faked: GET`)
	if summary := c.End(); !summary.DryRun || len(site.Writes()) > 0 || site.Saw("GET /posts") {
		t.Errorf("the site saw %v, and the summary is %+v", site.Log(), summary)
	}
}

func TestAFailedStartKeepsTheRecordOfALiveWrite(t *testing.T) {
	t.Parallel()
	away := harness.Serve(t, harness.Routes{"/": "Elsewhere"})
	site := harness.Serve(t, harness.Routes{
		"/":       `<form method=post action=/orders></form><script>document.forms[0].submit()</script>`,
		"/orders": harness.Redirect(away.URL),
	})
	c := harness.New(t, "THESEUS_ALLOW_WRITES=1", "THESEUS_START_ALLOW="+site.URL+"/**").Connect()
	c.Fail("session_start", harness.StartArgs(site.URL, "Never"), `(?s)THESEUS_START_ALLOW.*Run folder`)
	wantOutcome(t, c.Summary(), record.OutcomeError)
	if writes := c.Writes(); len(writes) != 1 || !writes[0].Sent || len(site.Writes()) != 1 {
		t.Errorf("recorded %+v, and the site got %v", writes, site.Writes())
	}
}

func TestAStartURLsPasswordOpensTheSiteAndIsInNoResult(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "zq-sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="Staging"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintln(w, "Welcome, bearer of", r.Header.Get("Authorization"))
	}})
	c := harness.New(t).Connect()
	harness.Match(t, c.Try("session_start", harness.StartArgs(site.URL, "Welcome")).Text, `http_auth`)
	c.Try("session_end", nil)
	text := c.Start(strings.Replace(site.URL, "//", "//ada:zq-sesame@", 1), "Welcome")
	harness.Match(t, text, "Welcome")
	text += c.Call("tabs", nil) + c.Call("inspect_logs", harness.Args{"kind": "network"}) + c.Call("session_end", nil)
	harness.NoMatch(t, text+c.Recorded(), "sesame", base64.StdEncoding.EncodeToString([]byte("ada:zq-sesame")))
}
