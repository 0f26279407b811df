package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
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
		"/sign-in": withCookies(`<script>localStorage.token = 'Zq7-stored'</script>`,
			"sid=Zq7-cookie; HttpOnly; SameSite=Strict", "__Host-csrf=Zq7; Secure; Path=/",
			"chip=Zq7; Secure; Partitioned; SameSite=None", "deep=Zq7; Path=/deep"),
		"/": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `<!doctype html><p>sent(%s)</p><p id=seen></p><script>
				cookieStore.getAll().then((all) => seen.textContent = 'stored(' + localStorage.length + ') readable(' +
					all.map((c) => c.name + (c.partitioned ? ':partitioned' : '')).sort() + ')')</script>`, cookieNames(r))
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
	tab.newTab(otherHost(unrelated) + "/sign-in")
	site.Handle("/reach", fmt.Sprintf(`<img src="%s/pixel"><img src="%s/json/list">`, otherHost(unrelated), tab.endpoint))

	c := harness.New(t, "THESEUS_CDP_URL="+tab.endpoint).Connect()
	started := c.Start(site.URL, "never")
	harness.Match(t, started, "Borrowed 4 cookies and 1 localStorage item from your Chrome for "+site.URL)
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
	harness.Match(t, c.Start(site.URL, "never"), "Borrowed 4 cookies from", "localStorage was skipped: its tab did not answer in 2 s")
	_, err := chromedp.Call(tab.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
	harness.Check(t, err)
	tab.await("answer")
}

func TestLoginSettingsThatCannotBeUsed(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": "Home"})
	broken := harness.NewWithoutImage(t).WriteFile("broken", "Zq7")
	for setting, want := range map[string]string{
		"THESEUS_CDP_URL=http://me:Zq7@" + strings.TrimPrefix(harness.Serve(t, nil).URL, "http://"): "user name or password",
		"THESEUS_STORAGE_STATE=" + broken: "line 1 is not valid JSON",
		"THESEUS_SECRETS_FILE=" + broken:  "line 1 is not NAME=value",
	} {
		c := harness.New(t, setting).Connect()
		harness.NoMatch(t, c.Fail("session_start", harness.StartArgs(site.URL, "Home"), want), "Zq7")
	}
	if len(site.Log()) > 0 {
		t.Errorf("the site saw %q", site.Log())
	}
}

// stateSetting writes a storage state with these cookies, each "host name", and a token stored for each origin.
func stateSetting(t *testing.T, cookies []string, origins ...string) string {
	state := map[string][]any{}
	for _, cookie := range cookies {
		host, name, _ := strings.Cut(cookie, " ")
		state["cookies"] = append(state["cookies"], map[string]any{"name": name, "value": "Zq7-cookie", "domain": host, "path": "/", "expires": -1})
	}
	for _, origin := range origins {
		state["origins"] = append(state["origins"], map[string]any{"origin": origin, "localStorage": []any{map[string]string{"name": "token", "value": "Zq7-stored"}}})
	}
	data, err := json.Marshal(state)
	harness.Check(t, err)
	return "THESEUS_STORAGE_STATE=" + harness.NewWithoutImage(t).WriteFile("state.json", string(data))
}
