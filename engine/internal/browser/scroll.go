package browser

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"github.com/theseus/theseus/internal/wire"
)

func (a *action) scroll(ctx context.Context) error {
	b := a.browser
	t, err := b.usableTab(ctx)
	if err != nil {
		return err
	}
	around := element{}
	if a.Index == 0 {
		around.world, err = b.topWorld(ctx, t)
	} else if c, targetErr := a.target(ctx); targetErr == nil {
		around = c.element
	} else {
		err = targetErr
	}
	if err != nil {
		return err
	}
	a.world = around.world
	if err := a.world.call(ctx, &a.changesBefore, "changes"); err != nil {
		return err
	}
	a.announceInput()
	var scrolled struct {
		Moved   bool `json:"moved"`
		Percent int  `json:"percent"`
		Fixed   bool `json:"fixed"`
	}
	if err := around.call(ctx, &scrolled, "scroll", a.Text); err != nil {
		return err
	}
	if scrolled.Fixed {
		return a.turnWheel(ctx, t)
	}
	if scrolled.Percent >= 100 {
		a.effectPatience = effectPatience // the end of a list is where more is loaded
	}
	if scrolled.Moved {
		a.remark("Now at %d%% of the way.", scrolled.Percent)
	} else {
		a.remark("It did not move: it is already at the end, %d%% of the way.", scrolled.Percent)
	}
	return nil
}

// turnWheel is for a page with nothing to scroll, which may move its content by script.
func (a *action) turnWheel(ctx context.Context, t *tab) error {
	b := a.browser
	setup := locked(b, func() wire.Setup { return b.setup })
	at := wire.Point{X: float64(setup.Width) / 2, Y: float64(setup.Height) / 2}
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
	switch distance := float64(setup.Height) / 2; a.Text {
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
	a.remark("Nothing there has a scroll bar, so the mouse wheel was turned.")
	return b.sendMouse(ctx, t, wheel)
}
