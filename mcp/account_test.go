package mcp

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/theseus/theseus/internal/settings"
)

func newTestAccount(t *testing.T) *account {
	h := &hub{settings: settings.Settings{RunsDir: t.TempDir()}, seats: newSeats(1, 1), stopping: t.Context()}
	h.config.Logger = slog.New(slog.DiscardHandler)
	a := h.newAccount("ci", nil)
	t.Cleanup(a.disconnect)
	return a
}

func post(a *account, sessionID, message string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(message))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {sessionID}}
	reply := httptest.NewRecorder()
	a.ServeHTTP(reply, request)
	return reply
}

func connect(a *account) (sessionID string) {
	initialize, _, _ := strings.Cut(handshake, "\n")
	return post(a, "", initialize).Header().Get("Mcp-Session-Id")
}

func TestTheOldestConnectionWithNoBrowserMakesRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newTestAccount(t)
		var ids []string
		for range maxConnections {
			ids = append(ids, connect(a))
		}
		status := callLine("session_status", "{}", "1")
		a.handles.add(a.newSession(ids[0]))
		connect(a)
		synctest.Wait()
		for i, want := range []int{http.StatusOK, http.StatusNotFound, http.StatusOK} {
			if got := post(a, ids[i], status).Code; got != want {
				t.Errorf("connection %d: status %d, want %d", i, got, want)
			}
		}
	})
}

func TestResourceNames(t *testing.T) {
	a := newTestAccount(t)
	downloads := filepath.Join(a.options.Settings.RunsDir, "run", "downloads")
	if err := os.MkdirAll(downloads, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"請.csv": "a,b", "empty": "", "../../../outside": "secret"} {
		if err := os.WriteFile(filepath.Join(downloads, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	id := connect(a)
	for name, want := range map[string]string{
		"run/downloads/請.csv":         `"text":"a,b"`,
		"run/downloads/%E8%AB%8B.csv": `"text":"a,b"`,
		"run/downloads/empty":         `"blob":""`,
		"run/downloads":               "not found",
		"run/../../outside":           "not found",
	} {
		got := post(a, id, `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"`+runsURI+name+`"}}`).Body.String()
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
