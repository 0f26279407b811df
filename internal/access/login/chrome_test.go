package login

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestEndpointMustBeOnThisMachine(t *testing.T) {
	for _, address := range []string{
		"http://127.0.0.1:9222", "http://LOCALHOST:9222/", "ws://[::1]:9222/devtools/browser/1",
	} {
		if _, err := NewChrome(address); err != nil {
			t.Error(err)
		}
	}
	for address, want := range map[string]string{
		"http://192.168.1.4:9222":         "not on this machine",
		"http://127.0.0.1.example.com":    "not on this machine",
		"http://localhost.example.com":    "not on this machine",
		"http://0.0.0.0:9222":             "not on this machine",
		"http://me:Zq7@127.0.0.1:9222":    "user name or password",
		"http://127.0.0.1:Zq7@example.io": "user name or password",
		"127.0.0.1:9222":                  "not an http:// or ws:// address",
		"file:///Zq7":                     "not an http:// or ws:// address",
	} {
		_, err := NewChrome(address)
		wantError(t, err, want)
	}
}

func TestEndpointCannotSendUsElsewhere(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the other server was reached")
	}))
	defer elsewhere.Close()
	naming := func(socket string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"webSocketDebuggerUrl":%q}`, socket)
		})
	}
	for want, handler := range map[string]http.Handler{
		"redirect, which is not followed": http.RedirectHandler(elsewhere.URL, http.StatusFound),
		"user name or password":           naming("ws://me:Zq7@" + elsewhere.Listener.Addr().String()),
		"on another port":                 naming("ws://" + elsewhere.Listener.Addr().String()),
		"no DevTools endpoint":            http.NotFoundHandler(),
	} {
		server := httptest.NewServer(handler)
		chrome, err := NewChrome(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = chrome.Check(t.Context())
		wantError(t, err, want, "--remote-debugging-port=9222")
		server.Close()
	}
}
