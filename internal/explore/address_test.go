package explore

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/seeded"
)

const testOrigin = "http://site.test"

func mustAddress(t testing.TB, path string) address {
	t.Helper()
	a, ok := parseAddress(testOrigin + path)
	if !ok {
		t.Fatalf("%q is no address", path)
	}
	return a
}

func TestTemplate(t *testing.T) {
	for path, want := range map[string]string{
		"":                   "/",
		"/orders/7":          "/orders/:id",
		"/orders/7/edit/":    "/orders/:id/edit",
		"/api/v2/sign-in":    "/api/v2/sign-in",
		"/news/2024-05.html": "/news/:id.html",
		"/u/ada@site.test":   "/u/:id.test",
		"/d/3f2504e0-4f89-11d3-9a0c-0305e82c3301": "/d/:id",
		"/товары/12":                              "/товары/:id",
		"/list?page=2&sort=price&q=oar":           "/list",
		"/admin?page=users&empty=":                "/admin?page=users",
		"/post?post=7&action=edit":                "/post?action=edit&post=:id",
		"/post?ids[4]=4&ids[9]=9":                 "/post?ids[0]=:id",
		"/admin/index.php?user=-1":                "/admin",
		"/help#returns":                           "/help",
		"/#/":                                     "/",
		"/#/orders/7?tab=notes":                   "/#/orders/:id?tab=notes",
		"/app#!/orders":                           "/app/#/orders",
	} {
		if got := local(testOrigin, mustAddress(t, path).template()); got != want {
			t.Errorf("template of %q is %q, want %q", path, got, want)
		}
	}
}

func TestOnlyWebAddressesParse(t *testing.T) {
	for _, raw := range []string{"", "/relative", "mailto:a@site.test", "javascript:void(0)", "blob:http://site.test/1", "http://"} {
		if _, ok := parseAddress(raw); ok {
			t.Errorf("%q parsed", raw)
		}
	}
}

func TestAnAddressKeepsItsTemplateWhenParsedAgain(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"/", "?", "#", "&", "=", "!", "a", "7", "page", "%20", ".", "é"})
	seeded.Check(t, func(t *rapid.T) {
		first, ok := parseAddress(testOrigin + "/" + strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
		again, okAgain := parseAddress(first.url)
		if !ok || !okAgain || again.url != first.url || again.template() != first.template() {
			t.Fatalf("%+v became %+v", first, again)
		}
	})
}

func TestARouteInTheQueryIsNeverTakenForAName(t *testing.T) {
	a, _ := parseAddress("http://db.test/index.php?route=/table/search&table=orders")
	want := []string{"http://db.test/?route=/table/search&table=:name"}
	if got := a.families(); !slices.Equal(got, want) {
		t.Errorf("the families are %q, want %q", got, want)
	}
}
