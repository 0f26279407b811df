package login

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
)

// An askingChrome acts as Chrome does with remote debugging switched on in its settings: it has
// no /json/version, and holds each handshake until the person has answered.
type askingChrome struct {
	*httptest.Server
	allow   chan bool
	prompts atomic.Int32
}

func startAskingChrome(t *testing.T) *askingChrome {
	chrome := &askingChrome{allow: make(chan bool, 1)}
	chrome.Server = httptest.NewServer(chrome)
	t.Cleanup(chrome.Close)
	return chrome
}

func (c *askingChrome) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/devtools/browser" {
		http.NotFound(w, r)
		return
	}
	c.prompts.Add(1)
	if !<-c.allow {
		http.Error(w, "Connection rejected", http.StatusForbidden)
		return
	}
	conn, _, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	const result = `{"targetInfos":[],"cookies":[{"name":"sid","value":"Zq7","domain":"example.com","path":"/"}]}`
	for {
		var command struct{ ID int }
		message, err := wsutil.ReadClientText(conn)
		if err != nil || json.Unmarshal(message, &command) != nil {
			return
		}
		_ = wsutil.WriteServerText(conn, fmt.Appendf(nil, `{"id":%d,"result":%s}`, command.ID, result))
	}
}

func (c *askingChrome) source(t *testing.T) *Chrome {
	chrome, err := NewChrome(strings.Replace(c.URL, "127.0.0.1", "localhost", 1))
	if err != nil {
		t.Fatal(err)
	}
	return chrome
}

func TestChromeAsksOnceForAllOriginsAndSessions(t *testing.T) {
	chrome := startAskingChrome(t)
	first := chrome.source(t)
	first.Progress = func(message string) {
		wantText(t, message, "press Allow")
		chrome.allow <- true
	}
	wantText(t, lend(t, first, "https://example.com").Report, "Borrowed 1 cookie")
	wantText(t, lend(t, first, "https://sso.example.org").Report, "Borrowed nothing")
	wantText(t, lend(t, chrome.source(t), "https://example.com").Report, "Borrowed 1 cookie")
	if got := chrome.prompts.Load(); got != 1 {
		t.Errorf("Chrome asked %d times", got)
	}
}

func TestALateAllowServesTheNextSession(t *testing.T) {
	chrome := startAskingChrome(t)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	source := chrome.source(t)
	source.Progress = func(string) { giveUp() }
	_, err := source.Lend(ctx, "https://example.com")
	wantError(t, err, "press Allow", "try again")

	chrome.allow <- true
	wantText(t, lend(t, chrome.source(t), "https://example.com").Report, "Borrowed 1 cookie")
	if got := chrome.prompts.Load(); got != 1 {
		t.Errorf("Chrome asked %d times", got)
	}
}

func TestARefusalIsNotRemembered(t *testing.T) {
	chrome := startAskingChrome(t)
	chrome.allow <- false
	_, err := chrome.source(t).Lend(t.Context(), "https://example.com")
	wantError(t, err, "turned the connection down", "press Allow")

	chrome.allow <- true
	wantText(t, lend(t, chrome.source(t), "https://example.com").Report, "Borrowed 1 cookie")
}
