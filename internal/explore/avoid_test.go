package explore

import (
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/page/outline"
)

func (defaultRules) Doubts(link outline.Control) bool {
	return policy.Policy{}.Doubts(link.Href, link.Name)
}

func TestDoubtfulLinksAreLeftAlone(t *testing.T) {
	page := layoutOf(&outline.Page{URL: testOrigin + "/list?action=shuffle"})
	for _, test := range []struct{ name, href, want string }{
		{"Go", "/app?action=frobnicate", whyMayWrite},
		{"Move down", "/row.php?n=4", whyMayWrite},
		{"Menu", "/list?action=shuffle#", ""},
		{"Rope", "/app?action=view&id=3", ""},
		{"Go", "/app?action=frobnicate&id=3", ""}, // the gate holds and records it
	} {
		link := outline.Control{Role: "link", Name: test.name, Href: testOrigin + test.href}
		if got := reasonToAvoid(defaultRules{}, page, link); got != test.want {
			t.Errorf("%q to %s: got %q, want %q", test.name, test.href, got, test.want)
		}
	}
}
