package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

// A signOn is single sign-on across three origins. The app sends a stranger to
// the broker, which wants its cookie and sends them on to the provider, which
// wants its stored token and hands a ticket back to the app.
type signOn struct {
	app, broker, provider *harness.Site
	// expire lets the app's page, once open, leave for the broker by itself.
	expire chan struct{}
	// byPost makes the provider hand the ticket back with a form; stubborn makes every page of the app leave.
	byPost, stubborn atomic.Bool
}

func newSignOn(t *testing.T) *signOn {
	s := &signOn{app: harness.Serve(t, nil), broker: harness.Serve(t, nil), provider: harness.Serve(t, nil), expire: make(chan struct{}, 9)}
	authorize := otherHost(s.broker) + "/authorize"
	s.app.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("app"); err != nil {
			http.Redirect(w, r, authorize, http.StatusFound)
			return
		}
		s.dashboard(w, authorize)
	})
	s.app.Handle("/late", func(w http.ResponseWriter, _ *http.Request) { s.dashboard(w, authorize) })
	s.app.Handle("/expiry", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-s.expire:
			fmt.Fprint(w, "data: now\n\n")
		case <-r.Context().Done():
		}
	})
	s.app.Handle("/acs", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "app", Value: "Zq7-app", HttpOnly: true})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	s.broker.Handle("/sign-in", withCookies("", "broker=Zq7-cookie; HttpOnly"))
	s.broker.Handle("/authorize", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("broker"); err != nil || s.stubborn.Load() {
			fmt.Fprint(w, "<h1>Who are you?</h1>")
			return
		}
		w.Header().Set("Refresh", "1; url="+otherHost(s.provider))
		fmt.Fprint(w, "<p>One moment")
	})
	s.provider.Handle("/sign-in", "<script>localStorage.token = 'Zq7-stored'</script>")
	s.provider.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		method := map[bool]string{true: "post", false: "get"}[s.byPost.Load()]
		fmt.Fprintf(w, `<!doctype html><h1>Password, please</h1><form method=%s action="%s/acs"><input type=hidden name=ticket value=1></form>
			<script>if (localStorage.token) document.forms[0].submit()</script>`, method, s.app.URL)
	})
	return s
}

func (s *signOn) dashboard(w http.ResponseWriter, authorize string) {
	fmt.Fprintf(w, `<!doctype html><h1>Dashboard</h1><script>new EventSource('/expiry').onmessage = () => location = %q</script>`, authorize)
}

// leave makes the open page go to the broker by itself, and waits until it has tried.
func (s *signOn) leave(t *testing.T) {
	t.Helper()
	s.expire <- struct{}{}
	harness.Eventually(t, "the page to be told", func() bool { return len(s.expire) == 0 })
}

func (s *signOn) state(t *testing.T) string {
	return stateSetting(t, []string{"127.0.0.1 broker"}, otherHost(s.provider))
}

func TestSignOnIsFollowedWithBorrowedLogins(t *testing.T) {
	t.Parallel()
	s := newSignOn(t)
	tab := startPersonBrowser(t, otherHost(s.broker)+"/sign-in")
	tab.newTab(otherHost(s.provider) + "/sign-in")
	c := harness.New(t, "THESEUS_CDP_URL="+tab.endpoint).Connect()
	harness.Match(t, c.Start(s.app.URL, "Dashboard"), "Dashboard",
		"Borrowed nothing from your Chrome for "+s.app.URL,
		"Borrowed 1 cookie from your Chrome for "+otherHost(s.broker),
		"1 localStorage item from your Chrome for "+otherHost(s.provider))
	c.Fail("navigate", harness.Args{"url": otherHost(s.provider)}, "(?i)boundary|outside")
	c.Call("assert_state", nil)
	harness.NoMatch(t, c.Recorded()+c.Server.Stderr(), "Zq7")
}

func TestSignOnWithoutALoginStaysOnTheSignInPage(t *testing.T) {
	t.Parallel()
	s := newSignOn(t)
	c := harness.New(t).Connect()
	harness.Match(t, c.Start(s.app.URL, "Dashboard"), "Who are you", "landed on "+otherHost(s.broker))
	if refusals := c.End().Refusals; len(refusals) > 0 {
		t.Errorf("refusals: %+v", refusals)
	}
}

