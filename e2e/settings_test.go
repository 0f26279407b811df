package e2e

import (
	"io"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/wire"
)

func TestBlockWritesWinsEvenWhenMistyped(t *testing.T) {
	t.Parallel()
	c, site := harness.Open(t, harness.Routes{"/": orderPage}, "Order placed",
		"THESEUS_ALLOW_WRITES=1", "THESEUS_BLOCK_WRITES=ture")
	c.Click("Place order")
	if summary := c.End(); !summary.DryRun || *summary.BlockedWrites != 1 || len(site.Writes()) > 0 {
		t.Errorf("summary %+v, and the site got %v", summary, site.Writes())
	}
}

func TestBlockWritesHoldsWhatEntriesAllow(t *testing.T) {
	t.Parallel()
	c, site := harness.Open(t, harness.Routes{"/": orderPage}, "Order placed",
		"THESEUS_WRITE_ALLOW=**", "THESEUS_BLOCK_WRITES=1")
	c.Click("Place order")
	if summary := c.End(); !summary.DryRun || len(site.Writes()) > 0 {
		t.Errorf("summary %+v, and the site got %v", summary, site.Writes())
	}
}

func TestTheBrowserPassesForWhatTheSettingsSay(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": `<meta name=viewport content="width=device-width"><script>
		document.write([
			innerWidth, navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone,
			matchMedia('(prefers-color-scheme: dark)').matches,
		].join(' '));</script>`})
	h := harness.New(t, "THESEUS_DEVICE=phone", "THESEUS_LOCALE=de_CH", "THESEUS_TIMEZONE=America/Lima",
		"THESEUS_COLOR_SCHEME=dark")
	harness.Match(t, h.Connect().Start(site.URL, "Never"), "412 de-CH America/Lima true")
}

func TestFoldersCanBeMoved(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "Cookie: "+r.Header.Get("Cookie"))
	}})
	h := harness.New(t, "THESEUS_RUNS_DIR=~/a", "THESEUS_PROFILES_DIR=~/b", "THESEUS_LOGINS_DIR=~/c")
	h.RunsDir = filepath.Join(h.Dir, "a")
	h.WriteFile("b/site.yaml", "origins: ["+site.URL+"]\ncaps: {max_turns: 7}\n")
	cookie := wire.Cookie{Name: "theme", Value: "dark", Domain: "localhost", Path: "/", Expires: -1}
	taken := wire.TakenLogin{Login: wire.Login{Cookies: []wire.Cookie{cookie}}}
	_, err := login.Store{Dir: filepath.Join(h.Dir, "c")}.Save(site.URL, taken, nil)
	harness.Check(t, err)
	c := h.Connect()
	harness.Match(t, c.Start(site.URL, "Never"), "Cookie: theme=", "call 0 of 7")
	if summary := c.End(); summary.Profile == nil || summary.Profile.File != "site.yaml" {
		t.Errorf("summary: %+v", summary)
	}
}
