package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

// longestWait is as long as one call of a session may wait.
const longestWait = 30 * time.Second

// aimAt waits for the step's controls.
func (p *player) aimAt(ctx context.Context, step flow.Step, deadline time.Time) (aim, *Failure) {
	control, failure := p.find(ctx, step.Target, deadline, step.Action != flow.Hover)
	if failure != nil {
		return aim{}, failure
	}
	to, failure := p.find(ctx, step.To, deadline, false)
	if failure != nil {
		failure.Message = "the place to drop it: " + failure.Message
		return aim{}, failure
	}
	return aim{Step: step, index: control.Index, to: to.Index, href: control.Href}, nil
}

// find waits for a target, and returns the zero control for the zero target. A control
// that is still disabled at the deadline is returned too, for its call to say so.
func (p *player) find(
	ctx context.Context, target flow.Target, deadline time.Time, enabled bool,
) (outline.Control, *Failure) {
	if target.IsZero() {
		return outline.Control{}, nil
	}
	page, err := p.awaitPage(ctx, deadline, func(page *outline.Page) bool {
		if target.Role == flow.RoleText {
			return says(page, target.Name)
		}
		control, miss := target.Locate(page)
		return miss == nil && (!enabled || !slices.Contains(control.States, "disabled"))
	})
	var pointed []outline.Control
	if err == nil && target.Role == flow.RoleText {
		pointed, err = p.session.PointAt(ctx, target.Name)
	}
	if err != nil {
		return outline.Control{}, failureFrom(err)
	}
	if len(pointed) > 0 {
		page, target.Role = &outline.Page{Controls: pointed}, ""
	}
	control, miss := target.Locate(page)
	if miss != nil {
		return outline.Control{}, missedControl(target, miss, page)
	}
	return control, nil
}

// awaitPage returns the page once it is ready, or as it is at the deadline.
func (p *player) awaitPage(
	ctx context.Context, deadline time.Time, ready func(*outline.Page) bool,
) (*outline.Page, error) {
	for {
		page, met, err := p.session.Await(ctx, min(time.Until(deadline), longestWait), ready)
		if err != nil {
			return nil, err
		}
		p.page = page
		if met || !time.Now().Before(deadline) {
			return page, nil
		}
	}
}

// waitForText is a step, and so has its lines in the run's trace.
func (p *player) waitForText(ctx context.Context, awaited verdict.Criterion, timeout time.Duration) *Failure {
	call := tools.WaitFor{Description: verdict.Shows(awaited.Phrases()...).String(), Gone: !awaited.Plain()}
	for left := timeout; left > 0; left -= longestWait {
		call.MS = max(1, int(min(left, longestWait).Milliseconds()))
		result := p.do(ctx, call)
		if !result.Failed && !result.Ended() {
			return nil
		}
		if result.Fault != wire.FaultTarget {
			return failureOf(result)
		}
	}
	return p.checkText(ctx, awaited, 0, timeout)
}

// checkText waits for at most patience until the page meets a criterion. waited is all the time that it has had.
func (p *player) checkText(ctx context.Context, awaited verdict.Criterion, patience, waited time.Duration) *Failure {
	check, err := p.session.AwaitText(ctx, awaited, patience)
	if err != nil {
		return failureFrom(err)
	}
	if check.Met {
		return nil
	}
	failure := &Failure{Message: fmt.Sprintf("after %s the page %s", waited, check.Miss)}
	if page, err := p.session.Look(ctx); err == nil {
		p.page, failure.Nearest = page, nearestLines(awaited.Phrases(), page)
	}
	return failure
}

func (p *player) pause(ctx context.Context, length time.Duration) *Failure {
	for left := length; ; left -= longestWait {
		result := p.do(ctx, tools.WaitFor{MS: int(min(left, longestWait).Milliseconds())})
		if result.Failed || result.Ended() {
			return failureOf(result)
		}
		if left <= longestWait {
			return nil
		}
	}
}
