package browser

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"github.com/theseus/theseus/internal/wire"
)

// scrolling is an action that scrolls the page, or the area around a control.
type scrolling struct{ *action }

// around returns the control that the action names, or else the element 0 of the page.
func (a scrolling) around(ctx context.Context) (element, error) {
	if a.Index != 0 {
		c, err := a.target(ctx)
		if err != nil {
			return element{}, err
		}
		return c.element, nil
	}
	t, err := a.reader.usableTab(ctx)
	if err != nil {
		return element{}, err
	}
	top, err := a.reader.worlds.top(ctx, t)
	return element{world: top}, err
}

func (a scrolling) scroll(ctx context.Context) error {
	around, err := a.around(ctx)
	if err != nil {
		return err
	}
	if err := a.watch(ctx, around, watchRequest{}); err != nil {
		return err
	}
	var scrolled struct {
		Moved   bool `json:"moved"`
		Percent int  `json:"percent"`
		Fixed   bool `json:"fixed"`
	}
	if err := around.call(ctx, &scrolled, "scroll", a.Text); err != nil {
		return err
	}
	if scrolled.Fixed {
		return a.turnWheel(ctx, around.world.tab)
	}
	if scrolled.Percent >= 100 {
		a.effectPatience = effectPatience // the end of a list is where more is loaded
	}
	if scrolled.Moved {
		a.note("", "Now at %d%% of the way", scrolled.Percent)
	} else {
		a.note("", "It did not move: it is already at the end, %d%% of the way", scrolled.Percent)
	}
	return nil
}

// turnWheel is for a page with nothing to scroll, which may move its content by script.
func (a scrolling) turnWheel(ctx context.Context, t *tab) error {
	window := a.tabs.emulator.appearance.get().device
	at := wire.Point{X: float64(window.Width) / 2, Y: float64(window.Height) / 2}
	if a.Index != 0 {
		c, err := a.target(ctx)
		if err == nil {
			at, err = a.reach(ctx, c, aimRequest{AnyState: true}, anyLabels)
		}
		if err != nil {
			return err
		}
	}
	wheel := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y}
	// Chromium wants both distances, and a zero would be left out of the message.
	const negligible = 1e-9
	wheel.DeltaX, wheel.DeltaY = negligible, negligible
	switch distance := float64(window.Height) / 2; a.Text {
	case "left":
		wheel.DeltaX = -distance
	case "right":
		wheel.DeltaX = distance
	case "up", "top":
		wheel.DeltaY = -distance
	default:
		wheel.DeltaY = distance
	}
	a.effectPatience = effectPatience
	a.note("", "Nothing there has a scroll bar, so the mouse wheel was turned")
	return t.sendMouse(ctx, wheel)
}