func TestSignOnHandedBackByPost(t *testing.T) {
	t.Parallel()
	s := newSignOn(t)
	s.byPost.Store(true)
	c := harness.New(t, s.state(t)).Connect()
	started := c.Start(s.app.URL, "Dashboard")
	hint := regexp.MustCompile(`by adding (\{.*/acs.*\}) to allow`).FindStringSubmatch(started)
	if hint == nil {
		t.Fatalf("no entry is offered:\n%s", started)
	}
	if writes := s.app.Writes(); len(writes) > 0 {
		t.Errorf("the app saw %q", writes)
	}
	c.End()
	c.WriteProfile("app.yaml", "origins: ["+s.app.URL+"]\nallow:\n  - "+hint[1]+"\n")
	c.Start(s.app.URL, "Dashboard")
	c.Call("assert_state", nil)
}

func TestLateRedirectIsFollowedAndALoopEndsTheRun(t *testing.T) {
	t.Parallel()
	s := newSignOn(t)
	c := harness.New(t, s.state(t)).Connect()
	c.Start(s.app.URL+"/late", "never")
	var result harness.Result
	readUntil := func(text string) {
		t.Helper()
		harness.Eventually(t, text, func() bool {
			result = c.Try("wait_for", harness.Args{"ms": 500})
			harness.NoMatch(t, result.Text, "Who are you")
			if result.Failed && strings.Contains(result.Text, "turn_limit") {
				t.Fatalf("no result said %q", text)
			}
			return strings.Contains(result.Text, text)
		})
	}
	s.leave(t)
	readUntil("by itself")
	harness.Match(t, result.Text, "login for "+otherHost(s.broker), "no violation")
	s.leave(t)
	awaitRequest(t, s.app, "GET /acs")
	c.Call("wait_for", harness.Args{"description": "'Dashboard'"})

	s.stubborn.Store(true)
	for range cap(s.expire) {
		s.expire <- struct{}{}
	}
	readUntil("login_required")
	if summary := c.Summary(); summary.Outcome != record.OutcomeLoginRequired || len(summary.Refusals) > 0 {
		t.Errorf("summary: %+v", summary)
	}
	c.Start(s.app.URL, "never") // no lock-out
}

func TestSignOnIsFollowedForFourOrigins(t *testing.T) {
	t.Parallel()
	hops := []string{harness.Serve(t, harness.Routes{"/": "The end"}).URL}
	for range 6 {
		script := fmt.Sprintf(`<p>Sign in<script>if (localStorage.token) location = %q</script>`, hops[0])
		hops = append([]string{harness.Serve(t, harness.Routes{"/": script}).URL}, hops...)
	}
	tab := startPersonBrowser(t, "about:blank")
	for _, hop := range hops[:6] {
		tab.newTab(hop).await("localStorage.token = 1")
	}
	c := harness.New(t, "THESEUS_CDP_URL="+tab.endpoint).Connect()
	started := c.Start(hops[0], "The end")
	harness.Match(t, started, "from your Chrome for "+hops[4], "the login for "+hops[5]+" was not")
	harness.NoMatch(t, started, "from your Chrome for "+hops[5])
}

func TestSignOnThatBeginsOnceASlowPageHasLoaded(t *testing.T) {
	t.Parallel()
	s := newSignOn(t)
	s.app.Handle("/slow.png", func(http.ResponseWriter, *http.Request) { time.Sleep(3 * time.Second) })
	s.app.Handle("/slow", `<img src=/slow.png><script>onload = () => location = '/'</script>`)
	harness.Match(t, harness.New(t, s.state(t)).Connect().Start(s.app.URL+"/slow", "never"), "# Dashboard")
}

func TestLoginThatTheSiteRefusesSaysHowToRenewIt(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<label>Password <input type=password></label>`})
	c := harness.New(t, stateSetting(t, []string{"localhost sid"})).Connect()
	harness.Match(t, c.Start(site.URL, "never"), "may have expired. Sign in again and write a new THESEUS_STORAGE_STATE file")
}
