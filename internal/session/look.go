package session

import (
	"context"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

// These serve front ends with no model. They use no turn and leave no line in the trace.

// outOfTurn runs work between calls, under the same guards.
func (s *Session) outOfTurn(ctx context.Context, work func(context.Context) error) error {
	ctx, leave, err := s.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if err = work(ctx); wire.KindOf(err) == wire.FaultOutside {
		if err = s.returnInside(ctx); err == nil {
			err = work(ctx)
		}
	}
	return s.distrust(s.judge(err))
}

// Look reads the page, with secrets masked.
func (s *Session) Look(ctx context.Context) (*outline.Page, error) {
	page, _, err := s.Await(ctx, 0, func(*outline.Page) bool { return true })
	return page, err
}

// Await reads the page each time it changes, until met holds or the timeout has passed, and returns the last read.
func (s *Session) Await(ctx context.Context, timeout time.Duration, met func(*outline.Page) bool) (page *outline.Page, ok bool, err error) {
	err = s.outOfTurn(ctx, func(ctx context.Context) (err error) {
		ok, err = s.poll(ctx, timeout, func() (bool, error) {
			now, err := s.read(ctx, 0)
			if err != nil {
				return false, err
			}
			s.seen, page = now, now.Page
			return met(page), nil
		})
		return err
	})
	return page, ok, err
}

// Logs returns the console messages, uncaught errors and requests after the given one, with secrets masked.
func (s *Session) Logs(ctx context.Context, afterSeq int) ([]wire.LogEntry, error) {
	entries, err := wire.Logs.Call(ctx, s.link, afterSeq)
	for i := range entries {
		entries[i].Text, entries[i].URL = s.mask(entries[i].Text), s.mask(entries[i].URL)
	}
	return entries, err
}
