package session

import (
	"context"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

// These serve front ends with no model. They spend no turn and leave no line in the trace.
// All that they return has its secrets masked, and their errors wrap a [*wire.Fault] that names no tool.

// betweenCalls runs work under the guards of a call.
func (s *Session) betweenCalls(ctx context.Context, work func(context.Context) error) error {
	ctx, leave, err := s.life.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer leave()
	err = work(ctx)
	if wire.KindOf(err) == wire.FaultOutside {
		err = s.signIn.ReturnInside(ctx, s.kit.Browser)
		if err == nil {
			err = work(ctx)
		}
	}
	if err == nil {
		return nil
	}
	s.weigh(err)
	return s.results.explain(err)
}

// Look reads the page.
func (s *Session) Look(ctx context.Context) (*outline.Page, error) {
	page, _, err := s.Await(ctx, 0, func(*outline.Page) bool { return true })
	return page, err
}

// Await reads the page each time it changes, until met holds or the timeout has passed, and returns the last read.
func (s *Session) Await(
	ctx context.Context, timeout time.Duration, met func(*outline.Page) bool,
) (page *outline.Page, ok bool, err error) {
	browser := s.kit.Browser
	err = s.betweenCalls(ctx, func(ctx context.Context) (err error) {
		ok, err = browser.Poll(ctx, timeout, func() (bool, error) {
			now, err := browser.Read(ctx, 0)
			if err != nil {
				return false, err
			}
			browser.SetShown(now)
			page = now.Page
			return met(page), nil
		})
		return err
	})
	return page, ok, err
}

// AwaitText checks what the page shows each time it changes, until that meets a criterion or the timeout has passed.
func (s *Session) AwaitText(
	ctx context.Context, criterion verdict.Criterion, timeout time.Duration,
) (check verdict.Check, err error) {
	err = s.betweenCalls(ctx, func(ctx context.Context) (err error) {
		check, err = s.kit.AwaitText(ctx, criterion, timeout)
		return err
	})
	return check, err
}

// PointAt numbers the elements whose whole text is the given one, controls or not.
func (s *Session) PointAt(ctx context.Context, text string) (found []outline.Control, err error) {
	err = s.betweenCalls(ctx, func(ctx context.Context) error {
		now, err := s.kit.Browser.Read(ctx, 0)
		if err != nil {
			return err
		}
		found, err = s.kit.Browser.NumberText(ctx, now, text)
		return err
	})
	return found, err
}

// Picture saves a small screenshot of the page, unless the last one still shows it,
// and returns its name in the run's folder, or "".
func (s *Session) Picture(ctx context.Context) (name string) {
	_ = s.betweenCalls(ctx, func(ctx context.Context) error {
		name = s.pictures.save(ctx)
		return nil
	})
	return name
}

// Logs returns the console messages, uncaught errors and requests after the given one.
func (s *Session) Logs(ctx context.Context, afterSeq int) ([]wire.LogEntry, error) {
	return s.kit.Browser.Logs(ctx, afterSeq)
}
