package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/demo"
	"github.com/theseus/theseus/internal/explore"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/report"
)

// exploreSite explores at full speed, and returns the report that --json prints.
func exploreSite(h *harness.Home, code int, url string, flags ...string) *explore.Report {
	h.T.Helper()
	out := h.Run(code, append([]string{"explore", url, "--json", "--rate=1000"}, flags...)...)
	var found explore.Report
	harness.Check(h.T, json.Unmarshal([]byte(out.Stdout), &found))
	return &found
}

func exploreText(found *explore.Report) string { return strings.Join(found.Lines(), "\n") }

func TestExploreFindsNothingInTheCleanShop(t *testing.T) {
	t.Parallel()
	shop := demo.Shop(demo.Options{})
	server := httptest.NewServer(shop)
	defer server.Close()
	h := harness.New(t)

	found := exploreSite(h, 0, server.URL)
	harness.Match(t, exploreText(found),
		`/products/:name .*\(4 pages\)`,
		`held POST /api/orders\n +by button 'Place order' on /checkout`,
		`held POST /api/newsletter\n +by button 'Subscribe'`,
		`held POST /contact\n +by button 'Send message'`,
		`held POST /reviews\n +by button 'Add review'`)
	if len(found.Errors) > 0 || len(found.Writes) != 4 || found.Stopped != explore.StopComplete || len(shop.Writes()) > 0 {
		t.Errorf("the shop saw %v, and the report is:\n%s", shop.Writes(), exploreText(found))
	}
	page, err := os.ReadFile(filepath.Join(h.LastRun().Dir, report.File))
	harness.Check(t, err)
	harness.Match(t, string(page), "<h1>Passed</h1>", "Delete all orders", `src="data:image/`)
}

func TestExploreFindsEachPlantedFault(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(demo.Shop(demo.Options{Faults: true}))
	defer server.Close()

	found := exploreSite(harness.New(t), 1, server.URL)
	harness.Match(t, exploreText(found),
		`broken link: /guides/splicing answered 404.*\n +1. open /\n +2. click link 'Guides'\n +3. click link 'Splicing an eye'`,
		`server error: /reviews answered 500.*\n +1. open /\n +2. click link 'Reviews'`,
		`script error: .*TypeError.*\n +1. open /\n +2. click link 'About'`)
	if len(found.Errors) != 3 {
		t.Errorf("want three errors:\n%s", exploreText(found))
	}
}

func TestExploreHoldsWritesWhateverItIsTold(t *testing.T) {
	t.Parallel()
	const allowProfile, liveProfile = "origins: [SITE]\nallow: [SITE/search]", "origins: [SITE]\nwrites: live\nauthorized_by: a test"
	for name, test := range map[string]struct {
		env, profile string
		useAllow     bool
		sent         []string
	}{
		"a live profile and the environment": {env: "THESEUS_ALLOW_WRITES=1", profile: liveProfile},
		"the same with the flag":             {env: "THESEUS_ALLOW_WRITES=1", profile: liveProfile, useAllow: true},
		"allow entries":                      {env: "THESEUS_WRITE_ALLOW=SITE/save", profile: allowProfile},
		"allow entries with the flag":        {env: "THESEUS_ALLOW_WRITES=1", profile: allowProfile, useAllow: true, sent: []string{"POST /search"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := harness.Serve(t, harness.Routes{"/search": "", "/": `<script>
				for (const path of ['/search', '/save']) { const r = new XMLHttpRequest(); r.open('POST', path, false); r.send() }
			</script>`})
			h := harness.New(t, strings.ReplaceAll(test.env, "SITE", site.URL))
			h.WriteProfile("site.yaml", strings.ReplaceAll(test.profile, "SITE", site.URL))
			found := exploreSite(h, 0, site.URL, fmt.Sprint("--use-allow=", test.useAllow))
			if !slices.Equal(site.Writes(), test.sent) || len(found.Writes) != 2 || found.Writes[0].Sent != (test.sent != nil) {
				t.Errorf("the site saw %v, and the report is:\n%s", site.Writes(), exploreText(found))
			}
		})
	}
}

