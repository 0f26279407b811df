package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// otherHost spells a site's origin so that a browser keeps its cookies apart from localhost's.
func otherHost(site *harness.Site) string {
	return strings.Replace(site.URL, "localhost", "127.0.0.1", 1)
}

// withCookies is a page that sets cookies.
func withCookies(body string, cookies ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = cookies
		fmt.Fprint(w, "<!doctype html><body>"+body)
	}
}

func cookieNames(r *http.Request) string {
	var names []string
	for _, cookie := range r.Cookies() {
		names = append(names, cookie.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ",")
}

// borrowSite signs in whoever opens /sign-in, and says at / which cookies and items it got.
func borrowSite(t *testing.T) *harness.Site {
	return harness.Serve(t, harness.Routes{
		"/sign-in": withCookies(`<script>localStorage.token = 'Zq7-stored'; sessionStorage.step = 2;
			const store = (name, value) => {
				const opening = indexedDB.open(name);
				opening.onupgradeneeded = () => opening.result.createObjectStore('all').put(value, 1);
				opening.onsuccess = () => window[name] = true;
			};
			store('auth', new Date(0));
			store('mail', 'x'.repeat(5e6))</script>`,
			"sid=Zq7-cookie; HttpOnly; SameSite=Strict", "__Host-csrf=Zq7; Secure; Path=/",
			"chip=Zq7; Secure; Partitioned; SameSite=None", "deep=Zq7; Path=/deep"),
		"/": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `<!doctype html><p>sent(%s)</p><p id=seen></p><script>
				cookieStore.getAll().then((all) => seen.textContent = 'stored(' + localStorage.length + ') readable(' +
					all.map((c) => c.name + (c.partitioned ? ':partitioned' : '')).sort() + ')')
				</script>`, cookieNames(r))
		},
	})
}

