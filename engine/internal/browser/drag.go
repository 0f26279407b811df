package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// dragSteps gives libraries that follow the pointer a path to follow.
	dragSteps = 8
	// dragThreshold is past the distance at which browsers and libraries take a press for a drag.
	dragThreshold = 12
	// holdPatience is for a list that lifts an item only after it has been held still.
	holdPatience = 700 * time.Millisecond
	// nativeDragPatience is for the browser's report that a draggable element was picked up.
	nativeDragPatience = 500 * time.Millisecond
	// dropRest is how long the pointer rests before it lets go, since lists look for their target on a timer.
	dropRest = 120 * time.Millisecond
)

// dragging serves both kinds of page: those that follow the mouse, and those that use the browser's drag and drop.
type dragging struct {
	*action
	tab      *tab
	from, to *control
	// entered is true once a native drag has been told to the page.
	entered bool
}

func startDragging(ctx context.Context, a *action) error {
	from, err := a.target(ctx)
	if err != nil {
		return err
	}
	to, err := a.reader.resolve(ctx, from.world.tab, a.To)
	if err != nil {
		return err
	}
	return (&dragging{action: a, tab: from.world.tab, from: from, to: to}).drag(ctx)
}

func (d *dragging) drag(ctx context.Context) error {
	start, end, err := d.plan(ctx)
	if err != nil {
		return err
	}
	cdp.Send(d.tab.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer cdp.Send(d.tab.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	if err := d.watch(ctx, d.from.element, watchRequest{Presses: true}); err != nil {
		return err
	}
	if err := d.pickUp(ctx, start, end); err != nil {
		return err
	}
	// Picking up may have moved the target. Within one control the end stays, as that may follow the pointer.
	if d.to.Index != d.from.Index {
		end, err = d.dropPoint(ctx)
	}
	if err != nil {
		return errors.Join(err, d.carryTo(ctx, start), d.release(ctx, input.DispatchDragEventTypeDragCancel))
	}
	d.effectPatience = effectPatience
	return errors.Join(d.carryTo(ctx, end), d.release(ctx, input.DispatchDragEventTypeDrop))
}

// plan judges both ends of the drag, finds them, and leaves the pointer at the start.
func (d *dragging) plan(ctx context.Context) (start, end wire.Point, err error) {
	// Anything that is not simply lifted may act on the press alone.
	isLifted := d.from.Role == "draggable" && d.Offset == nil
	permitPress := d.permit
	if isLifted {
		permitPress = anyLabels
	}
	var pressed, dropped []label
	if err := errors.Join(d.from.call(ctx, &pressed, "labels"), d.to.call(ctx, &dropped, "dropLabels")); err != nil {
		return start, end, err
	}
	if isLifted {
		pressed = nil
	}
	if err := d.permit(append(dropped, pressed...)); err != nil {
		return start, end, err
	}
	if d.to.Index != d.from.Index {
		end, err = d.reach(ctx, d.to, aimRequest{}, d.permit)
		if err != nil {
			return start, end, err
		}
	}
	start, err = d.reach(ctx, d.from, aimRequest{Offset: d.Offset}, permitPress)
	if err == nil && d.to.Index == d.from.Index {
		end, err = d.dropPoint(ctx)
	}
	return start, end, err
}

// dropPoint finds where the drag ends, and judges what is there.
// What is being dragged may itself cover the target, so a cover is no fault.
func (d *dragging) dropPoint(ctx context.Context) (wire.Point, error) {
	seen, err := d.to.look(ctx, aimRequest{Offset: d.ToOffset, Dropping: true})
	if err != nil {
		return wire.Point{}, err
	}
	if err := d.permit(seen.Labels); err != nil {
		return wire.Point{}, err
	}
	if seen.Point != nil {
		return *seen.Point, nil
	}
	if d.ToOffset != nil {
		return wire.Point{}, d.to.fault("has that end of the drag outside its own frame, or in another")
	}
	return wire.Point{}, d.to.fault("moved out of sight once the drag began")
}

func heldAt(kind input.DispatchMouseEventType, at wire.Point) mouseEvent {
	event := mouseEvent{Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, Buttons: 1}
	if kind != input.DispatchMouseEventTypeMouseMoved {
		event.ClickCount = 1
	}
	return event
}

// between returns the point that lies the given part of the way from p to q.
func between(p, q wire.Point, part float64) wire.Point {
	return wire.Point{X: p.X + (q.X-p.X)*part, Y: p.Y + (q.Y-p.Y)*part}
}

// pickUp presses, holds, and sets off towards the end, so that a stroke on a canvas is a straight line.
func (d *dragging) pickUp(ctx context.Context, start, end wire.Point) error {
	if err := d.tab.sendMouse(ctx, heldAt(input.DispatchMouseEventTypeMousePressed, start)); err != nil {
		return err
	}
	if err := d.hold(ctx); err != nil {
		return err
	}
	if d.to.Index != d.from.Index && distance(start, end) < dragThreshold { // scrolling put both in one place
		end = wire.Point{X: start.X + dragThreshold, Y: start.Y}
	}
	for _, length := range []float64{dragThreshold / 2, dragThreshold} {
		at := between(start, end, min(1, length/max(distance(start, end), 1)))
		if err := d.tab.sendMouse(ctx, heldAt(input.DispatchMouseEventTypeMouseMoved, at)); err != nil {
			return err
		}
	}
	var native bool
	if d.from.call(ctx, &native, "dragsNatively") != nil || !native {
		return nil
	}
	_, err := d.waits.until(ctx, nativeDragPatience, func() bool { return d.effects.get().dragged != nil })
	return err
}

// hold keeps the pointer still until the page lifts what it is on. Strokes, sliders and native drags start at once.
func (d *dragging) hold(ctx context.Context) error {
	var native bool
	if err := d.from.call(ctx, &native, "dragsNatively"); err != nil && !errors.Is(err, errGone) {
		return err
	}
	if native || d.from.Role == "canvas" || d.from.Role == "slider" || d.from.Role == "text" && d.Offset != nil {
		return nil
	}
	// What the press itself changes, such as a pressed look, is no lift.
	if _, err := (settling{d.action}).nextFrame(ctx, d.tab); err != nil {
		return err
	}
	_, err := d.from.world.awaitChange(ctx, holdPatience, func() bool { return false })
	return err
}

// carryTo moves in steps, and rests at the end.
func (d *dragging) carryTo(ctx context.Context, end wire.Point) error {
	start := d.tab.pointer
	for step := 1.0; step <= dragSteps; step++ {
		if err := d.moveTo(ctx, between(start, end, step/dragSteps)); err != nil {
			return err
		}
	}
	if err := pause(ctx, dropRest); err != nil {
		return err
	}
	return d.moveTo(ctx, end)
}

func (d *dragging) moveTo(ctx context.Context, at wire.Point) error {
	if d.effects.get().dragged == nil {
		return d.tab.sendMouse(ctx, heldAt(input.DispatchMouseEventTypeMouseMoved, at))
	}
	d.tab.pointer = at
	return d.sendDragEvent(ctx, input.DispatchDragEventTypeDragOver)
}

func (d *dragging) release(ctx context.Context, ending input.DispatchDragEventType) error {
	if d.effects.get().dragged != nil {
		return errors.Join(d.sendDragEvent(ctx, input.DispatchDragEventTypeDragOver), d.sendDragEvent(ctx, ending))
	}
	up := heldAt(input.DispatchMouseEventTypeMouseReleased, d.tab.pointer)
	up.Buttons = 0
	return d.tab.sendMouse(ctx, up)
}

func (d *dragging) sendDragEvent(ctx context.Context, kind input.DispatchDragEventType) error {
	at := d.tab.pointer
	event := input.DispatchDragEventParams{X: at.X, Y: at.Y, Data: d.effects.get().dragged}
	if !d.entered {
		d.entered, event.Type = true, input.DispatchDragEventTypeDragEnter
		if err := d.tab.awaitDelivery(ctx, cdp.Send(d.tab.session, input.DispatchDragEvent, event)); err != nil {
			return err
		}
	}
	event.Type = kind
	return d.tab.awaitDelivery(ctx, cdp.Send(d.tab.session, input.DispatchDragEvent, event))
}
