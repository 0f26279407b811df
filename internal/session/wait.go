package session

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

const (
	defaultWait = 8 * time.Second
	maxWait     = 30 * time.Second
	// recheckGap bounds the wait for changes that send no event: those in frames, and those that styles make.
	recheckGap = 200 * time.Millisecond
)

// poll runs check now and after each change to the page, until it holds or the timeout has passed.
func (s *Session) poll(ctx context.Context, timeout time.Duration, check func() (bool, error)) (bool, error) {
	for deadline := time.Now().Add(timeout); ; {
		if ok, err := check(); ok || err != nil || !time.Now().Before(deadline) {
			return ok, err
		}
		if _, err := wire.AwaitChange.Call(ctx, s.link, min(recheckGap, time.Until(deadline))); err != nil {
			return false, err
		}
	}
}

func (c WaitFor) perform(ctx context.Context, s *Session, r *reply) error {
	if c.MS < 0 || c.MS > int(maxWait.Milliseconds()) {
		return failf(wire.FaultInput, "ms must be from 0 to %d", maxWait.Milliseconds())
	}
	limit := time.Duration(c.MS) * time.Millisecond
	var err error
	switch phrases := parsePhrases(c.Description); {
	case len(phrases) > 0:
		err = s.waitForText(ctx, r, phrases, c.Gone, limit)
	case c.Gone:
		return failf(wire.FaultInput, "gone needs the text to wait for, in quotes")
	default:
		err = s.waitForQuiet(ctx, r, limit)
	}
	if kind := wire.KindOf(err); kind != "" && kind != wire.FaultTarget {
		return err
	}
	if readErr := s.showChanges(ctx, r); readErr != nil {
		return readErr
	}
	return err
}

func (s *Session) waitForText(ctx context.Context, r *reply, phrases []wanted, gone bool, limit time.Duration) error {
	if limit == 0 {
		limit = defaultWait
	}
	var text string
	ok, err := s.poll(ctx, limit, func() (_ bool, err error) {
		text, err = s.visibleText(ctx)
		return err == nil && len(lacking(phrases, text, gone)) == 0, err
	})
	verb, unmet := "shows", "does not show"
	if gone {
		verb, unmet = "no longer shows", "still shows"
	}
	if err == nil && !ok {
		return failf(wire.FaultTarget, "after %s the page %s %s", limit, unmet, strings.Join(lacking(phrases, text, gone), " and "))
	}
	r.headline = fmt.Sprintf("The page %s %s.", verb, strings.Join(lacking(phrases, text, !gone), " and "))
	return err
}

func (s *Session) waitForQuiet(ctx context.Context, r *reply, first time.Duration) error {
	select {
	case <-time.After(first):
	case <-ctx.Done():
		return ctx.Err()
	}
	r.headline = "The page has settled."
	_, err := wire.Settle.Call(ctx, s.link, wire.None{})
	return err
}