func TestBorrowFromChrome(t *testing.T) {
	t.Parallel()
	site := borrowSite(t)
	var leaked atomic.Bool
	unrelated := harness.Serve(t, harness.Routes{
		"/sign-in": withCookies("", "unrelated=Zq7; Secure; SameSite=None"),
		"/pixel":   func(_ http.ResponseWriter, r *http.Request) { leaked.Store(len(r.Cookies()) > 0) },
	})
	tab := startPersonBrowser(t, site.URL+"/sign-in")
	tab.await("auth && mail")
	tab.newTab(otherHost(unrelated) + "/sign-in")
	site.Handle("/reach", `<img src="`+otherHost(unrelated)+`/pixel"><img src="`+tab.endpoint+`/json/list">`)

	c := harness.New(t, "THESEUS_CDP_URL="+tab.endpoint).Connect()
	started := c.Start(site.URL, "never")
	harness.Match(t, started, "Borrowed 4 cookies, 1 localStorage item and 1 IndexedDB database from your Chrome",
		`lacks the IndexedDB .*mail.* 4 MB.*the sessionStorage`)
	c.Call("wait_for", harness.Args{"description": "'stored(1) readable(__Host-csrf,chip:partitioned)'"})
	harness.Match(t, c.Read(), `sent\(__Host-csrf,chip,sid\)`)
	harness.Match(t, c.Call("navigate", harness.Args{"url": "/reach"}), "(?i)refused")
	if !unrelated.Saw("GET /pixel") || leaked.Load() {
		t.Errorf("the unrelated site saw %q, with a cookie: %v", unrelated.Log(), leaked.Load())
	}
	c.End()
	c.Fail("session_start", harness.StartArgs(tab.endpoint+"/json", "never"), "(?i)DevTools|never")

	// A tab that shows a dialog is skipped, and keeps its dialog.
	tab.do(chromedp.Evaluate[chromedp.Void](`window.answer = null; setTimeout(() => answer = confirm('Stay?'))`))
	c = harness.New(t, "THESEUS_CDP_URL="+tab.socket).Connect()
	harness.Match(t, c.Start(site.URL, "never"),
		"Borrowed 4 cookies from", "localStorage was skipped: its tab did not answer in 2 s")
	_, err := chromedp.Call(tab.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
	harness.Check(t, err)
	tab.await("answer")
}

func TestLoginSettingsThatCannotBeUsed(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": "Home"})
	broken := harness.NewWithoutImage(t).WriteFile("broken", "Zq7")
	chrome := strings.TrimPrefix(harness.Serve(t, nil).URL, "http://")
	for setting, want := range map[string]string{
		"THESEUS_CDP_URL=http://me:Zq7@" + chrome: "user name or password",
		"THESEUS_STORAGE_STATE=" + broken:         "line 1 is not valid JSON",
		"THESEUS_SECRETS_FILE=" + broken:          "line 1 is not NAME=value",
	} {
		c := harness.New(t, setting).Connect()
		harness.NoMatch(t, c.Fail("session_start", harness.StartArgs(site.URL, "Home"), want), "Zq7")
	}
	if len(site.Log()) > 0 {
		t.Errorf("the site saw %q", site.Log())
	}
}

// The fixture is the output of Playwright 1.66's storageState({indexedDB: true}).
func TestAStorageStateArrivesWholeOrSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><p>sent(%s)</p><p id=out></p><script>
			const result = (request) => new Promise((done) => request.onsuccess = () => done(request.result));
			result(indexedDB.open('auth')).then(async (auth) => {
				const store = (name) => auth.transaction(name).objectStore(name);
				const user = await result(store('users').index('byName').get('Ada'));
				const token = await result(store('tokens').get('current'));
				const older = await result(store('tokens').get('older'));
				out.textContent = ['got', auth.version, user.id, token.until.getUTCFullYear(), token.bytes[1],
					token.scopes.get('shop') === token.roles, older.roles[0], older.again === older.roles].join(' ');
			})</script>`, cookieNames(r))
	}})
	fixture, err := os.ReadFile("testdata/playwright-indexeddb.json")
	harness.Check(t, err)
	const inAnOlderForm = `{"key": "older", "valueEncoded":
		{"id": 1, "o": [{"k": "roles", "v": {"id": 2, "a": ["guest"]}}, {"k": "again", "v": {"ref": 2}}]}},`
	state := strings.NewReplacer(
		"http://localhost:1", site.URL,
		`"cookies": []`, `"cookies": [
			{"name": "firefox", "value": "Zq7", "domain": "localhost", "sameSite": "None", "secure": false},
			{"name": "__Secure-id", "value": "Zq7", "domain": "localhost", "path": "/", "secure": false}]`,
	).Replace(string(fixture))
	state = regexp.MustCompile(`"name": "tokens",[^[]*"records": \[`).ReplaceAllString(state, "${0}"+inAnOlderForm)

	h := harness.New(t)
	h.Env = append(h.Env, "THESEUS_STORAGE_STATE="+h.WriteFile("state.json", state))
	c := h.Connect()
	started := c.Start(site.URL, "never")
	harness.Match(t, started, "1 IndexedDB database", `sent\(firefox\)`,
		`lacks the cookie .*__Secure-id.*must be Secure`)
	harness.NoMatch(t, started, "Zq7")
	c.Call("wait_for", harness.Args{"description": "'got 3 1 1970 8 true guest true'"})
}

// stateSetting writes a storage state with these cookies, each "host name", and a token stored for each origin.
func stateSetting(t *testing.T, cookies []string, origins ...string) string {
	state := map[string][]any{}
	for _, cookie := range cookies {
		host, name, _ := strings.Cut(cookie, " ")
		fields := map[string]any{"name": name, "value": "Zq7-cookie", "domain": host, "path": "/", "expires": -1}
		state["cookies"] = append(state["cookies"], fields)
	}
	for _, origin := range origins {
		items := []any{map[string]string{"name": "token", "value": "Zq7-stored"}}
		state["origins"] = append(state["origins"], map[string]any{"origin": origin, "localStorage": items})
	}
	data, err := json.Marshal(state)
	harness.Check(t, err)
	return "THESEUS_STORAGE_STATE=" + harness.NewWithoutImage(t).WriteFile("state.json", string(data))
}
