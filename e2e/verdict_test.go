package e2e

import (
	"fmt"
	"html"
	"net/http"
	"slices"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

func verdictSite(t *testing.T) *harness.Site {
	return harness.Serve(t, harness.Routes{
		"/": `<h1>Welcome aboard</h1><p id="out"></p>
			<button onclick="fetch('/posts/7', {method: 'POST'}).then(() => out.textContent = 'Post updated')">Update</button>
			<button onclick="fetch('/cart', {method: 'POST'}).then((r) => r.json()).then((cart) => cart.items.length)">Add</button>
			<button onclick="navigator.sendBeacon('/analytics/collect'); out.textContent = 'Three berths free'">Availability</button>
			<form action="/search"><label>Find <input name="q"></label><button>Search</button></form>
			<script>setInterval(() => fetch('/ajax', {method: 'POST', body: new URLSearchParams({action: 'heartbeat'})}), 100)</script>`,
		"/search": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "<!doctype html><p>Nothing found for %s</p>", html.EscapeString(r.FormValue("q")))
		},
	})
}

func TestAPassCarriesItsCaveats(t *testing.T) {
	t.Parallel()
	site := verdictSite(t)
	c := harness.New(t).Connect()
	for _, run := range []struct {
		name, phrase string
		act          func()
		want         []record.Caveat
	}{
		{"after a faked write", "Post updated", func() { c.Click("Update") }, []record.Caveat{record.CaveatSimulated}},
		{"beside heartbeats and analytics", "Three berths free", func() { c.Click("Availability") }, nil},
		{"there from the start", "Welcome aboard", func() {}, []record.Caveat{record.CaveatTrueAtStart}},
		{"typed", "Order placed", func() { c.Fill("Find", "Order placed"); c.Click("Search") }, []record.Caveat{record.CaveatEchoed}},
		{"put in the address", "Order placed", func() { c.Call("navigate", harness.Args{"url": site.URL + "/search?q=Order+%70laced"}) }, []record.Caveat{record.CaveatEchoed}},
	} {
		c.Start(site.URL, run.phrase)
		harness.Eventually(t, "a heartbeat", func() bool { return len(c.Writes()) > 0 })
		run.act()
		policyAwait(c, run.phrase)
		result := c.Call("assert_state", nil)
		for _, caveat := range run.want {
			harness.Match(t, result, string(caveat))
		}
		if summary := c.End(); summary.Outcome != record.OutcomePassed || !slices.Equal(summary.Caveats, run.want) || summary.BackgroundWrites == 0 {
			t.Errorf("%s: summary %+v", run.name, summary)
		}
	}
}

func TestBackgroundWritesAreFoldedAndOurErrorsMarked(t *testing.T) {
	t.Parallel()
	c := harness.New(t).Connect()
	c.Start(verdictSite(t).URL, "never shown")
	harness.Eventually(t, "three heartbeats", func() bool { return len(c.Writes()) >= 3 })
	result := c.Click("Add")
	harness.Match(t, result, `POST \S+/cart`, `(?i)background`)
	harness.NoMatch(t, result, `(?s)heartbeat.*heartbeat`)
	harness.Match(t, c.Call("inspect_logs", harness.Args{"kind": "console"}), `(?i)TypeError.*faked|faked.*TypeError`)
	c.End()
	for _, write := range c.Writes() {
		if write.Background != (write.Path == "/ajax") {
			t.Errorf("%v: background = %v", write.Write, write.Background)
		}
	}
}
