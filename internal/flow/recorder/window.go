package recorder

import (
	"context"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/wire"
)

// useMenu records a choice from a select's list, from a field's suggestions or in a picker.
// The step is made from the choice itself, since it may load another page at once.
func (r *Recorder) useMenu(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	menu, field := r.menu, r.menuOf
	r.look(ctx)
	next, err := r.browser.Perform(ctx, gesture)
	if err != nil || menu == nil || field.Index == 0 {
		return next, err
	}
	switch choice := gesture.Choice; {
	case choice == nil:
		field.Value = *gesture.Pick
	case *choice >= 0 && *choice < len(menu.Options):
		field.Value = menu.Options[*choice].Label
	default:
		return next, nil
	}
	r.fields.followField(field.Index)
	if field.takesText() {
		r.recordText(field)
	} else {
		r.steps.set(flow.Select, field).Text = flow.Literal(field.Value)
		r.fields.followStep() // a list that jumps back to its first option must not undo the step
	}
	return next, nil
}

// useWindow records what the person did around the page.
func (r *Recorder) useWindow(ctx context.Context, gesture wire.Gesture) error {
	// An address that the person gives up on before it answers would hang a replay too.
	givesUp := gesture.Address != "" || gesture.History == "stop"
	abandoned := givesUp && r.steps.last().Action == flow.Navigate && r.browser.Stalled(ctx)
	r.look(ctx)
	if answer := gesture.Answer; answer != nil && answer.Text != "" && !answer.Unchanged {
		r.browser.NoteTyped(answer.Text)
	}
	if _, err := r.browser.Perform(ctx, gesture); err != nil {
		return err
	}
	if abandoned {
		r.steps.remove(r.steps.last().id)
	}
	switch {
	case gesture.Answer != nil:
		r.recordAnswer(*gesture.Answer)
	case gesture.History != "" && gesture.History != "stop":
		r.add(flow.Action(gesture.History), subject{})
	case gesture.Address != "":
		r.add(flow.Navigate, subject{}).Text = gesture.Address
	case gesture.SwitchTab != 0:
		r.add(flow.SwitchTab, subject{}).Tab = gesture.SwitchTab
	case gesture.CloseTab != 0:
		r.add(flow.CloseTab, subject{}).Tab = gesture.CloseTab
	}
	return nil
}

func (r *Recorder) recordAnswer(answer wire.DialogAnswer) {
	switch {
	case !answer.Accept:
		r.add(flow.Dismiss, subject{})
	case answer.Text == "" || answer.Unchanged:
		r.add(flow.Accept, subject{})
	default:
		r.add(flow.Accept, subject{}).variable = r.typedVariable("the prompt", answer.Text)
		r.fields.markTyped(0) // no field, but the page may copy the answer into one
	}
}
