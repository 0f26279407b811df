package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

type mouseEvent = input.DispatchMouseEventParams

// sendMouse sends events together, so that a dialog cannot come between a press and its release.
func (t *tab) sendMouse(ctx context.Context, events ...mouseEvent) error {
	var last cdp.Reply[protocol.Empty]
	for _, event := range events {
		t.pointer = wire.Point{X: event.X, Y: event.Y}
		last = cdp.Send(t.session, input.DispatchMouseEvent, event)
	}
	return t.awaitDelivery(ctx, last)
}

// awaitDelivery waits for the page to have taken an input. One that closes its tab has been taken.
func (t *tab) awaitDelivery(ctx context.Context, sent cdp.Reply[protocol.Empty]) error {
	ctx, cancel := t.withHangLimit(ctx)
	defer cancel()
	if _, err := sent.Wait(ctx); !errors.Is(goneIfRefused(err), errGone) {
		return err
	}
	return context.Cause(ctx)
}

func pointerAt(at wire.Point) mouseEvent {
	return mouseEvent{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y}
}

func (t *tab) movePointer(ctx context.Context, to wire.Point) error {
	return t.sendMouse(ctx, pointerAt(to))
}

// clicking is an action that points at a control.
type clicking struct{ *action }

func (a clicking) click(ctx context.Context) error {
	c, err := a.target(ctx)
	if err != nil {
		return err
	}
	if a.NewTab && isWebAddress(c.Href) {
		var link press
		if err := errors.Join(a.permitFound(ctx, c.element, "labels"), c.call(ctx, &link, "pressOf")); err != nil {
			return err
		}
		return navigating(a).openInNewTab(ctx, link, a.urlBefore)
	}
	switch {
	case c.Input == "":
		a.effectPatience, a.listingPatience = effectPatience, effectPatience
	case c.Input == "select" && c.OptionCount > 0:
		a.note(wire.RemedyFill, "Its options cannot be clicked")
	case a.Right || a.Double:
	case c.Input == "checkbox", c.Input == "radio" && !slices.Contains(c.States, "checked"):
		a.verify = c.toggles(ctx)
	}
	return a.clickOn(ctx, c)
}

// toggles returns a check that the checkbox or radio has changed from what it is now.
func (c *control) toggles(ctx context.Context) func(context.Context) error {
	before, err := c.held(ctx)
	if err != nil {
		return nil
	}
	return func(ctx context.Context) error {
		if after, err := c.held(ctx); err != nil || after != before {
			return err
		}
		return c.fault("was clicked but did not change; the page may not allow it")
	}
}

// clickOn presses and releases the mouse on a control, as the action's fields ask.
func (a clicking) clickOn(ctx context.Context, c *control) error {
	click := &judgedClick{Aim: aimRequest{Offset: a.Offset}}
	permit := func(labels []label) error {
		click.Labels = labels
		return a.permit(labels)
	}
	// Most controls are in plain sight. With no frame that a press could stray into, the watch
	// alone keeps it on its control, so the pointer need not rest there for a frame first.
	if c.world.parent == nil && len(c.world.children) == 0 {
		if seen, err := c.look(ctx, click.Aim); err == nil && seen.Problem == aimClear && seen.Point != nil {
			if err := permit(seen.Labels); err != nil {
				return err
			}
			if missed, err := a.pressAt(ctx, c, *seen.Point, click); missed == "" {
				return err
			}
		}
	}
	// A page may fetch a link as soon as the pointer rests on it.
	if c.Href != "" && a.permitFound(ctx, c.element, "labels") == nil {
		if err := a.watch(ctx, c.element, watchRequest{Presses: true}); err != nil {
			return err
		}
	}
	at, err := a.reach(ctx, c, click.Aim, permit)
	if err != nil {
		return err
	}
	missed, err := a.pressAt(ctx, c, at, click)
	if missed != "" {
		return c.fault("was not clicked: %s came under the pointer at that moment; try again", missed)
	}
	return err
}

// pressAt clicks at a point under a watch. If the watch swallowed the press, missed says what was there.
func (a clicking) pressAt(ctx context.Context, c *control, at wire.Point, click *judgedClick) (string, error) {
	if err := a.watch(ctx, c.element, watchRequest{Click: click}); err != nil {
		return "", err
	}
	err := c.world.tab.sendMouse(ctx, a.clickEvents(at)...)
	report := a.endWatch(ctx)
	if report.Slipped {
		a.verify = func(context.Context) error {
			if a.world.changesSeen != a.changesBefore || settling(a).hasActedBeyondDocument(c.world.tab) {
				return nil // the press alone did its work
			}
			return c.fault("was not clicked: it moved from under the pointer between press and release; try again")
		}
	}
	return report.Missed, err
}

func (a clicking) clickEvents(at wire.Point) []mouseEvent {
	down := mouseEvent{Type: input.DispatchMouseEventTypeMousePressed, X: at.X, Y: at.Y, ClickCount: 1}
	down.Button, down.Buttons = input.MouseButtonLeft, 1
	if a.Right {
		down.Button, down.Buttons = input.MouseButtonRight, 2
	}
	if a.NewTab {
		down.Modifiers = modifierControl
	}
	up := down
	up.Type, up.Buttons = input.DispatchMouseEventTypeMouseReleased, 0
	events := []mouseEvent{pointerAt(at), down, up}
	if a.Double {
		down.ClickCount, up.ClickCount = 2, 2
		events = append(events, down, up)
	}
	return events
}

func (a clicking) hover(ctx context.Context) error {
	c, err := a.target(ctx)
	if err != nil {
		return err
	}
	// What the page has done by itself since it was last read must not pass for the hover's effect.
	if page, err := a.reader.read(ctx, wire.Reading{}); err == nil {
		a.listingBefore = &page
	}
	// A link counts as pressed, since a page may fetch it ahead of the click.
	if err := a.watch(ctx, c.element, watchRequest{Hover: true, Presses: c.Href != ""}); err != nil {
		return err
	}
	_, err = a.reach(ctx, c, aimRequest{AnyState: true}, anyLabels)
	a.listingPatience = time.Since(a.inputSent) + tooltipPatience
	return err
}
