package recorder

import (
	"context"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/wire"
)

var (
	// focusKeys only move the focus, or modify another key. A flow names its controls, and needs none of them.
	focusKeys = strings.Fields("Tab Shift Control Alt AltGraph Meta CapsLock NumLock")
	// commandKeys submit a text field, or work its list of suggestions.
	commandKeys = []string{"Enter", "Escape", "ArrowUp", "ArrowDown"}
)

func erases(gesture wire.Gesture) bool {
	key := gesture.Key
	if key == nil {
		return false
	}
	cuts := key.Modifiers&wire.HeldControl != 0 && strings.EqualFold(key.Key, "x")
	return cuts || key.Key == "Backspace" || key.Key == "Delete"
}

// types reports whether the gesture changes the text of this field.
func types(gesture wire.Gesture, on subject) bool {
	if !on.takesText() {
		return false
	}
	key := gesture.Key
	if key == nil || key.Text != "" || erases(gesture) {
		return true
	}
	return key.Key == "Enter" && isPlain(*key) && (on.Input == "textarea" || on.Input == "editor")
}

func isPlain(key wire.Keystroke) bool { return key.Modifiers&^wire.HeldShift == 0 }

// useKeyboard records a key that goes down, a paste, or composed text.
func (r *Recorder) useKeyboard(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	last := r.steps.last()
	on := last.on
	typesOn := last.Action == flow.Fill && r.fields.worked == on.Index && types(gesture, on) && r.hasFocus(ctx, on)
	if !typesOn {
		on = r.find(ctx, nil)
	}
	menu, err := r.pass(ctx, gesture)
	switch {
	case err != nil:
		return nil, err
	case menu != nil && !menu.Suggests:
		// The key opened a list or a picker, and the choice is the step.
	case types(gesture, on):
		r.recordTyping(on)
		r.fields.erased = erases(gesture)
		if gesture.Paste != "" {
			r.followPaste(ctx, on, gesture.Paste)
		}
	case gesture.Key != nil:
		r.recordKey(ctx, *gesture.Key, on)
	}
	return menu, nil
}

// followPaste records the other fields too, where the page spread the text over them, as with a code in boxes.
func (r *Recorder) followPaste(ctx context.Context, on subject, text string) {
	if r.browser.Stalled(ctx) {
		return
	}
	page, err := r.browser.Look(ctx)
	if err != nil {
		return
	}
	field := page.Control(on.Index)
	if field != nil && len(field.Value) < len(strings.TrimSpace(text)) {
		r.fields.followAll()
	}
	r.recordChanges(ctx, page)
	r.fields.followField(on.Index)
}

func (r *Recorder) recordKey(ctx context.Context, key wire.Keystroke, on subject) {
	activates := key.Key == " " && on.Href == "" || key.Key == "Enter" && isPlain(key) && on.Input == ""
	switch {
	case slices.Contains(focusKeys, key.Key):
	case on.stepsByKeys() && key.Key != "Enter" && key.Key != "Escape":
		r.fields.followField(on.Index)
		if r.look(ctx) == nil && key.Text == "" { // the change is loading another page, so only the key is known
			r.recordPress(key, on)
		}
	case on.takesText() && !slices.Contains(commandKeys, key.Key):
		r.fields.followField(on.Index) // the caret moved, or an edit was undone
	case key.Key == "PageUp", key.Key == "PageDown", on.Index == 0 && isPlain(key) && key.Key != "Escape":
		// These scroll.
	case activates && on.Index != 0:
		if !r.leadsOutside(on) {
			r.activate(on)
		}
	case key.Text != "":
		// Outside any field this may still be a password, typed too early. Only its effect on a field is kept.
		r.fields.followAll()
	default:
		r.recordPress(key, on)
	}
}

func (r *Recorder) recordPress(key wire.Keystroke, on subject) {
	var held []string
	for bit, modifier := range []string{"Alt", "Control", "Meta", "Shift"} {
		if key.Modifiers&(1<<bit) != 0 {
			held = append(held, modifier)
		}
	}
	chord := strings.Join(append(held, key.Key), "+")
	r.add(flow.Press, on).Text = flow.Literal(chord)
}
