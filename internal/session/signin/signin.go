// Package signin gives a session's browser the person's logins, origin by origin as a sign-in
// passes through them, and brings back a page that has left the site to sign in. Start at [New].
package signin

import (
	"context"
	"slices"

	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session/driver"
	"github.com/theseus/theseus/internal/session/news"
	"github.com/theseus/theseus/internal/session/vault"
	"github.com/theseus/theseus/internal/wire"
)

// maxOrigins is how many origins besides the start URL's may get their login in one session.
const maxOrigins = 4

// A Config says where a session starts, and whose logins it may have.
type Config struct {
	StartURL string
	Origin   weburl.Origin
	// Lender is nil for a session that gets no logins.
	Lender *login.Lender
	// Remote is a session whose user cannot sign in on this machine.
	Remote bool
	Vault  *vault.Vault
	News   *news.Box
}

// A SignIn is what one session knows of the person's logins. Its methods need the session's turn.
type SignIn struct {
	Config
	// first is the start origin's login, until the browser has it.
	first wire.Login
	// renewal says how to renew the login last given.
	renewal string
	// origins counts those that got a login after the first.
	origins    int
	departures map[weburl.Origin]int
}

// New borrows the start origin's login. It needs no browser, so that an unusable source costs no container.
func New(ctx context.Context, config Config) (*SignIn, error) {
	loan, err := config.Lender.Lend(ctx, config.Origin.String())
	if err != nil {
		return nil, err
	}
	s := &SignIn{Config: config, first: loan.Login, departures: map[weburl.Origin]int{}}
	s.accept(loan)
	return s, nil
}

// Open loads the start URL with its login, wherever that leads.
func (s *SignIn) Open(ctx context.Context, browser *driver.Driver) (wire.Outcome, error) {
	if err := s.give(ctx, browser, s.first); err != nil {
		return wire.Outcome{}, err
	}
	s.first = wire.Login{}
	return s.follow(ctx, browser)
}

// follow loads the start URL again each time it passes through an origin whose login the browser lacks.
func (s *SignIn) follow(ctx context.Context, browser *driver.Driver) (wire.Outcome, error) {
	for {
		load := wire.Action{Kind: wire.ActNavigate, Text: s.StartURL, Unconfined: true, AwaitLoad: s.Lender.InUse()}
		landed, err := browser.Act(ctx, load)
		if err != nil {
			return landed, err
		}
		gave, err := s.giveNext(ctx, browser)
		if err != nil || !gave {
			return landed, err
		}
	}
}

// giveNext gives the browser the login of the first origin visited that has a new one.
// One at a time, because with it the sign-in may never reach the others.
func (s *SignIn) giveNext(ctx context.Context, browser *driver.Driver) (gave bool, err error) {
	if s.Lender == nil {
		return false, nil
	}
	for _, origin := range OriginsOf(browser.Loads.TakeVisits()) {
		loan, err := s.Lender.Lend(ctx, origin)
		switch {
		case err != nil:
			s.News.Notef("No login for %s: %s.", origin, s.Vault.Safe(err.Error()))
		case loan.Empty():
			s.accept(loan)
		case s.origins == maxOrigins:
			const format = "The sign-in passes through more than %d origins, so the login for %s was not borrowed."
			s.News.Notef(format, maxOrigins, origin)
			return false, nil
		default:
			s.origins++
			s.accept(loan)
			return true, s.give(ctx, browser, loan.Login)
		}
	}
	return false, nil
}

// accept tells of a loan and keeps its HTTP credentials, unless the profile or the start URL gave others.
func (s *SignIn) accept(loan login.Loan) {
	s.Vault.OfferCredentials(loan.Credentials...)
	if loan.Report != "" {
		s.News.Notef("%s", view.Safe(loan.Report))
	}
	if !loan.Empty() {
		s.renewal = loan.Renewal
	}
}

func (s *SignIn) give(ctx context.Context, browser *driver.Driver, lent wire.Login) error {
	if err := browser.SendCredentials(ctx); err != nil || lent.Empty() {
		return err
	}
	losses, err := wire.ImportLogin.Call(ctx, browser.Link, lent)
	if len(losses) > 0 {
		s.News.Notef("%s", view.Safe(browser.Vault.Mask(login.DescribeLosses(losses))))
	}
	return err
}

// OriginsOf returns the origins of addresses in their order, each once.
func OriginsOf(addresses []string) (origins []string) {
	for _, address := range addresses {
		origin, err := weburl.OriginOf(address)
		if err == nil && !slices.Contains(origins, origin.String()) {
			origins = append(origins, origin.String())
		}
	}
	return origins
}
