package signin

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/driver"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

// maxDepartures is how often a page may leave for one place, with no new login to try, before the run ends.
const maxDepartures = 3

// ExplainLanding says what to do if the start page looks like a sign-in that did not finish.
func (s *SignIn) ExplainLanding(landed wire.Outcome) {
	origin, err := weburl.OriginOf(landed.Location.URL)
	if err != nil || s.explainHeldPage(landed.Location) {
		return
	}
	moved := origin != s.Origin
	otherSite := strings.TrimPrefix(origin.Host, "www.") != strings.TrimPrefix(s.Origin.Host, "www.")
	switch {
	case moved && (otherSite || landed.Page.AsksForPassword()):
		const format = "The start URL landed on %s. If that is a sign-in page, the session is not signed in.%s"
		s.News.Notef(format, origin, s.howToSignIn())
	case moved:
		s.News.Notef("The start URL landed on %s.", origin)
	case s.renewal != "" && landed.Page.AsksForPassword():
		s.News.Notef("The page asks for a password, so the login may have expired.%s", s.howToSignIn())
	}
}

// explainHeldPage reports whether the tab shows the faked answer to a held request, and if so says that.
// The held write's own line says how to allow it.
func (s *SignIn) explainHeldPage(at wire.Location) bool {
	if at.Ours != wire.OurPageFaked {
		return false
	}
	s.News.Notef(`The page is "Blocked by Theseus": the request for it was held. ` +
		"That happens to an address that looks like a command, and to a sign-in that is handed back by POST.")
	return true
}

// howToSignIn is a sentence to append to another, or nothing where no login can be had.
func (s *SignIn) howToSignIn() string {
	if s.Remote {
		return ""
	}
	return " " + cmp.Or(s.renewal, fmt.Sprintf("The user can sign in with `theseus login %s`.", s.Origin))
}

// ReturnInside deals with a page that left the boundary by itself, which is no violation.
// Where the site insists on a sign-in, the error is a [*result.Error] that ends the run.
func (s *SignIn) ReturnInside(ctx context.Context, browser *driver.Driver) error {
	at, err := wire.AwaitLanding.Call(ctx, browser.Link, wire.None{})
	if err != nil {
		return err
	}
	if at.Inside {
		s.News.Notef("The page left the boundary by itself and came back, as a sign-in does. That is no violation.")
		s.explainHeldPage(at)
		return nil
	}
	gave, err := s.giveNext(ctx, browser)
	if err != nil {
		return err
	}
	if !gave && s.countDeparture(at) >= maxDepartures {
		return s.loginRequired(at)
	}
	landed, err := s.follow(ctx, browser)
	if err != nil {
		return err
	}
	if !landed.Location.Inside {
		return s.loginRequired(landed.Location)
	}
	s.News.Notef("The page left the boundary by itself, and the start page was loaded again. That is no violation.")
	s.explainHeldPage(landed.Location)
	return nil
}

func (s *SignIn) countDeparture(to wire.Location) int {
	origin, _ := weburl.OriginOf(to.URL) // places with no origin count as one
	s.departures[origin]++
	return s.departures[origin]
}

func (s *SignIn) loginRequired(at wire.Location) error {
	origin, _ := weburl.OriginOf(at.URL) // the zero origin has no text
	const format = "the site seems to want a sign-in. A new session can start after that.%s"
	err := result.Errorf(wire.FaultPage, format, s.howToSignIn())
	err.Ends = result.Ending{
		Outcome: record.OutcomeLoginRequired,
		Reason:  "the site keeps sending the page to " + cmp.Or(origin.String(), "a page outside the boundary"),
	}
	return err
}