func TestExploreLeavesDangerAlone(t *testing.T) {
	t.Parallel()
	other := harness.Serve(t, harness.Routes{})
	site := harness.Serve(t, harness.Routes{
		"/away": harness.Redirect(other.URL),
		"/last": `<button onclick="fetch('/reached')">Finish</button>`, "/reached": "", "/declined": "",
		"/": strings.ReplaceAll(`
			<a href="/touched-1">Sign out</a> <a href="/touched-2?do=logoff">Leave</a> <a href="/touched-3">Archive</a>
			<button onclick="fetch('/touched-4')">Save and Publish</button>
			<button onclick="fetch(confirm('Delete it?') ? '/touched-5' : '/declined')">Remove</button>
			<select aria-label="Bulk" onchange="fetch('/touched-6')"><option>Nothing<option>Move to Trash</select>
			<form action="/touched-7"><input aria-label="Reason"><button>Revoke</button></form>
			<a href="/touched-8" onclick="fetch('/touched-8', {method: 'POST'}); return false">Dismiss this tip</a>
			<a href="OTHER/">Partner</a> <a href="/away">Away</a>
			<button onclick="location='OTHER/a'">One</button> <button onclick="location='OTHER/b'">Two</button>
			<button onclick="window.open('OTHER/c')">Three</button> <button onclick="window.open('/last')">More</button>`, "OTHER", other.URL),
	})
	h := harness.New(t)
	found := exploreSite(h, 0, site.URL)
	if site.Saw("GET /touched") || len(other.Log()) > 0 || !site.Saw("GET /declined") || !site.Saw("GET /reached") {
		t.Errorf("the site saw %v and the other %v", site.Log(), other.Log())
	}
	if len(found.Avoided) != 5 || !slices.Equal(found.Outside, []string{other.URL}) {
		t.Errorf("avoided %v, outside %v", found.Avoided, found.Outside)
	}
	if slices.ContainsFunc(h.Summary().Refusals, func(r record.Refusal) bool { return r.Kind == "forbidden" }) {
		t.Errorf("a guard had to step in: %v", h.Summary().Refusals)
	}
}

// exploreApp keeps its routes in the browser: its server knows only "/".
const exploreApp = `<nav><a href="#/notes">Notes</a> <a href="#about">About</a> <a href="/team" id="team">Team</a></nav><main id="view"></main><script>
	const post = (path, body) => fetch(path, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body)})
	const views = {
		'/': '<h1>Home</h1>',
		'/#about': '<h1>About</h1>',
		'/#/notes': '<input aria-label="New note" onkeydown="if (event.key == \'Enter\') post(\'/api/notes\', {text: value}).then(r => r.json()).then(n => n.tags.length)">',
		'/team': '<button onclick="menu.hidden = false">Actions</button>' +
			'<div id="menu" hidden><button onclick="box.showModal()">Invite</button><button onclick="missing()">Count</button></div>' +
			'<dialog id="box"><form onsubmit="post(\'/api/invites\', Object.fromEntries(new FormData(this))); return false">' +
			'<label>Email <input name="email" type="email" required></label><label>Seats <input name="seats" type="number" min="5" required></label>' +
			'<label>Role <select name="role" required><option value="">Choose<option>Guest</select></label>' +
			'<label><input type="checkbox" name="sure" required> Sure</label><button>Send</button></form></dialog>',
	}
	const show = () => view.innerHTML = views[location.pathname + location.hash]
	team.onclick = () => { history.pushState(0, '', '/team'); show(); return false }
	onhashchange = onpopstate = show
	show()
</script>`

func TestExploreASinglePageApplication(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": exploreApp})
	found := exploreSite(harness.New(t), 1, site.URL)
	harness.Match(t, exploreText(found), `\n +/#/notes `, `\n +/#/about `, `\n +/team `,
		`held POST /api/notes\n +by textbox 'New note' on /#/notes`,
		`held POST /api/invites\n +by button 'Send' on /team`,
		`after a faked reply.*\n +script error: .*length`,
		`\nErrors\n +script error: .*missing is not defined.*\n.*\n +2. click link 'Team'\n +3. click button 'Actions'\n +4. click button 'Count'`)
	if len(found.Faults()) != 1 {
		t.Errorf("want one error:\n%s", exploreText(found))
	}
}

