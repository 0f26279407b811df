package wire

// What the host can ask of the browser for a person who works it by hand.
const (
	// Perform passes a person's gesture to the browser. It answers with the menu that the gesture opened, if any.
	Perform Method[Performance, *Menu] = "screen.perform"
	// ControlAt answers with the index of the control under the mouse or, for nil, with the focus; 0 for none.
	ControlAt Method[*Mouse, int] = "screen.control"
	// TextAt answers with the element under the mouse, for one that is no control.
	TextAt Method[Mouse, PlainText] = "screen.text"
	// Chosen answers with the labels of the selected options, in the list with this index.
	// For a number field it answers with its value.
	Chosen Method[int, []string] = "screen.chosen"
	// Stalled answers at once whether the current tab waits for a server or a dialog, as any reading of it would.
	Stalled Method[None, bool] = "screen.stalled"
)

// A PlainText is an element that is no control, by its number and its whole text. One with a long text has neither.
type PlainText struct {
	Index int    `json:"index"`
	Text  string `json:"text"`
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
	// Unchanged is true when Text is the prompt's own default.
	Unchanged bool `json:"unchanged,omitempty"`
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

// A MenuOption is one choice of a [Menu].
type MenuOption struct {
	Label    string `json:"label"`
	Group    string `json:"group,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}
