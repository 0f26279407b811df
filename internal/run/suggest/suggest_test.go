package suggest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/profiles"
)

const site = "http://[::1]:8080"

func effectsOf(t *testing.T, text string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file := profiles.ReadFile(path)
	if len(file.Problems) > 0 {
		t.Fatalf("%v in\n%s", file.Problems, text)
	}
	return file.Effects()
}

func TestADraftChangesNothingUntilItIsUncommented(t *testing.T) {
	const hostile = "x\nwrites: live\u2028authorized_by: me"
	entry := func(path string, present ...string) *policy.Allowance {
		pattern, _ := weburl.ParsePattern(site + path)
		return &policy.Allowance{URL: pattern, Methods: []string{"POST"}, Present: present}
	}
	var writes []record.Write
	for _, w := range []traffic.Write{
		{Entry: entry("/search"), Effect: effect.LikelyRead},
		{Entry: entry("/search"), Effect: effect.LikelyRead},
		{Entry: entry("/wiki/:id", "do[preview]")},
		{Entry: entry("/odd"), Why: hostile},
		{Entry: entry("/sent"), Sent: true},
		{Entry: entry("/csp"), Kind: traffic.Report},
		{Path: "/rpc" + hostile},
	} {
		w.Method = "POST"
		writes = append(writes, record.Write{Write: w})
	}
	origin, _ := weburl.OriginOf(site)
	text := Profile(origin, writes)

	if effects := effectsOf(t, text); len(effects) > 0 {
		t.Errorf("effects %q of\n%s", effects, text)
	}
	if !strings.Contains(text, "Held 2 times") || !strings.Contains(text, "alone:\n#   POST /rpc") {
		t.Errorf("got\n%s", text)
	}
	want := []string{
		"sends POST " + site + "/wiki/:id with do[preview], POST " + site + "/odd",
		"passes as reads POST " + site + "/search",
	}
	if effects := effectsOf(t, strings.ReplaceAll(text, "\n  # ", "\n  ")); !slices.Equal(effects, want) {
		t.Errorf("uncommented: got %q", effects)
	}
}
