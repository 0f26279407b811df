package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxSignInOrigins is how many origins besides the start URL's may get their login in one session.
	maxSignInOrigins = 4
	// maxDepartures is how often a page may leave for one place, with no new login to try, before the run ends.
	maxDepartures = 3
)

// signIn is what a session knows of the person's logins. The turn guards it.
type signIn struct {
	// lender is nil for a session that gets no logins.
	lender *login.Lender
	// first is the start origin's login, until the browser has it.
	first wire.Login
	// renewal says how to renew the login last given.
	renewal    string
	origins    int
	departures map[weburl.Origin]int
}

// findLogin runs before anything is started, so that an unusable source costs no container.
func (s *Session) findLogin(ctx context.Context) (err error) {
	if s.options.Remote || s.options.Kind == KindLogin {
		return nil
	}
	if s.signIn.lender, err = login.NewLender(s.options.Settings); err != nil {
		return err
	}
	loan, err := s.signIn.lender.Lend(ctx, s.plan.Origin.String())
	s.announce(loan)
	s.signIn.first = loan.Login
	return err
}

func (s *Session) announce(loan login.Loan) {
	if loan.Report != "" {
		s.news.add("%s", view.Safe(loan.Report))
	}
	if !loan.Empty() {
		s.signIn.renewal = loan.Renewal
	}
}

func (s *Session) give(ctx context.Context, lent wire.Login) error {
	if lent.Empty() {
		return nil
	}
	refused, err := wire.GiveLogin.Call(ctx, s.link, lent)
	if refused > 0 {
		s.news.add("The browser would not take %d of the login's cookies and items.", refused)
	}
	return err
}

// openStart loads the start URL with its login, and says where that led.
func (s *Session) openStart(ctx context.Context) (wire.Outcome, error) {
	if err := s.give(ctx, s.signIn.first); err != nil {
		return wire.Outcome{}, err
	}
	s.signIn.first = wire.Login{}
	landed, err := s.followSignIn(ctx)
	if err == nil && s.options.Kind != KindLogin {
		s.explainLanding(landed)
	}
	return landed, err
}

// followSignIn loads the start URL again each time it passes through an origin whose login the browser lacks.
func (s *Session) followSignIn(ctx context.Context) (wire.Outcome, error) {
	for {
		landed, err := s.loadStart(ctx)
		if err != nil {
			return landed, err
		}
		if gave, err := s.giveNextLogin(ctx); err != nil || !gave {
			return landed, err
		}
	}
}

func (s *Session) loadStart(ctx context.Context) (wire.Outcome, error) {
	outcome, err := wire.Act.Call(ctx, s.link, wire.Action{
		Kind: wire.ActNavigate, Text: s.options.StartURL, Unconfined: true, AwaitLoad: s.signIn.lender.InUse(),
	})
	return outcome, s.loadFailure(outcome, err)
}

// giveNextLogin gives the browser the login of the first origin visited that has a new one.
// One at a time, because with it the sign-in may never reach the others.
func (s *Session) giveNextLogin(ctx context.Context) (gave bool, err error) {
	if s.signIn.lender == nil {
		return false, nil
	}
	for _, origin := range originsOf(s.news.takeVisits()) {
		switch loan, err := s.signIn.lender.Lend(ctx, origin); {
		case err != nil:
			s.news.add("No login for %s: %s.", origin, s.quoted(err.Error()))
		case loan.Empty():
			s.announce(loan)
		case s.signIn.origins == maxSignInOrigins:
			s.news.add("The sign-in passes through more than %d origins, so the login for %s was not borrowed.", maxSignInOrigins, origin)
			return false, nil
		default:
			s.signIn.origins++
			s.announce(loan)
			return true, s.give(ctx, loan.Login)
		}
	}
	return false, nil
}

func originsOf(addresses []string) (origins []string) {
	for _, address := range addresses {
		if origin, err := weburl.OriginOf(address); err == nil && !slices.Contains(origins, origin.String()) {
			origins = append(origins, origin.String())
		}
	}
	return origins
}

// explainLanding says what to do if the start page looks like a sign-in that did not finish.
func (s *Session) explainLanding(landed wire.Outcome) {
	origin, err := weburl.OriginOf(landed.Location.URL)
	switch start := s.plan.Origin; {
	case err != nil || s.explainHandBack(landed.Location):
	case origin != start && (landed.Page.AsksForPassword() || strings.TrimPrefix(origin.Host, "www.") != strings.TrimPrefix(start.Host, "www.")):
		s.news.add("The start URL landed on %s. If that is a sign-in page, the session is not signed in.%s", origin, s.howToSignIn())
	case origin != start:
		s.news.add("The start URL landed on %s.", origin)
	case s.signIn.renewal != "" && landed.Page.AsksForPassword():
		s.news.add("The page asks for a password, so the login may have expired.%s", s.howToSignIn())
	}
}

// explainHandBack reports whether the page is a form post that was held, and if so says how to allow it.
func (s *Session) explainHandBack(at wire.Location) bool {
	if at.Ours != wire.OurPageFaked {
		return false
	}
	address, _, _ := strings.Cut(at.URL, "#")
	address, _, _ = strings.Cut(record.RedactURL(address), "?")
	s.news.add(`The page is "Blocked by Theseus": loading it took a write, as when a SAML or OpenID Connect sign-in is handed back by POST. `+
		"The user can let that one request through with THESEUS_WRITE_ALLOW=%s", s.quoted(address))
	return true
}

// howToSignIn is a sentence to append to another, or nothing where no login can be had.
func (s *Session) howToSignIn() string {
	if s.options.Remote {
		return ""
	}
	return " " + cmp.Or(s.signIn.renewal, fmt.Sprintf("The user can sign in with `theseus login %s`.", s.plan.Origin))
}

// returnInside deals with a page that left the boundary by itself, which is no violation.
func (s *Session) returnInside(ctx context.Context) error {
	at, err := wire.AwaitLanding.Call(ctx, s.link, wire.None{})
	if err != nil {
		return err
	}
	if at.Inside {
		s.news.add("The page left the boundary by itself and came back, as a sign-in does. That is no violation.")
		s.explainHandBack(at)
		return nil
	}
	gave, err := s.giveNextLogin(ctx)
	if err != nil {
		return err
	}
	if !gave && s.countDeparture(at) >= maxDepartures {
		return s.requireLogin(at)
	}
	landed, err := s.followSignIn(ctx)
	if err != nil {
		return err
	}
	if !landed.Location.Inside {
		return s.requireLogin(landed.Location)
	}
	s.news.add("The page left the boundary by itself, and the start page was loaded again. That is no violation.")
	s.explainHandBack(landed.Location)
	return nil
}

func (s *Session) countDeparture(to wire.Location) int {
	if s.signIn.departures == nil {
		s.signIn.departures = map[weburl.Origin]int{}
	}
	origin, _ := weburl.OriginOf(to.URL) // places with no origin count as one
	s.signIn.departures[origin]++
	return s.signIn.departures[origin]
}

func (s *Session) requireLogin(at wire.Location) error {
	origin, _ := weburl.OriginOf(at.URL) // the zero origin has no text
	s.conclude(record.OutcomeLoginRequired, "the site keeps sending the page to "+cmp.Or(origin.String(), "a page outside the boundary"))
	return errors.New("the site seems to want a sign-in. A new session can start after that." + s.howToSignIn())
}
