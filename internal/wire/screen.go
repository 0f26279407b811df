package wire

import "github.com/theseus/theseus/internal/page/outline"

// A Screen is news for a person watching the browser. Exactly one field is set.
type Screen struct {
	Frame  *ScreenFrame `json:"frame,omitempty"`
	Window *Window      `json:"window,omitempty"`
}

// MaxScreenBytes caps one line of [WatchScreen].
const MaxScreenBytes = 16 << 20

// A ScreenFrame is the current tab as painted. Its size is in CSS pixels, as a [Mouse] position is.
type ScreenFrame struct {
	JPEG   []byte  `json:"jpeg"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// A Window is what a browser would draw around the page. Its text comes from the site.
type Window struct {
	Tabs   []Tab   `json:"tabs"`
	Dialog *Dialog `json:"dialog,omitempty"`
}

// A Gesture is one thing a person did in the live view. Exactly one field is set.
type Gesture struct {
	Mouse *Mouse     `json:"mouse,omitempty"`
	Key   *Keystroke `json:"key,omitempty"`
	// Text was composed with an input method.
	Text string `json:"text,omitempty"`
	// Paste was pasted. The page gets a real paste event.
	Paste string `json:"paste,omitempty"`
	// Pick is the value chosen in the open [Picker], written as HTML has it. "" clears the field.
	Pick *string `json:"pick,omitempty"`
	// Choice is the position in the open [Menu] that was picked, or -1 to close it.
	Choice *int          `json:"choice,omitempty"`
	Answer *DialogAnswer `json:"answer,omitempty"`
	// History is "back", "forward", "reload" or "stop".
	History string `json:"history,omitempty"`
	// Address was entered in the address bar. The answer does not wait for the server.
	Address string `json:"address,omitempty"`
	// SwitchTab and CloseTab are a [Tab.Number].
	SwitchTab int `json:"switch_tab,omitempty"`
	CloseTab  int `json:"close_tab,omitempty"`
}

// Acts reports whether the gesture could activate or change something, as a move or a release cannot begin to.
func (g Gesture) Acts() bool {
	return (g.Mouse == nil || g.Mouse.Action == GestureDown) && (g.Key == nil || g.Key.Action == GestureDown)
}

// A Performance is a gesture with the rules it falls under.
type Performance struct {
	Gesture
	// Call is as in an [Action].
	Call int `json:"call,omitempty"`
	// Unguarded lifts the forbidden verbs, for a person signing in.
	Unguarded bool `json:"unguarded,omitempty"`
}

// The actions of a [Mouse] or [Keystroke].
const (
	GestureDown  = "down"
	GestureUp    = "up"
	GestureMove  = "move"
	GestureWheel = "wheel"
)

// The bits of [Mouse.Modifiers] and [Keystroke.Modifiers], as DevTools has them.
const (
	HeldAlt = 1 << iota
	HeldControl
	HeldMeta
	HeldShift
)

// A Mouse is one mouse event. Button and Buttons are numbered as in the DOM.
type Mouse struct {
	Action    string  `json:"action"`
	X         float64 `json:"x"`
	Y         float64 `json:"y"`
	Button    int     `json:"button,omitempty"`
	Buttons   int     `json:"buttons,omitempty"`
	Clicks    int     `json:"clicks,omitempty"`
	DeltaX    float64 `json:"delta_x,omitempty"`
	DeltaY    float64 `json:"delta_y,omitempty"`
	Modifiers int     `json:"modifiers,omitempty"`
}

// A Keystroke is one key going down or up, named as in the DOM.
type Keystroke struct {
	Action  string `json:"action"`
	Key     string `json:"key"`
	Code    string `json:"code,omitempty"`
	KeyCode int    `json:"key_code,omitempty"`
	// Text is what the key types, if anything.
	Text      string `json:"text,omitempty"`
	Modifiers int    `json:"modifiers,omitempty"`
}

// A DialogAnswer answers the open [Dialog].
type DialogAnswer struct {
	Accept bool   `json:"accept"`
	Text   string `json:"text,omitempty"`
}

// A Menu is a select's list, a field's suggestions or a picker.
// Chromium draws these outside the page, so no [ScreenFrame] shows them.
type Menu struct {
	Options  []MenuOption `json:"options"`
	Selected int          `json:"selected"`
	// Suggests is true for a datalist, beside which the person goes on typing. Each key gives a new menu, or none.
	Suggests bool `json:"suggests,omitempty"`
	// Picker is set in place of Options.
	Picker *Picker `json:"picker,omitempty"`
	// Box is where the control is, in the coordinates of a [Mouse].
	Box Box `json:"box"`
}

// A Picker is an open chooser of a date, time or colour. Its fields are those of the input element.
type Picker struct {
	Type  string `json:"type"`
	Value string `json:"value"`
	Min   string `json:"min,omitempty"`
	Max   string `json:"max,omitempty"`
	Step  string `json:"step,omitempty"`
}

// A Box is a rectangle in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// An Edit is a field that a person changed, with the value that it ended with.
type Edit struct {
	// Control is the field after its last change. A password has no value.
	Control outline.Control `json:"control"`
	// Chosen has the labels of the options that are selected, if the field is a select.
	Chosen []string `json:"chosen,omitempty"`
}

// A MenuOption is one choice of a [Menu].
type MenuOption struct {
	Label    string `json:"label"`
	Group    string `json:"group,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

const (
	// WatchScreen carries one JSON [Screen] a line. Pictures are taken only while it is open.
	WatchScreen Stream[None] = "screen.watch"
	// Perform passes a person's gesture to the browser. It answers with the menu that the gesture opened, if any.
	Perform Method[Performance, *Menu] = "screen.perform"
	// ControlAt answers with the index of the control under the mouse or, for nil, with the focus; 0 for none.
	ControlAt Method[*Mouse, int] = "screen.control"
	// TakeEdits answers with the fields that gestures have changed since it was last called, in the order of
	// their last change, by whatever means. A field whose page has gone since is among them.
	TakeEdits Method[None, []Edit] = "screen.edits"
)

// FindSecrets asks the host where a secret stands in each of the texts. The host keeps the values,
// so that the sandbox has none until it is typed.
const FindSecrets Method[[]string, [][]Span] = "screen.secrets"

// A Span is the bytes of a text from Start up to End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}