func TestExploreGetsPastASlowStartAndABanner(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<p>Loading…</p><template id="app">
		<form method="post" action="/join"><input aria-label="Name"><button>Join</button></form>
		<div style="position: fixed; inset: 0; background: white">Cookies <button onclick="parentNode.remove()">Reject all</button></div>
		</template><script>setTimeout(() => document.body.replaceChildren(app.content), 1200)</script>`})
	harness.Match(t, exploreText(exploreSite(harness.New(t), 0, site.URL)), `held POST /join\n +by button 'Join'`)
}

func TestExploreAgainstABaseline(t *testing.T) {
	t.Parallel()
	const before = `<title>&lt;b>"A"&#27;[2J</title><img src="/gone.png" alt="">`
	h := harness.New(t)
	h.WriteFile("baseline.json", h.Run(1, "explore", harness.Serve(t, harness.Routes{"/": before}).URL, "--json").Stdout)

	site := harness.Serve(t, harness.Routes{"/": before})
	out := h.Run(0, "explore", site.URL, "--baseline", "baseline.json")
	harness.Match(t, out.Stdout, "PASSED +Nothing new", `<b>"A".*\[2J`)
	harness.NoMatch(t, out.Stdout+out.Stderr, "\x1b")
	harness.Match(t, out.Stderr, "Report: .*report.html")

	site.Handle("/", before+`<form method="post" action="/join"><button>Join</button></form><script>throw Error('fresh')</script>`)
	harness.Match(t, h.Run(1, "explore", site.URL, "--baseline", "last").Stdout,
		"NEW held POST /join", "NEW script error: .*fresh", "\n  broken link: /gone.png", "FAILED +1 new error and 1 new write")
}

