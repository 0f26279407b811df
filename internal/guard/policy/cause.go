package policy

// A Timing says how a request stands to the actions of its session.
type Timing string

// The timings of a [Cause].
const (
	// Unprompted is a request that came before any action of the session.
	Unprompted Timing = ""
	// OnLoad is a request of a page that an action opened, and that has had no input since.
	OnLoad Timing = "load"
	// OnAction is a request made while an action was under way, by the page that it acted on.
	OnAction Timing = "action"
	// Late is a request of a page that has had input, made after that action had ended.
	Late Timing = "late"
)

// A Cause is what may have led to a request. The engine knows it and tells the
// gate, so that no rule needs a clock of its own.
type Cause struct {
	Timing Timing `json:"timing,omitempty"`
	// Call is the number of the call whose action it was.
	Call int `json:"call,omitempty"`
	// Role and Name are those of the control that was pressed, if one was. Name is page text.
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
	// Own is true for the request of that very link or form, and for an address that was opened directly.
	Own bool `json:"own,omitempty"`
}
