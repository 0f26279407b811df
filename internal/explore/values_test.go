package explore

import (
	"testing"
	"time"

	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
)

type defaultRules struct{}

func (defaultRules) Forbids(control wire.Control) bool {
	_, found := profiles.Verbs{}.Forbidden(control.Name, control.Role == "link")
	return found
}

func TestPlausibleValue(t *testing.T) {
	now := time.Date(2030, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		field wire.Control
		want  string
	}{
		{wire.Control{Input: "email", Name: "Contact"}, sampleEmail},
		{wire.Control{Input: "text", Name: "E-mail address"}, sampleEmail},
		{wire.Control{Input: "text", Name: "Code postal", Field: "billing[postCode]"}, "12345"},
		{wire.Control{Input: "text", Name: "Name on card"}, "Sample Person"},
		{wire.Control{Input: "text", Name: "Card number"}, "4242424242424242"},
		{wire.Control{Input: "text", Name: "Message"}, sampleText},
		{wire.Control{Input: "number", Name: "Age"}, "30"},
		{wire.Control{Input: "number", Name: "Street"}, "1"},
		{wire.Control{Input: "number", Name: "Guests"}, "1"},
		{wire.Control{Input: "date", Name: "Arrival"}, "2030-03-15"},
		{wire.Control{Input: "date", Name: "Date of birth"}, "1990-01-15"},
		{wire.Control{Input: "text", Name: "Due date"}, "2030-03-15"},
		{wire.Control{Input: "select", Value: "Choose…", Options: []string{"Choose…", "-- Ports --", "Move to Trash", "Edit"}}, "Edit"},
		{wire.Control{Input: "select", Options: []string{"", "Delete", "Sign out"}}, ""},
		{wire.Control{Input: "file"}, ""},
	} {
		got, ok := plausibleValue(test.field, now, func(option string) bool { return reasonToRefuse(defaultRules{}, option) != "" })
		if got != test.want || ok != (test.want != "") {
			t.Errorf("%+v gets %q, %v; want %q", test.field, got, ok, test.want)
		}
	}
}

func TestReasonToAvoid(t *testing.T) {
	plain := layoutOf(&wire.Page{URL: testOrigin + "/"})
	asking := layoutOf(&wire.Page{Modal: 1, Lines: []wire.Line{{Parts: []wire.Part{{Text: "Show it the door and delete it?"}}}}})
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
		if got := reasonToAvoid(defaultRules{}, test.page, wire.Control{Role: "button", Name: test.name, Href: test.href}); got != test.want {
			t.Errorf("%q to %q: got %q, want %q", test.name, test.href, got, test.want)
		}
	}
}
