package recorder

import (
	"context"
	"math"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// dragDistance is how many pixels the mouse may slip during a click.
	dragDistance = 12

	middleButton, rightButton = 1, 2
)

// A press is a mouse button that is down.
type press struct {
	wire.Mouse
	// on is the control under the mouse, and text what is there when that is no control.
	on, text subject
	// page is the reading from just before.
	page *outline.Page
}

func (p *press) draggedTo(mouse wire.Mouse) bool {
	return math.Hypot(mouse.X-p.X, mouse.Y-p.Y) > dragDistance
}

// holdsKey is true for Control or Shift, which add to the selection of a list.
func (p *press) holdsKey() bool { return p.Modifiers&(wire.HeldControl|wire.HeldShift) != 0 }

func (r *Recorder) useMouse(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	switch mouse := gesture.Mouse; {
	case mouse.Action == wire.GestureDown:
		return r.pressMouse(ctx, gesture)
	case mouse.Action == wire.GestureUp && r.pressed != nil:
		return r.releaseMouse(ctx, gesture)
	case mouse.Action == wire.GestureWheel:
		return r.turnWheel(ctx, gesture)
	}
	return r.pass(ctx, gesture)
}

func (r *Recorder) pressMouse(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	on := r.find(ctx, gesture.Mouse)
	pressed := &press{Mouse: *gesture.Mouse, on: on, page: r.page}
	if on.Index == 0 {
		pressed.text = r.findText(ctx, *gesture.Mouse)
	}
	menu, err := r.pass(ctx, gesture)
	r.pressed = nil
	if err != nil {
		return nil, err
	}
	if menu == nil || menu.Suggests || menu.Picker != nil { // a select's list takes the release
		r.pressed = pressed
	}
	if on.canBeSet() && !on.isToggle() {
		r.fields.followField(on.Index)
	}
	return menu, nil
}

func (r *Recorder) releaseMouse(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	from := r.pressed
	r.pressed = nil
	// A field is read before the release too: its change event comes with that, and may load another page.
	onField := from.on.canBeSet() && !from.on.isToggle()
	to := from.on
	if from.on.Input == "number" {
		r.readNumber(ctx, from.on)
	} else if onField || from.draggedTo(*gesture.Mouse) {
		to = r.find(ctx, gesture.Mouse)
	}
	menu, err := r.pass(ctx, gesture)
	if err != nil {
		return nil, err
	}
	if onField {
		r.look(ctx)
	}
	changedField := onField && r.fields.values[from.on.Index] != from.on.holds() && r.steps.last().setsValue()
	switch {
	case from.on.Index == 0:
		err = r.recordPlainClick(ctx, *from, *gesture.Mouse)
	case from.on.Role == "option" && from.holdsKey():
		r.fields.followAll()
		r.look(ctx)
	case changedField, from.on.Input == "range", from.on.isList():
		// Its value is its step.
	case from.draggedTo(*gesture.Mouse) && to.Index != from.on.Index:
		r.recordDrag(from.on, to)
	default:
		r.recordClick(*from)
	}
	return menu, err
}

// readNumber reads one field alone. An arrow that stayed pressed while a large page is read would begin to repeat.
func (r *Recorder) readNumber(ctx context.Context, field subject) {
	if r.browser.Stalled(ctx) {
		return
	}
	values, err := r.browser.Chosen(ctx, field.Index)
	if err != nil || len(values) != 1 || values[0] == field.Value {
		return
	}
	field.Value = values[0]
	r.fields.values[field.Index] = field.Value
	r.recordText(field)
}

// turnWheel follows the field that has the keyboard, since the wheel steps a number there.
func (r *Recorder) turnWheel(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	if r.fields.worked == 0 && r.steps.last().focusesField() {
		r.fields.followField(r.steps.last().on.Index)
	}
	return r.pass(ctx, gesture)
}

func (r *Recorder) recordDrag(from, to subject) {
	if to.Index == 0 || from.takesText() {
		r.fields.followAll() // text may have been dropped into a field
		return
	}
	drag := r.add(flow.Drag, from)
	drag.To, drag.to = to.target, to
}

func (r *Recorder) recordClick(click press) {
	on, last := click.on, r.steps.last()
	switch {
	case click.Button == rightButton:
		r.add(flow.Click, on).Right = true
	case click.Clicks > 1 && last.Action == flow.Click && last.on.Index == on.Index:
		last.Double = true
	case r.leadsOutside(on):
	default:
		opensTab := click.Button == middleButton || click.Modifiers&wire.HeldControl != 0
		r.activate(on).NewTab = on.Href != "" && opensTab
	}
}

// leadsOutside is true for a link that the boundary stops. It does nothing, and a replay would refuse it.
func (r *Recorder) leadsOutside(link subject) bool {
	return strings.HasPrefix(link.Href, "http") && !r.browser.Inside(link.Href)
}

func (r *Recorder) activate(on subject) *step {
	switch {
	case on.Input == "checkbox" && on.has("checked"):
		return r.add(flow.Uncheck, on)
	case on.isToggle():
		return r.add(flow.Check, on)
	default:
		return r.add(flow.Click, on)
	}
}
