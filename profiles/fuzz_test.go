package profiles

import (
	"os"
	"slices"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
)

func FuzzProfile(f *testing.F) {
	fixture, err := os.ReadFile("testdata/format1.yaml")
	must(f, err)
	f.Add(fixture)
	f.Add([]byte(live))
	f.Fuzz(func(t *testing.T, text []byte) {
		file := parseFile(text)
		p := file.profile
		if len(file.Problems) > 0 {
			return
		}
		wide := slices.ContainsFunc(p.rules.Allow, func(a policy.Allowance) bool { return !a.URL.NamesOneSite() })
		if len(p.origins) == 0 || wide || p.live && (p.authorizedBy == "" || len(p.rules.Allow) > 0) {
			t.Fatalf("accepted %+v", p)
		}
	})
}
