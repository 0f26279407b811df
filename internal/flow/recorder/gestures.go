package recorder

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// dragDistance is how many pixels the mouse may slip during a click.
	dragDistance = 12

	middleButton, rightButton = 1, 2
)

// movingKeys only move the focus or the view, or modify another key. A flow names its controls, and needs none of them.
var movingKeys = strings.Fields("Tab Shift Control Alt AltGraph Meta CapsLock NumLock PageUp PageDown")

type press struct {
	wire.Mouse
	on subject
}

func (p *press) draggedTo(mouse wire.Mouse) bool {
	return p != nil && math.Hypot(mouse.X-p.X, mouse.Y-p.Y) > dragDistance
}

func (s subject) takesText() bool {
	return !slices.Contains([]string{"", "checkbox", "radio", "select", "file", "range"}, s.Input)
}

func (r *Recorder) useMouse(mouse wire.Mouse, on subject) {
	if mouse.Action == wire.GestureDown {
		r.pressed = &press{mouse, on}
	}
	if mouse.Action != wire.GestureUp || r.pressed == nil {
		return
	}
	from, last := r.pressed, r.last()
	r.pressed = nil
	switch {
	case from.on.Index == 0:
	case from.on.Input == "range":
		r.fill(from.on)
	case from.draggedTo(mouse) && on.Index != from.on.Index:
		if on.Index != 0 && !from.on.takesText() {
			r.add(flow.Drag, from.on).To = on.target
		}
	case from.Button == rightButton:
		r.add(flow.Click, from.on).Right = true
	case from.Clicks > 1 && last.Action == flow.Click && last.index == from.on.Index:
		last.Double = true
	default:
		r.activate(from.on).NewTab = from.on.Href != "" && (from.Button == middleButton || from.Modifiers&wire.HeldControl != 0)
	}
}

func (r *Recorder) activate(on subject) *step {
	switch {
	case on.Input == "checkbox" && slices.Contains(on.States, "checked"):
		return r.add(flow.Uncheck, on)
	case on.Input == "checkbox" || on.Input == "radio":
		return r.add(flow.Check, on)
	default:
		return r.add(flow.Click, on)
	}
}

// edits reports whether the gesture would change the text of a field.
func edits(gesture wire.Gesture) bool {
	key := gesture.Key
	return key == nil || key.Text != "" || key.Key == "Backspace" || key.Key == "Delete" ||
		key.Modifiers&wire.HeldControl != 0 && strings.EqualFold(key.Key, "x")
}

func (r *Recorder) useKey(ctx context.Context, key wire.Keystroke, on subject) {
	plain := key.Modifiers&^wire.HeldShift == 0
	breaksLine := key.Key == "Enter" && plain && (on.Input == "textarea" || on.Input == "editor")
	switch {
	case slices.Contains(movingKeys, key.Key):
	case on.takesText() && (edits(wire.Gesture{Key: &key}) || breaksLine), on.Input == "range" && key.Key != "Enter":
		r.fill(on)
	case on.takesText() && !slices.Contains([]string{"Enter", "Escape", "ArrowUp", "ArrowDown"}, key.Key):
		// The caret moved. The keys above submit, or work a list of suggestions.
	case on.OptionCount > 0 && key.Key != "Enter":
		if now := r.find(ctx, nil); now.Index == on.Index && now.Value != on.Value {
			r.set(flow.Select, on).Text = flow.Literal(now.Value)
		}
	case key.Key == " " && on.Index != 0 && on.Href == "", key.Key == "Enter" && plain && on.Index != 0 && on.Input == "":
		r.activate(on)
	case on.Index == 0 && plain && key.Key != "Escape":
		// With nothing focused, these scroll.
	case key.Text != "":
		// Outside any field this may still be a password, typed too early.
	default:
		r.add(flow.Press, on).Text = flow.Literal(chord(key))
	}
}

func chord(key wire.Keystroke) string {
	var held []string
	for bit, modifier := range []string{"Alt", "Control", "Meta", "Shift"} {
		if key.Modifiers&(1<<bit) != 0 {
			held = append(held, modifier)
		}
	}
	return strings.Join(append(held, key.Key), "+")
}

func (r *Recorder) fill(on subject) {
	if on.takesText() || on.Input == "range" {
		r.set(flow.Fill, on).typed = cmp.Or(on.Name, on.Role)
	}
}

func (r *Recorder) openMenu(ctx context.Context, menu *wire.Menu) {
	r.pressed, r.menu, r.menuOf = nil, menu, r.find(ctx, nil)
}

func (r *Recorder) choose(choice int) {
	if r.menu != nil && r.menuOf.Index != 0 && choice >= 0 && choice < len(r.menu.Options) {
		r.set(flow.Select, r.menuOf).Text = flow.Literal(r.menu.Options[choice].Label)
	}
	r.menu = nil
}

// useWindow records what the person did around the page.
func (r *Recorder) useWindow(gesture wire.Gesture) {
	switch answer := gesture.Answer; {
	case answer != nil && !answer.Accept:
		r.add(flow.Dismiss, subject{})
	case answer != nil && answer.Text != "":
		r.add(flow.Accept, subject{}).typed = "the prompt"
	case answer != nil:
		r.add(flow.Accept, subject{})
	case gesture.History != "":
		r.add(flow.Action(gesture.History), subject{})
	case gesture.Address != "":
		r.add(flow.Navigate, subject{}).Text = flow.Literal(gesture.Address)
	case gesture.SwitchTab != 0:
		r.add(flow.SwitchTab, subject{}).Tab = gesture.SwitchTab
	case gesture.CloseTab != 0:
		r.add(flow.CloseTab, subject{}).Tab = gesture.CloseTab
	}
}
