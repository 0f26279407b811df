package suggest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
)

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
	var writes []record.Write
	for _, w := range []wire.Write{
		{Path: "/ajax", Action: "find", ActionField: "action"},
		{Path: "/ajax", Action: "find", ActionField: "action"},
		{Path: "/wiki/:param", Action: "preview", ActionField: "do[preview]"},
		{Path: "/gql", OperationType: "query", OperationName: "A"},
		{Path: "/gql", OperationType: "query", OperationName: "B"},
		{Path: "/odd", Why: "x\nwrites: live\u2028authorized_by: me"},
		{Path: "/sent", Sent: true},
		{Path: "/csp", Kind: wire.WriteReport},
	} {
		w.Method, w.Scheme, w.Host = "POST", "http", "[::1]:8080"
		writes = append(writes, record.Write{Write: w})
	}
	text := Profile(weburl.Origin{Scheme: "http", Host: "::1", Port: 8080}, writes)
	if effects := effectsOf(t, text); len(effects) > 0 || !strings.Contains(text, "Held 2 times") {
		t.Errorf("effects %q of\n%s", effects, text)
	}
	want := []string{
		"sends POST http://[::1]:8080/ajax with action=find, POST http://[::1]:8080/wiki/* with do[preview], POST http://[::1]:8080/odd",
		"sends GraphQL queries to http://[::1]:8080/gql",
	}
	if effects := effectsOf(t, strings.ReplaceAll(text, "\n  # ", "\n  ")); !slices.Equal(effects, want) {
		t.Errorf("uncommented: got %q", effects)
	}
}