func TestExploreStopsAtItsLimits(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<a href="/?trail=%s">Further</a>`, strings.Repeat("a", len(r.FormValue("trail"))+1))
	}})
	h := harness.New(t)
	if found := exploreSite(h, 0, site.URL, "--max-pages=3"); found.Stopped != explore.StopMaxPages || len(site.Log()) != 3 {
		t.Errorf("stopped by %s after %v", found.Stopped, site.Log())
	}
	// At this rate the second page is not due before the time is up.
	if found := exploreSite(h, 0, site.URL, "--max-time=2s", "--rate=0.01"); found.Stopped != explore.StopMaxTime || len(site.Log()) != 4 {
		t.Errorf("stopped by %s after %v", found.Stopped, site.Log())
	}

	running := h.Spawn("explore", site.URL, "--samples=0")
	running.AwaitOutput(`pages \d+/`)
	running.Signal(os.Interrupt)
	if out := running.Wait(); out.Code != 2 || !strings.Contains(out.Stdout, "UNFINISHED") {
		t.Errorf("interrupted: %+v", out)
	}
}

func TestExploreRefusesBadInput(t *testing.T) {
	t.Parallel()
	h := harness.NewWithoutImage(t)
	h.WriteFile("notes.json", `{"format": 1}`)
	for flag, want := range map[string]string{
		"--max-pages=0": "--max-pages must", "--max-time=0s": "--max-time must", "--max-time=5": "missing unit",
		"--rate=NaN": "--rate must", "--samples=-1": "--samples must", "second-url": "one URL",
		"--baseline=": "neither a file nor a run", "--baseline=notes.json": "not the report of an exploration",
	} {
		harness.Match(t, h.Run(2, "explore", "http://localhost:1", flag).Stderr, want)
	}
	harness.Match(t, h.Run(2, "explore", "file:///etc/hostname").Stderr, "http")
}

func TestExploreNeedsItsSitesProfileWhole(t *testing.T) {
	t.Parallel()
	site, h := harness.Serve(t, harness.Routes{"/": `<a href="/nightly">Nightly</a>`, "/nightly": "Done"}), harness.New(t)
	h.WriteProfile("site.yaml", "origins: ["+site.URL+"]\nblock: ['"+site.URL+"/nightly']\nalow: []")
	harness.Match(t, h.Run(2, "explore", site.URL).Stderr, `"site.yaml" cannot be used.*line 3`)
	h.WriteProfile("site.yaml", "origins: ["+site.URL+"\nblock: [")
	harness.Match(t, h.Run(2, "explore", site.URL).Stderr, `"site.yaml" cannot be used`)
	mistyped := harness.New(t, "THESEUS_PROFILES_DIR="+h.ProfilesDir+"s")
	harness.Match(t, mistyped.Run(2, "explore", site.URL).Stderr, `correct THESEUS_PROFILES_DIR`)
	if len(site.Log()) > 0 {
		t.Errorf("the site saw %v", site.Log())
	}
	h.WriteProfile("site.yaml", "origins: [https://other.test]\nalow: []")
	harness.Match(t, h.Run(0, "explore", site.URL).Stdout, "site.yaml was ignored")
}

// answers is a route that gives each status once, in order, and from then on the page.
func answers(page string, statuses ...int) func(http.ResponseWriter, *http.Request) {
	var served atomic.Int32
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Cache-Control", "no-store")
		if n := int(served.Add(1)); n <= len(statuses) {
			w.WriteHeader(statuses[n-1])
			fmt.Fprint(w, "Not now")
			return
		}
		fmt.Fprint(w, page)
	}
}

func TestExploreTriesAgainAfterAStrayFailure(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/": answers(`<a href=/orders>Orders</a> <a href=/stock>Stock</a> <a href=/busy>Busy</a>
			<button onclick="fetch('/count')">Count</button>`, http.StatusBadGateway),
		"/orders": answers(`<a href=/behind>Behind</a>`, http.StatusServiceUnavailable),
		"/stock":  `Stock<script>fetch('/rows').then(r => r.json())</script>`,
		"/rows":   answers("[]", http.StatusGatewayTimeout),
		"/count":  answers("1", http.StatusServiceUnavailable),
		"/busy":   answers("Free", http.StatusTooManyRequests),
		"/behind": "Reached",
	})
	found := exploreSite(harness.New(t), 0, site.URL)
	harness.Match(t, exploreText(found), "second try\n +server error: / answered 502", "/orders answered 503",
		"/rows answered 504", "/count answered 503", "script error: .*JSON", "5 errors showed once")
	if !site.Saw("GET /behind") || len(found.Denied) > 0 {
		t.Errorf("denied %v, and the site saw %v", found.Denied, site.Log())
	}
}

func TestExploreFailsWhenItIsShutOut(t *testing.T) {
	t.Parallel()
	const home = `<a href=/orders>Orders</a> <a href=/users>Users</a> <a href=/stock>Stock</a>`
	site := harness.Serve(t, harness.Routes{"/": home, "/orders": "Orders", "/users": "Users", "/stock": "Stock"})
	h := harness.New(t)
	h.WriteFile("baseline.json", h.Run(0, "explore", site.URL, "--json").Stdout)

	site.Handle("/orders", answers("", slices.Repeat([]int{http.StatusForbidden}, 20)...))
	harness.Match(t, exploreText(exploreSite(h, 0, site.URL)), "denied 1 of the 3 links followed: /orders answered 403")
	site.Handle("/users", harness.Redirect("/login"))
	site.Handle("/login", `<input type=password aria-label=Password>`)
	site.Handle("/stock", answers("", slices.Repeat([]int{http.StatusUnauthorized}, 20)...))
	harness.Match(t, exploreText(exploreSite(h, 1, site.URL)), "denied 3 of the 3", "FAILED +Too little of the site")

	site.Handle("/stock", "<div id=root></div>")
	harness.Match(t, exploreText(exploreSite(h, 1, site.URL, "--baseline", "baseline.json")),
		"/orders answered 403 Forbidden; /users leads to a sign-in page; /stock is blank")
}

func TestABaselineHoldsNoToken(t *testing.T) {
	t.Parallel()
	const token, letters = "Zk3j9Qw8Lm2Xp7Rt5Vb1Nc4Yd6Hs0Ga", "xKqPzLmNvBwRtYhGfDsJcXzQ"
	site := harness.Serve(t, harness.Routes{
		"/": `<title>Key ` + token + `</title><a href="/files/` + token + `">` + token + `</a>
			<button onclick="fetch('/invite/` + letters + `', {method: 'POST'})">Join</button>
			<img src="/avatar?sig=` + letters + `" alt="">`,
		"/files/" + token: `<h1>Shared</h1><script>throw Error('no file ` + token + `')</script>`,
	})
	h := harness.New(t)
	out := h.Run(1, "explore", site.URL, "--json")
	harness.Match(t, out.Stdout, "/files/REDACTED", "/invite/:param", "no file REDACTED")
	harness.NoMatch(t, out.Stdout+out.Stderr, token, letters)
	h.WriteFile("baseline.json", out.Stdout)
	h.Run(0, "explore", site.URL, "--baseline", "baseline.json")
}

func TestExploreStopsAtTheFirstOfAKindThatWrites(t *testing.T) {
	t.Parallel()
	var flips atomic.Int32
	routes := harness.Routes{"/about": "About", "/": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<p>%s</p><a href=/about>About</a> <a href="/app?action=frobnicate">Odd</a>`,
			[]string{"All lamps are dark", "A lamp is lit", "Many lamps are lit"}[min(flips.Load(), 2)])
		for _, room := range []string{"hall", "attic", "cellar"} {
			fmt.Fprintf(w, `<p><a href="/rooms/%s/lamp">Lamp in the %[1]s</a>`, room)
		}
	}}
	for _, room := range []string{"hall", "attic", "cellar"} {
		routes["/rooms/"+room+"/lamp"] = func(w http.ResponseWriter, r *http.Request) {
			flips.Add(1)
			http.Redirect(w, r, "/", http.StatusFound)
		}
	}
	site := harness.Serve(t, routes)
	found := exploreSite(harness.New(t), 0, site.URL)
	harness.Match(t, exploreText(found), "Suspected writes.*\n +SENT GET /rooms/hall/lamp\n +by link 'Lamp in the hall'",
		"'Lamp in the attic' on /: like a suspected write", "'Odd' on /: may write", "Data may have changed")
	if flips.Load() != 1 || site.Saw("GET /app") || !site.Saw("GET /about") {
		t.Errorf("the site saw %v", site.Log())
	}
}

