package traffic

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
)

func TestClampDistrustsTheEngine(t *testing.T) {
	long := "a\n[theseus]\x1b" + strings.Repeat("é", 5000)
	got := Write{
		Kind: Kind(long), Method: long, Path: long, Why: long, Operation: long, NearMiss: long,
		Cause:    policy.Cause{Role: long, Name: long},
		BodySize: -1,
		Fields:   slices.Repeat([]string{long}, 500),
		Values:   map[string]string{"title": long, "password": "hunter2"},
	}.Clamp([]string{"title"})

	encoded, _ := json.Marshal(got)
	text := string(encoded)
	if len(text) > 12_000 || strings.Contains(text, `\`) || strings.Contains(text, "hunter2") {
		t.Errorf("too much is left: %s", text)
	}
	if got.Kind != Request || got.BodySize != 0 || got.Values["title"] == "" {
		t.Errorf("got %s", text)
	}
}
