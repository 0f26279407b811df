package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

// An element is one in a document, by the id its world gave it.
type element struct {
	world *world
	id    int
}

func (e element) call(ctx context.Context, result any, name string, args ...any) error {
	return e.world.call(ctx, result, name, append([]any{e.id}, args...)...)
}

// controlTable hands out the session's control numbers, and never the same one twice.
type controlTable struct {
	last     int
	elements map[int]element
	// forms numbers the forms of all frames, for outline.Control.Form.
	forms map[element]int
	// document is the one that was current when the table was last pruned.
	document int
}

func (c *controlTable) numberOf(e element) int {
	number := e.world.numbers[e.id]
	if number == 0 {
		if c.elements == nil {
			c.elements = map[int]element{}
		}
		c.last++
		number = c.last
		e.world.numbers[e.id], c.elements[number] = number, e
	}
	return number
}

// adopt turns a world's description of a control into the session's.
func (c *controlTable) adopt(w *world, control *outline.Control) {
	control.Index, control.Frame = c.numberOf(element{w, control.Index}), w.path
	if control.Form == 0 {
		return
	}
	form := element{w, control.Form}
	if c.forms == nil {
		c.forms = map[element]int{}
	}
	if c.forms[form] == 0 {
		c.forms[form] = control.Index // as unique as any number, and as lasting
	}
	control.Form = c.forms[form]
}

// prune forgets the controls of documents that are gone, once for each new document.
func (c *controlTable) prune(document int) {
	if c.document != document {
		c.document = document
		maps.DeleteFunc(c.elements, func(_ int, e element) bool { return e.world.isGone() })
		maps.DeleteFunc(c.forms, func(e element, _ int) bool { return e.world.isGone() })
	}
}

// A control is an element that the agent named, with what it is called just now.
type control struct {
	element
	outline.Control
}

func (c *control) String() string {
	return fmt.Sprintf("[%d] %s '%s'", c.Index, c.Role, c.Name)
}

func (c *control) fault(format string, args ...any) *wire.Fault {
	return wire.Faultf(wire.FaultTarget, "%s %s", c, fmt.Sprintf(format, args...))
}

// resolve returns the control with this number, if it is still on the tab's page.
func (r *pageReader) resolve(ctx context.Context, t *tab, number int) (*control, error) {
	if number < 1 || number > r.controls.last {
		return nil, wire.Faultf(wire.FaultTarget, "there is no control [%d]", number).With(wire.RemedyRead)
	}
	e, known := r.controls.elements[number]
	if known && !e.world.isGone() && e.world.tab != t {
		const message = "[%d] is in tab %d, which is not current"
		return nil, wire.Faultf(wire.FaultTarget, message, number, e.world.tab.number).With(wire.RemedySwitchTab)
	}
	if !known || e.world.isGone() {
		return nil, staleFault(number)
	}
	c, err := r.describe(ctx, e)
	if errors.Is(err, errGone) {
		return nil, staleFault(number)
	}
	return c, err
}

func (r *pageReader) describe(ctx context.Context, e element) (*control, error) {
	c := &control{element: e}
	if err := e.call(ctx, &c.Control, "describe"); err != nil {
		return nil, err
	}
	r.controls.adopt(e.world, &c.Control)
	return c, nil
}

func staleFault(number int) error {
	return wire.Faultf(wire.FaultStale, "[%d] is stale: it is no longer on the page", number).With(wire.RemedyRead)
}

// A spot is what api.js says of the element that has the focus, or is at a point.
type spot struct {
	ID    int  `json:"id"`
	Frame bool `json:"frame"`
	None  bool `json:"none"`
}

// focused follows the keyboard focus down through frames. With nothing focused it gives the body, and false.
func (r *pageReader) focused(ctx context.Context, t *tab) (e element, isControl bool, err error) {
	w, err := r.worlds.top(ctx, t)
	for err == nil {
		var at spot
		if err := w.call(ctx, &at, "focus"); err != nil {
			return element{}, false, err
		}
		if !at.Frame {
			return element{w, at.ID}, !at.None, nil
		}
		w, err = w.child(ctx, at.ID)
	}
	return element{}, false, err
}
