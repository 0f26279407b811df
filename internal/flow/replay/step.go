package replay

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

// maxAttempts bounds the tries at a control that is replaced or covered each time.
const maxAttempts = 20

// An aim is a step with the numbers of its controls, which are 0 where it has none.
type aim struct {
	flow.Step
	index, to int
	// href is the address of a link that is aimed at.
	href string
	// typingGoesOn is true when the next step sets a field too.
	typingGoesOn bool
}

// playStep does one step. next is the step after it, or the zero step.
func (p *player) playStep(ctx context.Context, step, next flow.Step) *Failure {
	timeout := cmp.Or(step.Timeout, flow.DefaultTimeout)
	switch step.Action {
	case flow.WaitFor:
		return p.waitForText(ctx, verdict.Shows(step.Text), timeout)
	case flow.WaitGone:
		return p.waitForText(ctx, verdict.Lacks(step.Text), timeout)
	case flow.Wait:
		return p.pause(ctx, step.Pause)
	case flow.Fill, flow.Accept:
		p.door.Typed(step.Text)
	default:
	}
	deadline := time.Now().Add(timeout)
	for attempt := 1; ; attempt++ {
		target, failure := p.aimAt(ctx, step, deadline)
		if failure != nil {
			return failure
		}
		target.typingGoesOn = slices.Contains([]flow.Action{flow.Fill, flow.Check, flow.Uncheck}, next.Action)
		result := p.do(ctx, callFor(target))
		switch {
		case result.Ended():
			return failureOf(result)
		case !result.Failed:
			return nil
		case result.Fault == wire.FaultBoundary && p.reachedThePage(target):
			p.notes = append(p.notes, "after the step on line "+strconv.Itoa(step.Line)+
				" the page tried to leave the site, and was kept on it")
			return nil
		}
		// Another try is safe only where the step surely did nothing.
		untouched := result.Fault == wire.FaultStale || result.Fault == wire.FaultCovered
		if !untouched || attempt == maxAttempts || time.Now().After(deadline) {
			return failureOf(result)
		}
	}
}

// reachedThePage reports whether a step that the boundary stopped had been done by then, as when
// a button sends an order and then leads to a payment provider. A link or an address outside was not.
func (p *player) reachedThePage(target aim) bool {
	if !slices.Contains([]flow.Action{flow.Click, flow.Press, flow.Submit, flow.Accept}, target.Action) {
		return false
	}
	return target.href == "" || p.session.Inside(target.href)
}

func callFor(a aim) tools.Call {
	fill := func(value string) tools.Call {
		return tools.Fill{Field: tools.Field{Index: a.index, Value: &value}, Brisk: a.typingGoesOn}
	}
	switch a.Action {
	case flow.Click:
		return tools.ClickIndex{Index: a.index, NewTab: a.NewTab, Double: a.Double, Right: a.Right, X: a.X, Y: a.Y}
	case flow.Fill, flow.Select:
		return fill(a.Text)
	case flow.Check:
		return fill("true")
	case flow.Uncheck:
		return fill("false")
	case flow.Submit:
		return tools.Submit{Index: a.index}
	case flow.Press:
		return tools.PressKey{Key: a.Text, Index: a.index}
	case flow.Hover:
		return tools.Hover{Index: a.index}
	case flow.Scroll:
		return tools.Scroll{Direction: a.Text, Index: a.index}
	case flow.Drag:
		return tools.Drag{From: a.index, FromX: a.X, FromY: a.Y, To: a.to, ToX: a.ToX, ToY: a.ToY}
	case flow.Upload:
		return tools.Upload{Index: a.index, Files: a.Files}
	case flow.Accept, flow.Dismiss:
		return tools.Dialog{Accept: a.Action == flow.Accept, Text: a.Text}
	case flow.Navigate:
		return tools.Navigate{URL: a.Text, NewTab: a.NewTab}
	case flow.Back, flow.Forward, flow.Reload:
		return tools.History{Action: string(a.Action)}
	case flow.SwitchTab:
		return tools.Tabs{Action: "switch", Index: a.Tab}
	case flow.CloseTab:
		return tools.Tabs{Action: "close", Index: a.Tab}
	case flow.Screenshot:
		return tools.Screenshot{FullPage: a.FullPage}
	case flow.Note:
		return tools.Note{Text: a.Text}
	case flow.Wait, flow.WaitFor, flow.WaitGone: // these may take several calls, which playStep makes
	}
	return nil
}
