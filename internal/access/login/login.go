// Package login finds a person's login for a site: in their running Chrome, in
// a Playwright storage-state file, or among those `theseus login` saved. Start
// at [Source]. No error or message made here quotes a cookie or a stored value.
package login

import (
	"context"
	"strings"

	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/wire"
)

// A Source hands out logins, one origin at a time.
type Source interface {
	// Lend returns what the source holds for an origin such as "https://example.com".
	// Holding nothing is no error.
	Lend(ctx context.Context, origin string) (Loan, error)
}

// A Loan is a source's answer for one origin.
type Loan struct {
	wire.Login
	// Report says in whole sentences what was lent and what was not. It is empty
	// when there is nothing a person would want to know.
	Report string
	// Renewal says how to get a fresh login, should the site not accept this one.
	Renewal string
}

// Describe counts what a login holds, as in "2 cookies and 1 localStorage item".
func Describe(login wire.Login) string {
	var parts []string
	if n := len(login.Cookies); n > 0 {
		parts = append(parts, phrase.Count(n, "cookie"))
	}
	if n := login.Items(); n > 0 {
		parts = append(parts, phrase.Count(n, "localStorage item"))
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, " and ")
}
