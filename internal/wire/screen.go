package wire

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

// WatchScreen carries one JSON [Screen] a line. Pictures are taken only while it is open.
const WatchScreen Stream[None] = "screen.watch"

// FindSecrets asks the host where a secret stands in each of the texts. The host keeps the values,
// so that the sandbox has none until it is typed.
const FindSecrets Method[[]string, [][]Span] = "screen.secrets"

// A Span is the bytes of a text from Start up to End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}
