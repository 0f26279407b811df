// Package login finds a person's login for a site: in their running Chrome, in
// a Playwright storage-state file, or among those `theseus login` saved. Start
// at [Source]. No error or message made here quotes a cookie's or a stored item's value.
package login

import (
	"context"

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
	// Credentials answer HTTP authentication. They are for the gate, and the browser never gets them.
	Credentials []wire.Credential
	// Report says in whole sentences what was lent and what was not. It is empty
	// when there is nothing a person would want to know.
	Report string
	// Renewal says how to get a fresh login, should the site not accept this one.
	Renewal string
}

// Empty reports whether nothing was lent.
func (l Loan) Empty() bool { return l.Login.Empty() && len(l.Credentials) == 0 }
