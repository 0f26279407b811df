package login

import (
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

func pageWith(path, text string, fields ...outline.Control) *outline.Page {
	lines := []outline.Line{{Parts: []outline.Part{{Text: text}}}}
	return &outline.Page{URL: "https://example.com" + path, Status: 200, Lines: lines, Controls: fields}
}

func TestDoubtsAboutASignIn(t *testing.T) {
	var (
		user      = outline.Control{Input: "email", Name: "E-mail"}
		form      = pageWith("/login", "Anmelden", user, outline.Control{Input: "password"})
		firstStep = pageWith("/u/login", "Continue", user)
		codeForm  = pageWith("/next", "", outline.Control{Input: "text", Name: "Verification code"})
		home      = pageWith("/", "Welcome", outline.Control{Input: "email", Name: "E-mail for our newsletter"})
		foreign   = pageWith("/session", "Das hat nicht geklappt")
		public    = pageWith("/", "Welcome", outline.Control{Role: "link", Name: "Sign in"})
		forbidden = &outline.Page{Status: 403}
		auditLog  = pageWith("/", "Login failed for eve")
	)
	auditLog.Lines = slices.Repeat(auditLog.Lines, maxNoticeLines+1)
	for name, row := range map[string]struct {
		start                  string
		first, shown, reopened *outline.Page
		newCookie              bool
		want                   string
	}{
		"signed in":                   {"/", form, home, home, true, ""},
		"signed in, same cookie":      {"/", form, home, home, false, ""},
		"signed in from a home page":  {"/", home, home, home, true, ""},
		"a form that always shows":    {"/login", form, home, form, true, ""},
		"a log of failed sign-ins":    {"/", form, auditLog, auditLog, true, ""},
		"past HTTP authentication":    {"/", forbidden, home, home, false, ""},
		"the form again":              {"/", form, form, form, true, "still asks for a password"},
		"back on a public page":       {"/", public, public, public, true, "offers to sign in"},
		"an error status":             {"/", home, forbidden, home, true, "status 403"},
		"an error in words":           {"/", home, pageWith("/s", "Wrong email or password."), home, true, "failed"},
		"an error in other words":     {"/", form, foreign, form, true, "opened again"},
		"the same on a sign-in page":  {"/login", form, foreign, form, false, "opened again"},
		"the same from a home page":   {"/", home, foreign, home, false, "nothing new"},
		"back at the first step":      {"/", firstStep, firstStep, firstStep, true, "who you are"},
		"a second factor is missing":  {"/", form, codeForm, codeForm, true, "a code"},
		"a login that lives in a tab": {"/", form, home, form, true, "new tab"},
		"nothing loaded":              {"/", form, nil, nil, true, "did not load"},
	} {
		attempt := Attempt{StartURL: "https://example.com" + row.start, First: row.first, Shown: row.shown}
		attempt.Reopened = row.reopened
		attempt.Before.Cookies = []wire.Cookie{{Name: "sid", Value: "anonymous", Expires: 1}}
		attempt.After.Cookies = []wire.Cookie{{Name: "sid", Value: "anonymous", Expires: 2}}
		if row.newCookie {
			attempt.After.Cookies[0].Value = "renewed"
		}
		if got := attempt.Doubt(); !strings.Contains(got, row.want) || (got == "") != (row.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, row.want)
		}
	}
}
