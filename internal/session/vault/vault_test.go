package vault

import (
	"testing"

	"github.com/theseus/theseus/internal/guard/traffic"
)

func TestSplitCredentials(t *testing.T) {
	for _, c := range []struct {
		address, bare, password string
		origins                 int
	}{
		{"https://shop.test/a@b?c=d@e", "https://shop.test/a@b?c=d@e", "", 0},
		{"https://ada:p%40ss@shop.test/x", "https://shop.test/x", "p@ss", 1},
		{"HTTPS://ada:a@b:100%@shop.test", "HTTPS://shop.test", "a@b:100%", 1},
		{"http://ada:pass@shop.test", "http://shop.test", "pass", 2},
		{"http://ada:pass@shop.test:8080", "http://shop.test:8080", "pass", 1},
		{"ftp://ada:pass@shop.test", "ftp://shop.test", "", 0},
	} {
		bare, credentials := SplitCredentials(c.address)
		if bare != c.bare || len(credentials) != c.origins || c.origins > 0 && credentials[0].Password != c.password {
			t.Errorf("%s gave %s and %+v", c.address, bare, credentials)
		}
	}
}

func TestAPasswordThatIsAPlainWordIsNotMasked(t *testing.T) {
	v, _ := Open(Config{})
	_, credentials := SplitCredentials("https://admin:admin@shop.test")
	v.SetCredentials(credentials...)
	if got := v.Mask("Site admin"); got != "Site admin" {
		t.Errorf("got %q", got)
	}
}

func TestWhichValuesAreHidden(t *testing.T) {
	v, _ := Open(Config{})
	v.NotePassword("hunter2")
	v.NotePassword("42")
	for field, want := range map[traffic.Field]string{
		{Name: "user[password_confirmation]", Text: "x"}: Hidden,
		{Name: "csrfmiddlewaretoken", Text: "x"}:         Hidden,
		{Name: "variables.input.apiKey", Text: "x"}:      Hidden,
		{Name: "pass1", Text: "x"}:                       Hidden,
		{Name: "f7", Text: "42"}:                         Hidden,
		{Text: "login ada hunter2;"}:                     "login ada " + Hidden + ";",
		{Name: "password"}:                               "",
		{Name: "ticket.title", Text: "x"}:                "x",
		{Name: "zip_code", Text: "x"}:                    "x",
		{Name: "passenger", Text: "x"}:                   "x",
		{Name: "max_tokens", Text: "x"}:                  "x",
	} {
		if got := v.HidePasswords([]traffic.Field{field})[0].Text; got != want {
			t.Errorf("%+v is shown as %q; want %q", field, got, want)
		}
	}
}
