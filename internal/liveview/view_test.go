package liveview

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strings"
	"testing"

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
	t.Cleanup(func() { view.Close("") })
	return view
}

func newVisitor(t *testing.T, view *View) *visitor {
	jar, _ := cookiejar.New(nil)
	return &visitor{t, view, http.Client{Jar: jar}}
}

// open sends a request from the view's own page. Each pair of headers overrides one.
func (v *visitor) open(method, path string, headers ...string) *http.Response {
	v.t.Helper()
	origin := "http://" + v.view.Address().String()
	request, err := http.NewRequestWithContext(v.t.Context(), method, origin+v.view.base+path, strings.NewReader(`[{"text":"x"}]`))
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
	response := v.open(method, path, headers...)
	defer response.Body.Close()
	if response.StatusCode != status {
		v.t.Errorf("%s %q %v: status %d, want %d", method, path, headers, response.StatusCode, status)
	}
	return response.Header
}

func TestTokenWorksOnce(t *testing.T) {
	view := serve(t, Subject{})
	person, stranger := newVisitor(t, view), newVisitor(t, view)
	stranger.want(http.StatusForbidden, "GET", "?token=guess")
	cookie := person.want(http.StatusOK, "GET", "?token="+view.token).Get("Set-Cookie")
	if !strings.HasSuffix(cookie, "Path="+view.base+"; HttpOnly; SameSite=Strict") || strings.Contains(cookie, view.token) {
		t.Errorf("cookie: %s", cookie)
	}
	if policy := person.want(http.StatusOK, "GET", "").Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
		t.Errorf("policy: %s", policy)
	}
	person.want(http.StatusOK, "GET", "?token="+view.token)
	for _, path := range []string{"?token=" + view.token, "", "events", "view.js"} {
		stranger.want(http.StatusForbidden, "GET", path)
	}
	stranger.want(http.StatusForbidden, "POST", "stop")
}

func TestHostAndOriginAreChecked(t *testing.T) {
	stops := make(chan bool, 9)
	view := serve(t, Subject{Stop: func() { stops <- true }})
	person := newVisitor(t, view)
	person.want(http.StatusForbidden, "GET", "?token="+view.token, "Host", "rebound.example:80", "Origin", "")
	person.want(http.StatusOK, "GET", "?token="+view.token, "Origin", "")
	for _, origin := range []string{"", "null", "http://127.0.0.1:1", "https://example.com"} {
		person.want(http.StatusForbidden, "POST", "stop", "Origin", origin)
	}
	person.want(http.StatusForbidden, "GET", "events", "Origin", "http://127.0.0.1:1")
	person.want(http.StatusForbidden, "POST", "gestures")
	person.want(http.StatusOK, "POST", "stop")
	if len(stops) != 1 {
		t.Errorf("stopped %d times", len(stops))
	}
}

func TestScreenIsWatchedOnlyWhileAPageIsOpen(t *testing.T) {
	watching := make(chan bool, 9)
	view := serve(t, Subject{Watch: func(ctx context.Context, report func(wire.Screen)) error {
		watching <- true
		report(wire.Screen{Frame: &wire.ScreenFrame{Width: 640}})
		<-ctx.Done()
		watching <- false
		return nil
	}})
	view.Add(Entry{Kind: Call, Title: "earlier"})
	person := newVisitor(t, view)
	person.want(http.StatusOK, "GET", "?token="+view.token)
	hidden := person.open("GET", "events?hidden")
	defer hidden.Body.Close()
	if len(watching) > 0 {
		t.Fatal("watched for nobody")
	}

	visible := person.open("GET", "events")
	lines := bufio.NewScanner(visible.Body)
	for !strings.Contains(lines.Text(), `"width":640`) {
		if !lines.Scan() {
			t.Fatal("no picture came")
		}
	}
	visible.Body.Close()
	if !<-watching || <-watching {
		t.Error("the watch did not start and then stop")
	}

	view.Close("All done.")
	rest, _ := io.ReadAll(hidden.Body)
	if strings.Count(string(rest), "earlier") != 1 || !strings.Contains(string(rest), "All done.") {
		t.Errorf("the page got %s", rest)
	}
}

func TestOpener(t *testing.T) {
	for _, c := range []struct{ system, name, value, want string }{
		{"linux", "", "", ""},
		{"linux", "WAYLAND_DISPLAY", "wayland-0", "xdg-open"},
		{"linux", "BROWSER", "firefox --new-window", "firefox --new-window"},
		{"darwin", "", "", "open"},
		{"darwin", "SSH_CONNECTION", "set", ""},
		{"windows", "BROWSER", "none", ""},
	} {
		getenv := func(name string) string { return map[string]string{c.name: c.value}[name] }
		if got := strings.Join(opener(c.system, getenv), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
