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

func TestTheSitesLanguageIsLeftAlone(t *testing.T) {
	link := func(name, href string) outline.Control {
		return outline.Control{Role: "link", Name: name, Href: testOrigin + href}
	}
	plain := layoutOf(&outline.Page{URL: testOrigin + "/"})
	inEveryLink := layoutOf(&outline.Page{URL: testOrigin + "/", Controls: []outline.Control{
		link("Tables", "/tables?lang=en"), link("Users", "/users?lang=en"), link("Flag", "/?lang=fr"),
	}})
	for _, test := range []struct {
		page    *layout
		control outline.Control
		avoided bool
	}{
		{plain, outline.Control{Role: "menuitem", Name: "Bahasa Indonesia"}, true},
		{plain, outline.Control{Role: "menuitem", Name: "Português do Brasil"}, true},
		{plain, link("English (UK)", "/en/"), true},
		{plain, link("Flag", "/?locale=de-DE"), true},
		{plain, link("English poems", "/poems"), false},
		{plain, link("Rust", "/repos?language=Rust"), false},
		{inEveryLink, link("Users", "/users?lang=en"), false},
		{inEveryLink, link("Flag", "/?lang=fr"), true},
	} {
		if why := reasonToAvoid(defaultRules{}, test.page, test.control); (why == whyLanguage) != test.avoided {
			t.Errorf("%q: got %q", test.control.Name, why)
		}
	}
}