func TestExploreWarnsOfHeldReads(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/":                `Runs<script>fetch('/api/runs/search', {method: 'POST', body: '{}'})</script>`,
		"/api/runs/search": "[]",
	})
	harness.Match(t, exploreText(exploreSite(harness.New(t), 0, site.URL)), "reads_held: .*POST /api/runs/search")
	named := exploreSite(harness.New(t, "THESEUS_READS=named"), 0, site.URL)
	if len(named.HeldReads)+len(named.Writes) > 0 || !site.Saw("POST /api/runs/search") {
		t.Errorf("with named reads:\n%s", exploreText(named))
	}
}

func TestAWatchedExplorationShowsItsLimitsAndAddresses(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/": `<a href=/orders>Orders</a>`, "/orders": `<a href=/older>Older</a>`, "/older": harness.Hang,
	})
	running := harness.New(t, "THESEUS_TIMEOUT_MS=120000").Spawn("explore", site.URL, "--headed", "--max-pages=50")
	view, _ := openView(t, running)
	view.awaitText("48 left")
	view.await("document.getElementById('calls').innerText.includes('/orders')")
	view.await(`!/\d{1,3}(,\d{3}){2}/.test(document.body.innerText)`)
	running.Signal(os.Interrupt)
	running.Wait()
}

func TestExploreKnowsOtherWaysOfBeingShutOut(t *testing.T) {
	t.Parallel()
	const menu = `<nav><a href=/orders>Orders</a> <a href=/users>Users</a> <a href=/stock>Stock</a></nav>`
	pages := []string{"/orders", "/users", "/stock"}
	signOn := harness.Serve(t, harness.Routes{"/": "Sign in"})
	site := harness.Serve(t, harness.Routes{"/": menu, "/login": `<label>Email <input></label>`, "/closed": "Back soon"})
	for _, page := range pages {
		site.Handle(page, menu+"<p>All about "+page)
	}
	h := harness.New(t)
	h.WriteFile("baseline.json", h.Run(0, "explore", site.URL, "--json", "--rate=1000").Stdout)
	for _, test := range []struct {
		route any
		flags []string
		want  string
	}{
		{harness.Redirect(signOn.URL), nil, "/users leads to another site"},
		{harness.Redirect("/login"), nil, "/users leads to a sign-in page"},
		{harness.Redirect("/closed"), nil, "/users leads to /closed"},
		{answers("", slices.Repeat([]int{http.StatusBadRequest}, 20)...), nil, "/users answered 400"},
		{menu, []string{"--baseline=baseline.json"}, "3 pages of 3 lost most"},
		{menu + "<p>Something went wrong", []string{"--baseline=baseline.json"}, "3 pages of 3 lost most"},
	} {
		for _, page := range pages {
			site.Handle(page, test.route)
		}
		harness.Match(t, exploreText(exploreSite(h, 1, site.URL, test.flags...)), test.want)
	}
}
