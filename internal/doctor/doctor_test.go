package doctor

import (
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/image"
	"github.com/theseus/theseus/internal/settings"
)

func TestGuardsEdits(t *testing.T) {
	for rule, want := range map[string]bool{
		"Edit(~/.theseus/sites/**)":          true,
		"Edit(~/.theseus/sites/*)":           true,
		"Edit(~/.theseus/**/*)":              true,
		"Edit(//home/ci/.theseus/sites/**)":  true,
		"Edit(//**)":                         true,
		"Edit(/home/ci/.theseus/sites/**)":   false,
		"Edit(.theseus/sites/**)":            false,
		"Edit(~/.theseus/site/**)":           false,
		"Edit(~/.theseus/*)":                 false,
		"Edit(~/.theseus/sites/shop.yaml)":   false,
		"Edit(~/.theseus/sites/**/*.yaml)":   false,
		"Edit(~/.theseus/sites/old/**)":      false,
		"Read(~/.theseus/sites/**)":          false,
		"Bash(vi ~/.theseus/sites/**)":       false,
		"NotebookEdit(~/.theseus/sites/**)":  false,
		"Edit(~/.theseus/sites/../runs/**)":  false,
		"Edit(~/.theseus/sites/**) and more": false,
	} {
		if got := guardsEdits(rule, "/home/ci/.theseus/sites", "/home/ci"); got != want {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}

func TestRenaming(t *testing.T) {
	for name, want := range map[string]string{
		"THESEUS_MAX_TURN":       "THESEUS_MAX_TURNS",
		"THESUS_TRACE":           "THESEUS_TRACE",
		"theseus_block_writes":   "THESEUS_BLOCK_WRITES",
		"THESEUS_WRITES_BLOCK":   "THESEUS_BLOCK_WRITES",
		"THESEUS_MAX_WALL_CLOCK": "THESEUS_MAX_WALL_CLOCK_SEC",
		"THESEUS_ANYTHING_ELSE":  "unset it",
	} {
		if got := renaming(name, settings.Variables()); !looksLikeOurs(name) || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if looksLikeOurs("TERM_PROGRAM") {
		t.Error("another program's variable was taken for ours")
	}
}

func TestChromiumAge(t *testing.T) {
	now := time.Now()
	byAge := map[time.Time]Status{now.Add(-staleChromium): OK, now.Add(-staleChromium - 1): Warning, {}: Warning}
	for built, want := range byAge {
		var got Finding
		d := &doctor{Options: Options{Found: func(f Finding) { got = f }}}
		d.checkChromiumAge(image.Info{Chromium: "156", ChromiumBuilt: built}, now)
		if got.Status != want || want == Warning && !strings.Contains(got.Fix, "--refresh") {
			t.Errorf("built %v: %+v", built, got)
		}
	}
}
