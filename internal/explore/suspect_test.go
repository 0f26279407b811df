package explore

import (
	"testing"

	"github.com/theseus/theseus/internal/page/outline"
)

func TestLinksLikeASuspectedWriteAreNotOffered(t *testing.T) {
	type labelled struct{ label, path string }
	for _, test := range []struct {
		suspect, other labelled
		shunned        bool
	}{
		{labelled{"On", "/flip/3"}, labelled{"Off", "/flip/4"}, true},
		{labelled{"On", "/items/rope/flip"}, labelled{"Off", "/items/bell/flip"}, true},
		{labelled{"Yes", "/set?table=admin&id=1"}, labelled{"No", "/set?table=alias&id=2"}, true},
		{labelled{"Flip", "/flip/rope"}, labelled{"Flip", "/flip/bell"}, true},
		{labelled{"Flip", "/items/3/flip"}, labelled{"Edit", "/items/3/edit"}, false},
		{labelled{"Flip", "/app?action=flip&id=3"}, labelled{"Rope", "/app?action=view&id=3"}, false},
		{labelled{"Flip", "/app?page=flip"}, labelled{"Users", "/app?page=users"}, false},
		{labelled{"Flip", "/flip"}, labelled{"About", "/about"}, false},
	} {
		for _, foundLater := range []bool{false, true} {
			links := newFrontier(testOrigin+"/", 0)
			add := func(l labelled) *link {
				return links.add(&link{address: mustAddress(t, l.path), click: action{control: outline.Control{Name: l.label}}})
			}
			suspect := add(test.suspect)
			links.open(suspect)
			if !foundLater {
				add(test.other)
			}
			links.shun(suspect)
			add(test.other)
			if shunned := links.next() == nil; shunned != test.shunned || shunned != (len(links.shunned()) == 1) {
				t.Errorf("after %v, %v is shunned: %v", test.suspect, test.other, shunned)
			}
		}
	}
}
