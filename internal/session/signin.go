package session

import (
	"context"
	"errors"

	"github.com/theseus/theseus/internal/record"
	"github.com/theseus/theseus/internal/wire"
)

// openStart loads the start URL and follows it wherever it leads.
func (s *Session) openStart(ctx context.Context) (wire.Outcome, error) {
	outcome, err := wire.Act.Call(ctx, s.link, wire.Action{Kind: wire.ActNavigate, Text: s.options.StartURL, Unconfined: true})
	return outcome, s.loadFailure(outcome, err)
}

// returnInside deals with a page that left the boundary by itself, which is no violation.
func (s *Session) returnInside(ctx context.Context) error {
	if at, err := wire.Settle.Call(ctx, s.link, wire.None{}); err != nil || at.Inside {
		return err
	}
	outcome, err := s.openStart(ctx)
	if err != nil {
		return err
	}
	if !outcome.Location.Inside {
		const reason = "the site keeps sending the page outside the boundary, as to a sign-in"
		s.conclude(record.OutcomeLoginRequired, reason)
		return errors.New(reason)
	}
	s.news.add("The page left the boundary by itself, and the start page was loaded again. That is no violation.")
	return nil
}
