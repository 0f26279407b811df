package liveview

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/wire"
)

// A visitor is a browser with cookies of its own.
type visitor struct {
	t      *testing.T
	view   *View
	client http.Client
}

func serve(t *testing.T, subject Subject) *View {
	t.Helper()
	view, err := Listen()
	if err != nil {
		t.Fatal(err)
	}
	view.Serve(subject)
	t.Cleanup(view.Shutdown)
	return view
}

func newVisitor(t *testing.T, view *View) *visitor {
	jar, _ := cookiejar.New(nil)
	return &visitor{t, view, http.Client{Jar: jar}}
}

// newPerson is a visitor who has spent the token.
func newPerson(t *testing.T, view *View) *visitor {
	person := newVisitor(t, view)
	person.want(http.StatusOK, "GET", "?token="+view.door.token)
	return person
}

// open sends a request from the view's own page. Each pair of headers overrides one.
func (v *visitor) open(method, path, body string, headers ...string) *http.Response {
	v.t.Helper()
	origin := "http://" + v.view.Address().String()
	address := origin + v.view.door.base + path
	request, err := http.NewRequestWithContext(v.t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		v.t.Fatal(err)
	}
	request.Header.Set("Origin", origin)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := v.client.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	return response
}

func (v *visitor) want(status int, method, path string, headers ...string) http.Header {
	v.t.Helper()
	response := v.open(method, path, "null", headers...)
	defer response.Body.Close()
	if response.StatusCode != status {
		v.t.Errorf("%s %q %v: status %d, want %d", method, path, headers, response.StatusCode, status)
	}
	return response.Header
}

// post returns the status of a POST, and its reply.
func (v *visitor) post(path, body string, headers ...string) (status int, got reply) {
	v.t.Helper()
	response := v.open("POST", path, body, headers...)
	defer response.Body.Close()
	_ = json.NewDecoder(response.Body).Decode(&got) // a refusal at the door is no JSON
	return response.StatusCode, got
}

// awaitEvent reads events until one holds text, and returns it.
func awaitEvent(t *testing.T, events *bufio.Scanner, text string) string {
	t.Helper()
	for events.Scan() {
		if strings.Contains(events.Text(), text) {
			return strings.TrimPrefix(events.Text(), "data: ")
		}
	}
	t.Fatalf("no event held %s", text)
	return ""
}

func TestTokenWorksOnce(t *testing.T) {
	view := serve(t, Subject{})
	token := view.door.token
	person, stranger := newVisitor(t, view), newVisitor(t, view)
	stranger.want(http.StatusForbidden, "GET", "?token=guess")
	cookie := person.want(http.StatusOK, "GET", "?token="+token).Get("Set-Cookie")
	attributes := "Path=" + view.door.base + "; HttpOnly; SameSite=Strict"
	if !strings.HasSuffix(cookie, attributes) || strings.Contains(cookie, token) {
		t.Errorf("cookie: %s", cookie)
	}
	policy := person.want(http.StatusOK, "GET", "").Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") {
		t.Errorf("policy: %s", policy)
	}
	person.want(http.StatusOK, "GET", "?token="+token)
	for _, path := range []string{"?token=" + token, "", "events", "view.js"} {
		stranger.want(http.StatusForbidden, "GET", path)
	}
	stranger.want(http.StatusForbidden, "POST", "stop")
}

func TestHostAndOriginAreChecked(t *testing.T) {
	stops := make(chan bool, 9)
	view := serve(t, Subject{Stop: func() { stops <- true }})
	person := newVisitor(t, view)
	person.want(http.StatusForbidden, "GET", "?token="+view.door.token, "Host", "rebound.example:80", "Origin", "")
	person.want(http.StatusOK, "GET", "?token="+view.door.token, "Origin", "")
	for _, origin := range []string{"", "null", "http://127.0.0.1:1", "https://example.com"} {
		person.want(http.StatusForbidden, "POST", "stop", "Origin", origin)
	}
	person.want(http.StatusForbidden, "GET", "events", "Origin", "http://127.0.0.1:1")
	person.want(http.StatusOK, "POST", "stop")
	if len(stops) != 1 {
		t.Errorf("stopped %d times", len(stops))
	}
}

func TestAWatcherCannotWorkTheBrowser(t *testing.T) {
	person := newPerson(t, serve(t, Subject{Mode: Watching}))
	for _, path := range []string{"gestures", "credentials", "remove-step", "expected-writes", "save"} {
		person.want(http.StatusForbidden, "POST", path)
	}
}

func TestOversizedInputIsRefused(t *testing.T) {
	person := newPerson(t, serve(t, Subject{}))
	status, got := person.post("gestures", `[{"paste":"`+strings.Repeat("x", maxRequestBytes)+`"}]`)
	if status != http.StatusBadRequest || !strings.Contains(got.Problem, "1 MB") {
		t.Errorf("status %d, %+v", status, got)
	}
}

func TestScreenIsWatchedOnlyWhileAPageIsVisible(t *testing.T) {
	watching := make(chan bool, 9)
	view := serve(t, Subject{Watch: func(ctx context.Context, report func(wire.Screen)) error {
		watching <- true
		report(wire.Screen{Frame: &wire.ScreenFrame{Width: 640}})
		<-ctx.Done()
		watching <- false
		return nil
	}})
	view.Tell(watch.News{Finished: &watch.Call{Tool: "earlier"}})
	person := newPerson(t, view)
	hidden := person.open("GET", "events?hidden", "")
	defer hidden.Body.Close()
	if len(watching) > 0 {
		t.Fatal("watched for nobody")
	}

	visible := person.open("GET", "events", "")
	awaitEvent(t, bufio.NewScanner(visible.Body), `"width":640`)
	visible.Body.Close()
	if !<-watching || <-watching {
		t.Error("the watch did not start and then stop")
	}

	view.Tell(watch.News{Ended: &watch.Ending{Outcome: record.OutcomeEnded, Reason: "all done"}})
	view.Shutdown()
	rest, _ := io.ReadAll(hidden.Body)
	if strings.Count(string(rest), "earlier") != 1 || !strings.Contains(string(rest), "all done") {
		t.Errorf("the page got %s", rest)
	}
}

func TestAnAddressNeedsNoScheme(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:3000":          "http://localhost:3000",
		"localhost/cart":          "http://localhost/cart",
		"app.localhost":           "http://app.localhost",
		"127.0.0.1:8080/a?b=c":    "http://127.0.0.1:8080/a?b=c",
		"[::1]:3000":              "http://[::1]:3000",
		"staging:8080":            "http://staging:8080",
		"example.com/cart":        "https://example.com/cart",
		"example.com:443":         "https://example.com:443",
		"me:pw@example.com":       "https://me:pw@example.com",
		"https://example.com":     "https://example.com",
		"HTTP://localhost:3000":   "HTTP://localhost:3000",
		"javascript:alert(1.5)":   "javascript:alert(1.5)",
		"file:///etc/hosts":       "file:///etc/hosts",
		"/cart":                   "/cart",
		"../cart.html":            "../cart.html",
		"cart":                    "cart",
		"?next=https://a.example": "?next=https://a.example",
		"":                        "",
	} {
		if got := CompleteAddress(typed); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}
