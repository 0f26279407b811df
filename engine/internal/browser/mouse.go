package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// sendMouse sends events together, so that a dialog cannot come between a press and its release.
func (b *Browser) sendMouse(ctx context.Context, t *tab, events ...input.DispatchMouseEventParams) error {
	ctx, cancel := b.patient(ctx, t)
	defer cancel()
	var last func(context.Context) error
	for _, event := range events {
		b.pointer = wire.Point{X: event.X, Y: event.Y}
		last = delivery(cdp.Send(t.session, input.DispatchMouseEvent, event))
	}
	return last(ctx)
}

// delivery waits for the page to have taken an input. One that closes its tab has been taken.
func delivery[R any](reply cdp.Reply[R]) func(context.Context) error {
	return func(ctx context.Context) error {
		if _, err := reply.Wait(ctx); !errors.Is(goneIfRefused(err), errGone) {
			return err
		}
		return context.Cause(ctx)
	}
}

func (b *Browser) movePointer(ctx context.Context, t *tab, to wire.Point) error {
	return b.sendMouse(ctx, t, input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: to.X, Y: to.Y})
}

func (a *action) click(ctx context.Context) error {
	c, err := a.target(ctx)
	if err != nil {
		return err
	}
	if a.NewTab && isWebAddress(c.Href) {
		var labels []label
		if err := errors.Join(c.call(ctx, &labels, "labels"), a.permit(labels)); err != nil {
			return err
		}
		return a.openInNewTab(ctx, c.Href, a.urlBefore)
	}
	switch c.Input {
	case "":
		a.effectPatience = effectPatience
	case "select":
		if c.OptionCount > 0 {
			a.remark("Its options cannot be clicked: choose one with fill.")
		}
	case "checkbox":
		a.verify = c.toggles(ctx)
	}
	return a.clickOn(ctx, c)
}

// toggles returns a check that the checkbox has changed from what it is now.
func (c *control) toggles(ctx context.Context) func(context.Context) error {
	var before string
	if c.call(ctx, &before, "held") != nil {
		return nil
	}
	return func(ctx context.Context) error {
		var after string
		if err := c.call(ctx, &after, "held"); err != nil || after != before {
			return err
		}
		return c.fault("was clicked but did not change; the page may not allow it")
	}
}

// clickOn presses and releases the mouse on a control, as the action's fields ask.
func (a *action) clickOn(ctx context.Context, c *control) error {
	request := aimRequest{Offset: a.Offset}
	var judged []label
	permit := func(labels []label) error {
		judged = labels
		return a.permit(labels)
	}
	// Most controls are in plain sight. With no frame that a press could stray into, the watch
	// alone keeps it on its control, so the pointer need not rest there for a frame first.
	if c.world.parent == nil && len(c.world.children) == 0 {
		if seen, err := c.look(ctx, request); err == nil && seen.Problem == "" && seen.Point != nil {
			if err := permit(seen.Labels); err != nil {
				return err
			}
			if missed, err := a.pressAt(ctx, c, *seen.Point, judged); missed == "" {
				return err
			}
		}
	}
	at, err := a.reach(ctx, c, request, permit)
	if err != nil {
		return err
	}
	missed, err := a.pressAt(ctx, c, at, judged)
	if missed != "" {
		return c.fault("was not clicked: %s came under the pointer at that moment; try again", missed)
	}
	return err
}

// pressAt clicks at a point under a watch. If the watch swallowed the press, missed says what was there.
func (a *action) pressAt(ctx context.Context, c *control, at wire.Point, judged []label) (missed string, err error) {
	event := input.DispatchMouseEventParams{X: at.X, Y: at.Y, Button: input.MouseButtonLeft}
	held := int64(1)
	if a.Right {
		event.Button, held, a.verify = input.MouseButtonRight, 2, nil
	}
	if a.NewTab {
		event.Modifiers = modifierControl
	}
	clicks := 1
	if a.Double {
		clicks, a.verify = 2, nil
	}
	events := []input.DispatchMouseEventParams{{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y}}
	for event.ClickCount = 1; event.ClickCount <= int64(clicks); event.ClickCount++ {
		press, release := event, event
		press.Type, press.Buttons, release.Type = input.DispatchMouseEventTypeMousePressed, held, input.DispatchMouseEventTypeMouseReleased
		events = append(events, press, release)
	}
	watch := a.arm(c.id, aimRequest{Offset: a.Offset, Judged: judged})
	if err := watch.ready(ctx); err != nil {
		return "", err
	}
	err = a.browser.sendMouse(ctx, c.world.tab, events...)
	return watch.end(ctx), err
}

func (a *action) hover(ctx context.Context) error {
	c, err := a.target(ctx)
	if err != nil {
		return err
	}
	if err := c.world.call(ctx, &a.changesBefore, "changes"); err != nil {
		return err
	}
	a.announceInput()
	a.effectPatience = effectPatience
	_, err = a.reach(ctx, c, aimRequest{AnyState: true}, anyLabels)
	return err
}
