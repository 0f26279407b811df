package browser

import (
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/theseus/theseus/internal/wire"
)

var (
	mouseActions = map[string]input.DispatchMouseEventType{
		wire.GestureDown: input.DispatchMouseEventTypeMousePressed,
		wire.GestureUp:   input.DispatchMouseEventTypeMouseReleased,
		wire.GestureMove: input.DispatchMouseEventTypeMouseMoved,
	}
	// mouseButtons are keyed as the DOM numbers them.
	mouseButtons = map[int]input.MouseButton{
		0: input.MouseButtonLeft, 1: input.MouseButtonMiddle, 2: input.MouseButtonRight,
	}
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

func wheelEventOf(mouse wire.Mouse) wheelTurn {
	return wheelTurn{Type: "mouseWheel", X: mouse.X, Y: mouse.Y, DeltaX: mouse.DeltaX, DeltaY: mouse.DeltaY}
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

func keyEventOf(key wire.Keystroke) input.DispatchKeyEventParams {
	event := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyUp, Key: key.Key, Code: key.Code,
		WindowsVirtualKeyCode: int64(key.KeyCode), Modifiers: int64(key.Modifiers),
	}
	if key.Action != wire.GestureDown {
		return event
	}
	event.Type, event.Text = input.DispatchKeyEventTypeKeyDown, key.Text
	if strings.EqualFold(key.Key, "Enter") {
		event.Text = "\r" // forms and text areas act on the character, not on the key
	}
	if event.Text == "" {
		event.Type = input.DispatchKeyEventTypeRawKeyDown
	}
	return event
}
