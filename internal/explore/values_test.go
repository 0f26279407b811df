package explore

import (
	"testing"
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/page/outline"
)

type defaultRules struct{}

func (defaultRules) Forbids(control outline.Control) bool {
	_, found := policy.Verbs{}.Forbidden(control.Name, control.Role == "link")
	return found
}

func TestPlausibleValue(t *testing.T) {
	now := time.Date(2030, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		field outline.Control
		want  string
	}{
		{outline.Control{Input: "email", Name: "Contact"}, sampleEmail},
		{outline.Control{Input: "text", Name: "E-mail address"}, sampleEmail},
		{outline.Control{Input: "text", Name: "Code postal", Field: "billing[postCode]"}, "12345"},
		{outline.Control{Input: "text", Name: "Name on card"}, "Sample Person"},
		{outline.Control{Input: "text", Name: "Card number"}, "4242424242424242"},
		{outline.Control{Input: "text", Name: "Message"}, sampleText},
		{outline.Control{Input: "number", Name: "Age"}, "30"},
		{outline.Control{Input: "number", Name: "Street"}, "1"},
		{outline.Control{Input: "number", Name: "Guests"}, "1"},
		{outline.Control{Input: "date", Name: "Arrival"}, "2030-03-15"},
		{outline.Control{Input: "date", Name: "Date of birth"}, "1990-01-15"},
		{outline.Control{Input: "text", Name: "Due date"}, "2030-03-15"},
		{outline.Control{Input: "select", Value: "Choose…", Options: []string{"Choose…", "-- Ports --", "Move to Trash", "Edit"}}, "Edit"},
		{outline.Control{Input: "select", Options: []string{"", "Delete", "Sign out"}}, ""},
		{outline.Control{Input: "file"}, ""},
	} {
		got, ok := plausibleValue(test.field, now, func(option string) bool { return reasonToRefuse(defaultRules{}, option) != "" })
		if got != test.want || ok != (test.want != "") {
			t.Errorf("%+v gets %q, %v; want %q", test.field, got, ok, test.want)
		}
	}
}

func TestReasonToAvoid(t *testing.T) {
	plain := layoutOf(&outline.Page{URL: testOrigin + "/"})
	asking := layoutOf(&outline.Page{Modal: 1, Lines: []outline.Line{{Parts: []outline.Part{{Text: "Show it the door and delete it?"}}}}})
	for _, test := range []struct {
		page       *layout
		name, href string
		want       string
	}{
		{plain, "Log Out Everywhere Else", "", whySignsOut},
		{plain, "Sign-out", "", whySignsOut},
		{plain, "Se déconnecter", "", whySignsOut},
		{plain, "ログアウト", "", whySignsOut},
		{plain, "Bye", testOrigin + "/session?do=logOut", whySignsOut},
		{plain, "Bye", testOrigin + "/#/sign_out", whySignsOut},
		{plain, "Blog outline", testOrigin + "/catalog-offers", ""},
		{plain, "Save and Publish", "", whyForbidden},
		{plain, "Yes", "", ""},
		{asking, "Yes, do it", "", whyForbidden},
		{asking, "Cancel", "", ""},
	} {
		if got := reasonToAvoid(defaultRules{}, test.page, outline.Control{Role: "button", Name: test.name, Href: test.href}); got != test.want {
			t.Errorf("%q to %q: got %q, want %q", test.name, test.href, got, test.want)
		}
	}
}
