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
		p, problems := parseProfile(text)
		if len(problems) > 0 {
			return
		}
		wide := slices.ContainsFunc(p.allow, func(a policy.Allowance) bool { return !a.URL.NamesOneSite() })
		if len(p.origins) == 0 || wide || p.live && (p.authorizedBy == "" || len(p.allow) > 0) {
			t.Fatalf("accepted %+v", p)
		}
	})
}
