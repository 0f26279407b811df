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
			<script>
				const post = (path, body) => fetch(path, {method: 'POST', body});
				const show = (text) => () => out.textContent = text;
				post('/seen');
			</script>
			<button onclick="post('/posts/7').then(show('Post updated'))">Update</button>
			<button onclick="post('/payments/collect').then(show('Fare collected'))">Settle</button>
			<button onclick="show('Three berths free')()">Availability</button>
			<a href="/broken">Harbour</a> <a href="/list">Fleet</a>
			<form action="/search"><label>Find <input name="q"></label><button>Search</button></form>`,
		"/search": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "<!doctype html><p>Results for %s</p>", html.EscapeString(r.FormValue("q")))
		},
		"/broken": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusInternalServerError)
			fmt.Fprint(w, "<!doctype html><nav>Moorings</nav><h1>Something went wrong</h1>")
		},
		"/list": `<p id="out"></p><script>
			fetch('/boats/search', {method: 'POST'}).then(() => out.textContent = '0 boats')</script>`,
		"/beating": `<button onclick="fetch('/cart', {method: 'POST'}).then((r) => r.json()).then((c) => c.items.length)">
			Add</button><script>
			setInterval(() => fetch('/ajax', {method: 'POST', body: new URLSearchParams({action: 'heartbeat'})}), 100)
			</script>`,
	})
}

func TestAPassCarriesItsCaveats(t *testing.T) {
	t.Parallel()
	site := verdictSite(t)
	c := harness.New(t).Connect()
	click := func(name string) func() { return func() { c.Click(name) } }
	type caveats = []record.Caveat
	for _, run := range []struct {
		phrase string
		act    func()
		want   caveats
		// caused is how many writes the action caused.
		caused int
	}{
		{"Three berths free", click("Availability"), nil, 0},
		{"Post updated", click("Update"), caveats{record.CaveatSimulated}, 1},
		{"Fare collected", click("Settle"), caveats{record.CaveatSimulated}, 1},
		{"0 boats", click("Fleet"), caveats{record.CaveatSimulated, record.CaveatReadsHeld}, 1},
		{"Moorings", click("Harbour"), caveats{record.CaveatErrorPage}, 0},
		{"Welcome aboard", func() {}, caveats{record.CaveatTrueAtStart}, 0},
		{"Order placed", func() { c.Fill("Find", "Order placed"); c.Click("Search") }, caveats{record.CaveatEchoed}, 0},
	} {
		c.Start(site.URL, run.phrase)
		run.act()
		policyAwait(c, run.phrase)
		result := c.Call("assert_state", nil)
		harness.Match(t, result, "line: '.*"+run.phrase, "actions (may have )?caused")
		for _, caveat := range run.want {
			harness.Match(t, result, string(caveat))
		}
		summary := c.End()
		hasEvidence := len(summary.Matched) == 1 && len(summary.CausedWrites) == run.caused && summary.Picture != ""
		if summary.Outcome != record.OutcomePassed || !slices.Equal(summary.Caveats, run.want) || !hasEvidence {
			t.Errorf("%s: summary %+v", run.phrase, summary)
		}
	}
}

func TestARunIsJudgedByItsWrites(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<label>Title <input id=title></label>
		<button onclick="const body = JSON.stringify({issue: {title: document.all.title.value}});
			setTimeout(() => fetch('/issues/2', {method: 'PATCH', body}), 1500)">Keep</button>`})
	c := harness.New(t).Connect()
	c.Call("session_start", harness.Args{"start_url": site.URL, "expected_writes": []harness.Args{
		{"method": "PATCH", "path": "/issues/*", "values": harness.Args{"issue.title": "Zq header"}},
	}})
	c.Fill("Title", "Zq footer")
	c.Click("Keep")
	c.Fail("assert_state", nil, `another value in its field issue\.title`)
	c.Fill("Title", "Zq header")
	c.Click("Keep")
	harness.Match(t, c.Call("assert_state", nil), "simulated", "server never saw")
	if summary := c.End(); !summary.WritesOnly || summary.ExpectedWrites[0].Values["issue.title"] != "{{typed:2}}" {
		t.Errorf("summary %+v", summary)
	}
	harness.NoMatch(t, c.Recorded(), "Zq")
	if len(site.Writes()) > 0 {
		t.Errorf("the server got %v", site.Writes())
	}
}

func TestACallHasOneNumber(t *testing.T) {
	t.Parallel()
	c := harness.New(t).Connect()
	c.Start(verdictSite(t).URL, "never shown")
	c.Read()
	harness.Match(t, c.Click("Update"), `\[theseus\] call 2 of`)
	c.End()
	if writes := c.Writes(); len(writes) != 2 || writes[1].Call != 2 || writes[1].Cause.Call != 2 {
		t.Errorf("writes %+v", writes)
	}
}

func TestBackgroundWritesAreFoldedAndOurErrorsMarked(t *testing.T) {
	t.Parallel()
	c := harness.New(t).Connect()
	c.Start(verdictSite(t).URL+"/beating", "never shown")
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
