package login

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxNoticeLines is the length of a page that only says how a sign-in went.
	// On a longer one, the same words may be an entry of a log.
	maxNoticeLines = 15
	// maxSignInFields is how many text fields a sign-in form has at most. A code may come in eight boxes.
	maxSignInFields = 8
)

var (
	signInPath = lazy.Compile(`(?i)(^|[^a-z])(log.?[io]n|sign.?in|sso|auth[a-z]*|sessions?/new)([^a-z]|$)`)
	userField  = lazy.Compile(`(?i)user|e.?mail|login|identifier`)
	codeField  = lazy.Compile(
		`(?i)(verification|authenticat\w+|one.time|security|digit|login) code|(^|[^a-z])(t?otp|2fa|mfa)([^a-z]|$)`)
	signInLabel  = lazy.Compile(`(?i)^(log|sign).?[io]n$`)
	signOutLabel = lazy.Compile(`(?i)\b(log|sign).?(out|off)\b`)
	refusalText  = lazy.Compile(`(?i)` +
		`\b(invalid|incorrect|wrong|bad|unknown) (\w+ (or|and) )?` +
		`(user ?name|user|password|credentials?|login|code)\b|` +
		`\b(password|credentials?|code)\b.{0,20}\b(incorrect|invalid|wrong|not (correct|valid|match))\b|` +
		`\b(log.?in|sign.?in|authentication) (has )?(failed|error|unsuccessful)\b|` +
		`\b(could not|couldn.t|unable to) (log|sign) (you )?in\b|\baccess denied\b|\btoo many (\w+ )?attempts\b`)
)

// An Attempt is what was seen of a person's sign-in. A page that could not be read is nil.
type Attempt struct {
	StartURL string
	// First is the start page before the person did anything, and Before what the browser held then.
	First  *outline.Page
	Before wire.Login
	// Shown is the page on which they pressed Save.
	Shown *outline.Page
	// Reopened is the start page, opened again in a new tab, and After what the browser held then.
	Reopened *outline.Page
	After    wire.Login
	// Authenticated is true when the person has given a password for HTTP authentication.
	Authenticated bool
}

// SeemsDone reports whether the page that is shown leaves no doubt, so that the start page is worth opening again.
func (a Attempt) SeemsDone() bool { return signedOut(a.Shown) == "" }

// Doubt says why the sign-in does not seem to have worked, or nothing if it does. No site says for
// certain, so a doubt must stop the login from being saved only until the person overrules it.
func (a Attempt) Doubt() string {
	if sign := signedOut(a.Shown); sign != "" {
		return "the page " + sign
	}
	changed := a.Authenticated || !sameValues(a.Before, a.After)
	// Many a sign-in page shows its form to those who are signed in, too.
	startsOnForm := isSignInAddress(a.StartURL)
	if sign := signedOut(a.Reopened); sign != "" && (!startsOnForm || !changed) {
		return "opened again in a new tab, the start page " + sign
	}
	// A site may keep its cookie through a sign-in. Then only a start page that has stopped asking shows it.
	if !changed && signedOut(a.First) == "" {
		return "the site has stored nothing new since it was opened"
	}
	return ""
}

// signedOut says what a page does that shows nobody is signed in, or nothing.
func signedOut(page *outline.Page) string {
	switch {
	case page == nil || page.Ours:
		return "did not load"
	case page.Status >= http.StatusBadRequest:
		return fmt.Sprintf("came with the status %d", page.Status)
	case page.AsksForPassword():
		return "still asks for a password"
	case asksFor(page, codeField):
		return "asks for a code"
	case isSignInAddress(page.URL) && asksFor(page, userField):
		return "still asks who you are"
	case saysRefused(page):
		return "says that the sign-in failed"
	case offers(page, signInLabel) && !offers(page, signOutLabel):
		return "still offers to sign in"
	}
	return ""
}

func isSignInAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && signInPath.MatchString(parsed.Path+"#"+parsed.Fragment)
}

// asksFor reports whether the page has few text fields, and one of them has such a name.
func asksFor(page *outline.Page, name lazy.Regexp) bool {
	fields, found := 0, false
	for _, control := range page.Controls {
		if slices.Contains([]string{"text", "email", "tel", "number", "password"}, control.Input) {
			fields++
			found = found || name.MatchString(control.Name) || name.MatchString(control.Field)
		}
	}
	return found && fields <= maxSignInFields
}

func offers(page *outline.Page, label lazy.Regexp) bool {
	return slices.ContainsFunc(page.Controls, func(control outline.Control) bool {
		return control.Input == "" && label.MatchString(control.Name)
	})
}

func saysRefused(page *outline.Page) bool {
	return slices.ContainsFunc(page.Lines, func(line outline.Line) bool {
		var text strings.Builder
		for _, part := range line.Parts {
			text.WriteString(part.Text + " ")
		}
		isMessage := line.Kind == outline.LineAlert || line.Kind == outline.LineError
		isNotice := isMessage || len(page.Lines) <= maxNoticeLines
		return isNotice && refusalText.MatchString(strings.Join(strings.Fields(text.String()), " "))
	})
}

// sameValues ignores when cookies expire, which a site may renew with every answer.
func sameValues(a, b wire.Login) bool {
	return slices.Equal(valuesOf(a), valuesOf(b))
}

func valuesOf(login wire.Login) (values []string) {
	for _, cookie := range login.Cookies {
		values = append(values, fmt.Sprintf("%q %q %q", cookie.Domain, cookie.Name, cookie.Value))
	}
	for _, storage := range login.Origins {
		for _, item := range storage.Items {
			values = append(values, fmt.Sprintf("%q %q", storage.Origin, item))
		}
		for _, database := range storage.Databases {
			values = append(values, fmt.Sprintf("%q %s", storage.Origin, database))
		}
	}
	slices.Sort(values)
	return values
}
