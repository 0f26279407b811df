package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// dragSteps gives libraries that follow the pointer a path to follow.
	dragSteps = 6
	// dragThreshold is past the distance at which browsers and libraries take a press for a drag.
	dragThreshold = 12
	// nativeDragPatience is for the browser's report that a draggable element was picked up.
	nativeDragPatience = 500 * time.Millisecond
)

func (b *Browser) followInput(handlers cdp.Handlers) {
	cdp.On(handlers, input.DragIntercepted, func(_ cdp.Session, e *input.EventDragIntercepted) {
		if b.action != nil {
			b.action.dragged = e.Data
		}
	})
	cdp.On(handlers, page.FileChooserOpened, func(session cdp.Session, e *page.EventFileChooserOpened) {
		if b.action != nil {
			b.action.chooser = &fileChooser{session, e.BackendNodeID, e.Mode == page.FileChooserOpenedModeSelectMultiple}
		}
	})
}

// drag serves both kinds of page: those that follow the mouse, and those that use the browser's drag and drop.
func (a *action) drag(ctx context.Context) error {
	b := a.browser
	from, err := a.target(ctx)
	if err != nil {
		return err
	}
	t := from.world.tab
	to, err := b.resolve(ctx, t, a.To)
	if err != nil {
		return err
	}
	var labels, pressed []label
	if from.Role != "draggable" { // anything else may act on the press alone
		err = from.call(ctx, &pressed, "labels")
	}
	if err := errors.Join(err, to.call(ctx, &labels, "dropLabels")); err != nil {
		return err
	}
	if err := a.permit(append(labels, pressed...)); err != nil {
		return err
	}
	if _, err := a.reach(ctx, to, aimRequest{}, a.permit); err != nil {
		return err
	}
	start, err := a.reach(ctx, from, aimRequest{}, anyLabels)
	if err != nil {
		return err
	}
	cdp.Send(t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer cdp.Send(t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	if err := a.arm(0, aimRequest{}).ready(ctx); err != nil {
		return err
	}
	if err := a.pickUp(ctx, from, start); err != nil {
		return err
	}
	// What is being dragged may itself cover the target, so a cover is no longer a fault.
	seen, err := to.look(ctx, aimRequest{})
	if err == nil {
		err = a.permit(seen.Labels)
	}
	if err == nil && seen.Point == nil {
		err = to.fault("moved out of sight once the drag began")
	}
	if err != nil {
		return errors.Join(err, a.dropAt(ctx, t, start, input.DispatchDragEventTypeDragCancel))
	}
	return a.dropAt(ctx, t, *seen.Point, input.DispatchDragEventTypeDrop)
}

func heldAt(kind input.DispatchMouseEventType, at wire.Point) input.DispatchMouseEventParams {
	event := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, Buttons: 1}
	if kind != input.DispatchMouseEventTypeMouseMoved {
		event.ClickCount = 1
	}
	return event
}

func (a *action) pickUp(ctx context.Context, from *control, start wire.Point) error {
	b, t := a.browser, from.world.tab
	if err := b.sendMouse(ctx, t, heldAt(input.DispatchMouseEventTypeMousePressed, start)); err != nil {
		return err
	}
	for _, distance := range []float64{dragThreshold / 2, dragThreshold} {
		if err := b.sendMouse(ctx, t, heldAt(input.DispatchMouseEventTypeMouseMoved, wire.Point{X: start.X + distance, Y: start.Y})); err != nil {
			return err
		}
	}
	if from.Role != "draggable" && from.Role != "link" {
		return nil
	}
	_, err := b.waitFor(ctx, nativeDragPatience, func() bool { return a.dragged != nil })
	return err
}

func (a *action) dropAt(ctx context.Context, t *tab, end wire.Point, ending input.DispatchDragEventType) error {
	b := a.browser
	start := b.pointer
	for step := 1.0; step <= dragSteps+1; step++ { // the last step is made twice, to rest on the target
		if data := locked(b, func() *input.DragData { return a.dragged }); data != nil {
			return dropData(ctx, t, data, end, ending)
		}
		part := min(step/dragSteps, 1)
		at := wire.Point{X: start.X + (end.X-start.X)*part, Y: start.Y + (end.Y-start.Y)*part}
		if err := b.sendMouse(ctx, t, heldAt(input.DispatchMouseEventTypeMouseMoved, at)); err != nil {
			return err
		}
	}
	release := heldAt(input.DispatchMouseEventTypeMouseReleased, end)
	release.Buttons = 0
	return b.sendMouse(ctx, t, release)
}

func dropData(ctx context.Context, t *tab, data *input.DragData, at wire.Point, ending input.DispatchDragEventType) error {
	for _, kind := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, ending} {
		if _, err := ask(ctx, t, t.session, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data}); err != nil {
			return err
		}
	}
	return nil
}
