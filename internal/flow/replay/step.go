package replay

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// longestWait is as long as one call of a session may wait.
	longestWait = 30 * time.Second
	// maxAttempts bounds the tries at a control that is replaced or covered each time.
	maxAttempts = 20
)

// perform does one step, and tries again for as long as the step surely did nothing.
func (p *player) perform(ctx context.Context, step flow.Step) *Failure {
	timeout := cmp.Or(step.Timeout, flow.DefaultTimeout)
	switch step.Action {
	case flow.WaitFor, flow.WaitGone:
		return p.awaitText(ctx, []string{step.Text}, step.Action == flow.WaitGone, timeout)
	case flow.Wait:
		return p.pause(ctx, step.Pause)
	case flow.Fill, flow.Accept:
		p.typed = append(p.typed, step.Text)
	default:
	}
	deadline := time.Now().Add(timeout)
	for attempt := 1; ; attempt++ {
		call, failure := p.aim(ctx, step, deadline)
		if failure != nil {
			return failure
		}
		result := p.do(ctx, call)
		if !result.Failed && result.Outcome == "" {
			return nil
		}
		failure = failureOf(result)
		untouched := result.Fault == wire.FaultStale || result.Fault == wire.FaultTarget && covered.MatchString(failure.Message)
		if !untouched || attempt == maxAttempts || time.Now().After(deadline) {
			return failure
		}
	}
}

// aim waits for the step's controls and returns the call that uses them.
func (p *player) aim(ctx context.Context, step flow.Step, deadline time.Time) (session.Call, *Failure) {
	index, failure := p.find(ctx, step.Target, deadline, step.Action != flow.Hover)
	if failure != nil {
		return nil, failure
	}
	to, failure := p.find(ctx, step.To, deadline, false)
	if failure != nil {
		failure.Message = "the place to drop it: " + failure.Message
		return nil, failure
	}
	return callFor(step, index, to), nil
}

// find waits for a target and returns its number, or 0 for the zero target. A control
// that is still disabled at the deadline is returned too, for its call to say so.
func (p *player) find(ctx context.Context, target flow.Target, deadline time.Time, enabled bool) (int, *Failure) {
	if target.IsZero() {
		return 0, nil
	}
	ready := func(page *outline.Page) bool {
		if target.Role == flow.RoleText {
			return says(page, target.Name)
		}
		control, miss := target.Locate(page)
		return miss == nil && (!enabled || !slices.Contains(control.States, "disabled"))
	}
	for met, first := false, true; first || !met && time.Now().Before(deadline); first = false {
		var err error
		if p.page, met, err = p.session.Await(ctx, min(time.Until(deadline), longestWait), ready); err != nil {
			return 0, &Failure{Message: err.Error()}
		}
	}
	page := p.page
	if target.Role == flow.RoleText {
		found, err := p.session.PointAt(ctx, target.Name)
		if err != nil {
			return 0, &Failure{Message: err.Error()}
		}
		if len(found) > 0 {
			page, target.Role = &outline.Page{Controls: found}, ""
		}
	}
	control, miss := target.Locate(page)
	if miss != nil {
		return 0, missedControl(target, miss, page)
	}
	return control.Index, nil
}

func callFor(step flow.Step, index, to int) session.Call {
	switch step.Action {
	case flow.Click:
		return session.ClickIndex{Index: index, NewTab: step.NewTab, Double: step.Double, Right: step.Right, X: step.X, Y: step.Y}
	case flow.Fill, flow.Select:
		return session.Fill{Field: session.Field{Index: index, Value: &step.Text}}
	case flow.Check, flow.Uncheck:
		return session.Fill{Field: session.Field{Index: index, Value: new(strconv.FormatBool(step.Action == flow.Check))}}
	case flow.Submit:
		return session.Submit{Index: index}
	case flow.Press:
		return session.PressKey{Key: step.Text, Index: index}
	case flow.Hover:
		return session.Hover{Index: index}
	case flow.Scroll:
		return session.Scroll{Direction: step.Text, Index: index}
	case flow.Drag:
		return session.Drag{From: index, To: to}
	case flow.Upload:
		return session.Upload{Index: index, Files: step.Files}
	case flow.Accept, flow.Dismiss:
		return session.Dialog{Accept: step.Action == flow.Accept, Text: step.Text}
	case flow.Navigate:
		return session.Navigate{URL: step.Text, NewTab: step.NewTab}
	case flow.Back, flow.Forward, flow.Reload:
		return session.History{Action: string(step.Action)}
	case flow.SwitchTab:
		return session.Tabs{Action: "switch", Index: step.Tab}
	case flow.CloseTab:
		return session.Tabs{Action: "close", Index: step.Tab}
	case flow.Screenshot:
		return session.Screenshot{FullPage: step.FullPage}
	case flow.Note:
		return session.Note{Text: step.Text}
	}
	panic("replay: no call for " + step.Action)
}

func (p *player) awaitText(ctx context.Context, phrases []string, gone bool, timeout time.Duration) *Failure {
	for left := timeout; ; left -= longestWait {
		result := p.do(ctx, session.WaitFor{Description: phrase.Quote(phrases...), Gone: gone, MS: max(1, int(min(left, longestWait).Milliseconds()))})
		switch {
		case !result.Failed && result.Outcome == "":
			return nil
		case result.Fault != wire.FaultTarget:
			return failureOf(result)
		case left <= longestWait:
			if page, err := p.session.Look(ctx); err == nil {
				p.page = page
			}
			return missedText(phrases, gone, timeout, p.page)
		}
	}
}

func (p *player) pause(ctx context.Context, length time.Duration) *Failure {
	for left := length; ; left -= longestWait {
		if result := p.do(ctx, session.WaitFor{MS: int(min(left, longestWait).Milliseconds())}); result.Failed || result.Outcome != "" {
			return failureOf(result)
		}
		if left <= longestWait {
			return nil
		}
	}
}
