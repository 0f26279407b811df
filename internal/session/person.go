package session

import (
	"context"
	"errors"
	"slices"

	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/signin"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

// These serve a person who signs in or records a flow. They spend no turn and leave no line in the trace.

// maxSavedOrigins caps the origins whose storage is saved with a login.
const maxSavedOrigins = 20

var errNoPerson = errors.New("only a person who signs in or records a flow may work the browser by hand")

// PassGesture passes a person's gesture to the browser, and returns the select's list it opened, if any.
// While they record, the boundary and the forbidden verbs refuse what they would for an agent, with no strike.
func (s *Session) PassGesture(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	if s.options.Kind != KindLogin && s.options.Kind != KindRecord {
		return nil, errNoPerson
	}
	ctx, leave, err := s.life.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	s.questions.SetAway(false)
	if gesture.Address != "" {
		gesture.Address, err = s.kit.Absolute(gesture.Address)
		if err != nil {
			return nil, err
		}
	}
	performance := wire.Performance{Gesture: gesture, Unguarded: s.options.Kind == KindLogin, Call: s.journal.NextCall()}
	return wire.Perform.Call(ctx, s.engine.Link(), performance)
}

// ControlAt returns the index of the control under the mouse or, for nil, the one with the keyboard focus.
// It is 0 for none.
func (s *Session) ControlAt(ctx context.Context, mouse *wire.Mouse) (index int, err error) {
	err = s.betweenCalls(ctx, func(ctx context.Context) (err error) {
		index, err = wire.ControlAt.Call(ctx, s.engine.Link(), mouse)
		return err
	})
	return index, err
}

// Shows returns an error unless the page meets a criterion.
func (s *Session) Shows(ctx context.Context, sentence string) error {
	criterion, err := verdict.ParseCriterion(sentence)
	if err != nil {
		return err
	}
	check, err := s.AwaitText(ctx, criterion, 0)
	if err == nil && !check.Met {
		return result.Errorf(wire.FaultTarget, "the page %s", check.Miss)
	}
	return err
}

// TakeLogin returns what a person's sign-in has left in the browser.
func (s *Session) TakeLogin(ctx context.Context) (taken wire.Login, err error) {
	if s.options.Kind != KindLogin {
		return taken, errNoPerson
	}
	err = s.betweenCalls(ctx, func(ctx context.Context) (err error) {
		_ = s.kit.Browser.Settle(ctx) // a sign-in may be under way; a page that never settles is saved as it is
		visits := append(s.kit.Browser.Loads.Visits(), s.options.StartURL)
		slices.Reverse(visits) // if there are too many, the start origin and the latest matter most
		origins := signin.OriginsOf(visits)
		taken, err = wire.TakeLogin.Call(ctx, s.engine.Link(), origins[:min(len(origins), maxSavedOrigins)])
		return err
	})
	return taken, err
}
