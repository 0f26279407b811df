package browser

import (
	"context"
	"errors"

	"github.com/theseus/theseus/internal/wire"
)

// A personsView tells what is under a person's mouse and keyboard.
type personsView struct{ *Browser }

// stalled takes no turn, so that it answers while a call waits.
func (p personsView) stalled(context.Context, wire.None) (bool, error) {
	t := p.tabs.current()
	return t == nil || t.get().isLeaving() || p.dialogs.first() != nil, nil
}

func (p personsView) controlAt(ctx context.Context, mouse *wire.Mouse) (int, error) {
	return inspect(ctx, p.reader, func(top *world) (int, error) {
		e, isControl, err := p.elementAt(ctx, top.tab, mouse)
		if err != nil || !isControl {
			return 0, err
		}
		return p.reader.controls.numberOf(e), nil
	})
}

func (p personsView) textAt(ctx context.Context, mouse wire.Mouse) (wire.PlainText, error) {
	return inspect(ctx, p.reader, func(top *world) (found wire.PlainText, err error) {
		e, _, _, err := p.descend(ctx, top.tab, "anythingAt", wire.Point{X: mouse.X, Y: mouse.Y})
		if err != nil || e.world == nil {
			return found, err
		}
		err = e.call(ctx, &found.Text, "shortText")
		if found.Text != "" {
			found.Index = p.reader.controls.numberOf(e)
		}
		return found, err
	})
}

func (p personsView) chosen(ctx context.Context, index int) ([]string, error) {
	return inspect(ctx, p.reader, func(top *world) (labels []string, err error) {
		list, err := p.reader.resolve(ctx, top.tab, index)
		if err != nil {
			return nil, err
		}
		err = list.call(ctx, &labels, "chosenLabels")
		return labels, err
	})
}

// elementAt follows the mouse down through frames to a control, or with a nil mouse the keyboard focus.
func (p personsView) elementAt(ctx context.Context, t *tab, mouse *wire.Mouse) (e element, isControl bool, err error) {
	if mouse == nil {
		return p.reader.focused(ctx, t)
	}
	e, at, _, err := p.descend(ctx, t, "at", wire.Point{X: mouse.X, Y: mouse.Y})
	return e, e.world != nil && !at.None, err
}

// descend asks each document for a spot by the named function, until that is no frame. It returns the
// element there, or none, and where a point of the window lies in that element's document.
func (p personsView) descend(
	ctx context.Context, t *tab, function string, point wire.Point,
) (element, spot, wire.Point, error) {
	w, err := p.reader.worlds.top(ctx, t)
	for err == nil {
		var at spot
		err = w.call(ctx, &at, function, point)
		switch {
		case errors.Is(err, errGone) && !w.isGone():
			return element{}, at, point, nil
		case err != nil:
			return element{}, at, point, err
		case !at.Frame:
			return element{w, at.ID}, at, point, nil
		}
		err = w.call(ctx, &point, "intoFrame", at.ID, point)
		if err == nil {
			w, err = w.child(ctx, at.ID)
		}
	}
	return element{}, spot{}, point, err
}

// menuAfter returns the list, suggestions or picker that a gesture has opened. A page that is busy or leaving has none.
func (p personsView) menuAfter(ctx context.Context, t *tab, made wire.Gesture) *wire.Menu {
	moment := menuMoment(made)
	if moment == "" || t.get().pending != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*framePatience)
	defer cancel()
	focused, at, corner, err := p.descend(ctx, t, "focus", wire.Point{})
	var menu wire.Menu
	if err != nil || focused.world == nil || at.None || focused.call(ctx, &menu, "openMenu", moment) != nil {
		return nil
	}
	menu.Box.X -= corner.X
	menu.Box.Y -= corner.Y
	return &menu
}

// menuMoment names a gesture as menu.js knows it, or is "" for one that opens nothing.
func menuMoment(made wire.Gesture) string {
	switch mouse, key := made.Mouse, made.Key; {
	case mouse != nil && mouse.Action == wire.GestureDown:
		return "press"
	case mouse != nil && mouse.Action == wire.GestureUp:
		return "release"
	case made.Text != "" || made.Paste != "":
		return "edit"
	case key == nil || key.Action != wire.GestureDown:
		return ""
	case key.Text != "" || key.Key == "Backspace" || key.Key == "Delete" || key.Key == "ArrowDown":
		return "edit"
	default:
		return "key"
	}
}
