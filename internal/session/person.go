package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

// These serve a person who signs in or records a flow. They use no turn and leave no line in the trace.

// maxSavedOrigins caps the origins whose localStorage is saved with a login.
const maxSavedOrigins = 20

var errNoPerson = errors.New("only a person who signs in or records a flow may work the browser by hand")

// Perform passes a person's gesture to the browser, and returns the select's list it opened, if any.
// While they record, the boundary and the forbidden verbs refuse what they would for an agent, with no strike.
func (s *Session) Perform(ctx context.Context, gesture wire.Gesture) (menu *wire.Menu, err error) {
	if s.options.Kind != KindLogin && s.options.Kind != KindRecord {
		return nil, errNoPerson
	}
	ctx, leave, err := s.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	if gesture.Address != "" {
		if gesture.Address, err = s.absolute(gesture.Address); err != nil {
			return nil, err
		}
	}
	menu, err = wire.Perform.Call(ctx, s.link, wire.Performance{Gesture: gesture, Unguarded: s.options.Kind == KindLogin})
	s.news.mu.Lock()
	defer s.news.mu.Unlock()
	s.news.writes.noteActionEnd()
	return menu, err
}

// ControlAt returns the index of the control under the mouse or, for nil, the one with the keyboard focus. It is 0 for none.
func (s *Session) ControlAt(ctx context.Context, mouse *wire.Mouse) (index int, err error) {
	err = s.outOfTurn(ctx, func(ctx context.Context) (err error) {
		index, err = wire.ControlAt.Call(ctx, s.link, mouse)
		return err
	})
	return index, err
}

// Shows returns an error unless the page shows each quoted phrase of a criterion.
func (s *Session) Shows(ctx context.Context, criterion string) error {
	return s.outOfTurn(ctx, func(ctx context.Context) error {
		text, err := s.visibleText(ctx)
		if missing := lacking(parsePhrases(criterion), text, false); err == nil && len(missing) > 0 {
			return failf(wire.FaultTarget, "the page does not show %s", strings.Join(missing, " or "))
		}
		return err
	})
}

// TakeLogin returns what a person's sign-in has left in the browser.
func (s *Session) TakeLogin(ctx context.Context) (taken wire.Login, err error) {
	if s.options.Kind != KindLogin {
		return taken, errNoPerson
	}
	err = s.outOfTurn(ctx, func(ctx context.Context) (err error) {
		_, _ = wire.Settle.Call(ctx, s.link, wire.None{}) // a sign-in may be under way; a page that never settles is saved as it is
		s.news.mu.Lock()
		visits := append(slices.Clone(s.news.visits), s.options.StartURL)
		s.news.mu.Unlock()
		slices.Reverse(visits) // if there are too many, the start origin and the latest matter most
		origins := originsOf(visits)
		taken, err = wire.TakeLogin.Call(ctx, s.link, origins[:min(len(origins), maxSavedOrigins)])
		return err
	})
	return taken, err
}

// showStop tells a person why the page did not move, since they get no results.
func (s *Session) showStop(origin weburl.Origin) {
	if shown := s.shown.Load(); shown != nil {
		shown.Refuse(origin.String() + " is outside the boundary, so the page stays where it was.")
	}
}
