package browser

import (
	"context"
	"errors"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

var (
	mouseActions = map[string]input.DispatchMouseEventType{
		wire.GestureDown: input.DispatchMouseEventTypeMousePressed, wire.GestureUp: input.DispatchMouseEventTypeMouseReleased,
		wire.GestureMove: input.DispatchMouseEventTypeMouseMoved,
	}
	mouseButtons = map[int]input.MouseButton{0: input.MouseButtonLeft, 1: input.MouseButtonMiddle, 2: input.MouseButtonRight}
	// menuKeys are those that can open a select's list.
	menuKeys = []string{" ", "Enter", "ArrowDown", "ArrowUp", "F4"}
)

// A wheelTurn always has both distances. cdproto leaves out one that is zero, and Chromium then refuses the event.
type wheelTurn struct {
	Type   string  `json:"type"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	DeltaX float64 `json:"deltaX"`
	DeltaY float64 `json:"deltaY"`
}

var turnWheel = protocol.Command[wheelTurn, protocol.Empty]{Method: input.DispatchMouseEvent.Method}

// servePerson registers the methods that serve a person's gestures and logins.
func (b *Browser) servePerson() {
	serve(b, wire.Perform, b.perform)
	serve(b, wire.ControlAt, b.controlAt)
	wire.GiveLogin.Handle(b.link, b.giveLogin)
	wire.TakeLogin.Handle(b.link, b.takeLogin)
}

// perform passes on what a person did in the live view. Unlike act it waits for nothing: the person sees the result.
func (b *Browser) perform(ctx context.Context, gesture wire.Performance) (*wire.Menu, error) {
	a := &action{Browser: b}
	defer b.causes.endAfter(gestureEcho)
	switch {
	case gesture.Answer != nil && gesture.Unguarded:
		if d := b.dialogs.first(); d != nil {
			a.Call = gesture.Call
			a.announceInput(d.tab, d.openedBy)
			b.dialogs.answer(d, gesture.Answer.Accept, gesture.Answer.Text)
		}
		return nil, nil
	case gesture.Answer != nil:
		a.Action = wire.Action{Kind: wire.ActAnswer, Accept: gesture.Answer.Accept, Text: gesture.Answer.Text}
	case gesture.History != "":
		a.Action = wire.Action{Kind: wire.ActHistory, Text: gesture.History}
	case gesture.Address != "":
		a.Action = wire.Action{Kind: wire.ActNavigate, Text: gesture.Address}
	case gesture.SwitchTab != 0:
		a.Action = wire.Action{Kind: wire.ActSwitchTab, Index: gesture.SwitchTab}
	case gesture.CloseTab != 0:
		a.Action = wire.Action{Kind: wire.ActCloseTab, Index: gesture.CloseTab}
	default:
		a.Call = gesture.Call
		return a.touchPage(ctx, gesture)
	}
	a.Call = gesture.Call
	return nil, errors.Join(a.send(ctx), a.failure)
}

// touchPage sends input to the page, and returns the select's list that it opened, if any.
func (a *action) touchPage(ctx context.Context, gesture wire.Performance) (*wire.Menu, error) {
	b := a.Browser
	t := b.tabs.current()
	if err := a.admitGesture(ctx, t, gesture); err != nil {
		if !gesture.Acts() {
			return nil, nil
		}
		return nil, err
	}
	if gesture.Acts() {
		a.announceInput(t, b.pressOf(ctx, t, gesture.Gesture))
	}
	var err error
	switch {
	case gesture.Mouse != nil && gesture.Mouse.Action == wire.GestureWheel:
		mouse := gesture.Mouse
		cdp.Send(t.session, turnWheel, wheelTurn{"mouseWheel", mouse.X, mouse.Y, mouse.DeltaX, mouse.DeltaY})
	case gesture.Mouse != nil:
		err = t.sendMouse(ctx, mouseEventOf(*gesture.Mouse))
	case gesture.Key != nil:
		err = t.awaitDelivery(ctx, cdp.Send(t.session, input.DispatchKeyEvent, keyEvent(*gesture.Key)))
	case gesture.Choice != nil:
		var focused element
		if focused, _, err = b.reader.focused(ctx, t); err == nil {
			err = focused.call(ctx, new(bool), "chooseFromMenu", *gesture.Choice)
		}
	default:
		err = t.awaitDelivery(ctx, cdp.Send(t.session, input.InsertText, input.InsertTextParams{Text: gesture.Text}))
	}
	if errors.Is(context.Cause(ctx), errDialog) || errors.Is(err, errGone) {
		return nil, nil // that was the gesture's effect
	}
	if err != nil || !gesture.Acts() || gesture.Mouse == nil && (gesture.Key == nil || !slices.Contains(menuKeys, gesture.Key.Key)) {
		return nil, err
	}
	return b.openMenu(ctx, t), nil
}

// pressOf returns what a gesture is about to activate. A page that cannot say leaves that empty.
func (b *Browser) pressOf(ctx context.Context, t *tab, gesture wire.Gesture) (pressed press) {
	if gesture.Mouse == nil && gesture.Key == nil {
		return pressed
	}
	e, _, err := b.elementAt(ctx, t, gesture.Mouse)
	switch {
	case err != nil || e.world == nil:
	case gesture.Key != nil:
		stroke := keystroke{modifiers: int64(gesture.Key.Modifiers)}
		_ = e.call(ctx, &pressed, "pressOfKey", gesture.Key.Key, stroke.isChord())
	default:
		_ = e.call(ctx, &pressed, "pressOf")
	}
	return pressed
}

// admitGesture refuses input that would wait and land on a page the person has not seen,
// and in a guarded session what an agent could not do either.
func (a *action) admitGesture(ctx context.Context, t *tab, gesture wire.Performance) error {
	b := a.Browser
	if b.dialogs.first() != nil || t.get().pending != "" {
		return wire.Faultf(wire.FaultInput, "the page is loading, or waits for an answer; try again in a moment")
	}
	if t.get().crashed {
		return errCrashed
	}
	if err := b.tabs.checkInside(t); err != nil || gesture.Unguarded || !gesture.Acts() {
		return err
	}
	e, isControl, err := b.elementAt(ctx, t, gesture.Mouse)
	switch {
	case err != nil:
		return err
	case gesture.Key != nil:
		return keying{a}.permitKey(ctx, e, keystroke{kb.Key{Key: gesture.Key.Key}, int64(gesture.Key.Modifiers)})
	case gesture.Mouse != nil && isControl:
		return a.permitFound(ctx, e, "labels")
	}
	return nil
}

func mouseEventOf(mouse wire.Mouse) input.DispatchMouseEventParams {
	event := input.DispatchMouseEventParams{
		Type: mouseActions[mouse.Action], X: mouse.X, Y: mouse.Y, Button: input.MouseButtonNone,
		Buttons: int64(mouse.Buttons), Modifiers: int64(mouse.Modifiers),
	}
	if mouse.Action == wire.GestureDown || mouse.Action == wire.GestureUp {
		event.Button, event.ClickCount = mouseButtons[mouse.Button], int64(mouse.Clicks)
	} else if mouse.Buttons&1 != 0 {
		event.Button = input.MouseButtonLeft
	}
	return event
}

func keyEvent(key wire.Keystroke) input.DispatchKeyEventParams {
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyUp, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: int64(key.KeyCode), Modifiers: int64(key.Modifiers),
	}
	if key.Action != wire.GestureDown {
		return event
	}
	if event.Text = key.Text; strings.EqualFold(key.Key, "Enter") {
		event.Text = "\r" // forms and text areas act on the character, not on the key
	}
	if event.Type = input.DispatchKeyEventTypeKeyDown; event.Text == "" {
		event.Type = input.DispatchKeyEventTypeRawKeyDown
	}
	return event
}

// openMenu returns the list of the focused select if it is open. A page that is busy or leaving has none.
func (b *Browser) openMenu(ctx context.Context, t *tab) *wire.Menu {
	if t.get().pending != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*framePatience)
	defer cancel()
	var menu wire.Menu
	if focused, isControl, err := b.reader.focused(ctx, t); err != nil || !isControl || focused.call(ctx, &menu, "openMenu") != nil {
		return nil
	}
	return &menu
}

// elementAt follows the mouse down through frames to a control, or with a nil mouse the keyboard focus.
func (b *Browser) elementAt(ctx context.Context, t *tab, mouse *wire.Mouse) (e element, isControl bool, err error) {
	if mouse == nil {
		return b.reader.focused(ctx, t)
	}
	point := wire.Point{X: mouse.X, Y: mouse.Y}
	w, err := b.reader.worlds.top(ctx, t)
	for err == nil {
		var at spot
		switch err = w.call(ctx, &at, "at", point); {
		case errors.Is(err, errGone) && !w.isGone():
			return element{}, false, nil
		case err == nil && !at.Frame:
			return element{w, at.ID}, !at.None, nil
		case err == nil:
			if err = w.call(ctx, &point, "intoFrame", at.ID, point); err == nil {
				w, err = w.child(ctx, at.ID)
			}
		}
	}
	return element{}, false, err
}

func (b *Browser) controlAt(ctx context.Context, mouse *wire.Mouse) (int, error) {
	return inspect(ctx, b.reader, func(top *world) (int, error) {
		e, isControl, err := b.elementAt(ctx, top.tab, mouse)
		if err != nil || !isControl {
			return 0, err
		}
		return b.reader.controls.numberOf(e), nil
	})
}
