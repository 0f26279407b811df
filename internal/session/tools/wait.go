package tools

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

const (
	defaultWait = 8 * time.Second
	maxWait     = 30 * time.Second
)

// WaitFor waits for quoted text to appear or go, or for the page to settle.
type WaitFor struct {
	Description string `json:"description,omitempty"`
	Gone        bool   `json:"gone,omitempty"`
	MS          int    `json:"ms,omitempty"`
}

func (WaitFor) Tool() string { return "wait_for" }
func (WaitFor) onlyLooks()   {}

func (c WaitFor) run(ctx context.Context, k *Kit, r *Reply) error {
	if c.MS < 0 || c.MS > int(maxWait.Milliseconds()) {
		return badInput("ms must be from 0 to %d", maxWait.Milliseconds())
	}
	limit := time.Duration(c.MS) * time.Millisecond
	awaited, err := c.awaited()
	if err != nil {
		return err
	}
	if awaited == nil {
		err = waitForQuiet(ctx, k, r, limit)
	} else {
		err = waitForText(ctx, k, r, awaited, cmp.Or(limit, defaultWait))
	}
	if err != nil && wire.KindOf(err) != wire.FaultTarget {
		return err
	}
	return cmp.Or(k.ShowChanges(ctx, r), err)
}

// awaited returns what the page should come to show, or nil if no text is quoted.
func (c WaitFor) awaited() (verdict.Criterion, error) {
	criterion, err := verdict.ParseCriterion(c.Description)
	nothingQuoted := errors.Is(err, verdict.ErrNoPhrase)
	switch {
	case nothingQuoted && c.Gone:
		return nil, badInput("gone needs the text to wait for, in quotes")
	case nothingQuoted:
		return nil, nil
	case c.Gone: // it says what the wording around the phrases might leave unclear
		return verdict.Lacks(phrase.Parse(c.Description)...), nil
	case err != nil:
		return nil, badInput("description: %v", err)
	}
	return criterion, nil
}

func waitForText(ctx context.Context, k *Kit, r *Reply, awaited verdict.Criterion, limit time.Duration) error {
	check, err := k.AwaitText(ctx, awaited, limit)
	if err != nil {
		return err
	}
	if !check.Met {
		return result.Errorf(wire.FaultTarget, "after %s the page %s", limit, check.Miss)
	}
	r.Done = "The page " + check.Shown + "."
	return nil
}

// AwaitText checks the page each time it changes, until it meets a criterion or the timeout has passed.
func (k *Kit) AwaitText(ctx context.Context, awaited verdict.Criterion, timeout time.Duration) (verdict.Check, error) {
	var check verdict.Check
	_, err := k.Browser.Poll(ctx, timeout, func() (bool, error) {
		sight, err := k.Browser.Sight(ctx)
		if err != nil {
			return false, err
		}
		check = awaited.Check(sight)
		return check.Met, nil
	})
	return check, err
}

func waitForQuiet(ctx context.Context, k *Kit, r *Reply, first time.Duration) error {
	if err := k.Browser.Clock.Sleep(ctx, first); err != nil {
		return err
	}
	r.Done = "The page has settled."
	return k.Browser.Settle(ctx)
}
