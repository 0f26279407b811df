package browser

import "context"

// A watchRequest is that of guard.js. With none of its first four fields set, the input presses nothing.
type watchRequest struct {
	// Click has the watch swallow a press of the mouse that lands on anything but the element as it was judged.
	Click *judgedClick `json:"click,omitempty"`
	// Key is the key that the element gets, and Chord whether Control, Alt or Meta is held.
	Key   string `json:"key,omitempty"`
	Chord bool   `json:"chord,omitempty"`
	// Presses is true for any other way of activating the element, such as dragging it.
	Presses bool `json:"presses,omitempty"`
	// Hover has the element's look watched too.
	Hover bool `json:"hover,omitempty"`
}

type judgedClick struct {
	Aim    aimRequest `json:"aim"`
	Labels []label    `json:"labels"`
}

// A watchReport says what became of an input.
type watchReport struct {
	// Missed is what a press landed on in place of its control. The page did not get that press.
	Missed string `json:"missed"`
	// Slipped is true when the page got the press, and the control was elsewhere by the release.
	Slipped bool     `json:"slipped"`
	Invalid []string `json:"invalid"`
}

// watch comes just before input for an element, or for the page if its id is 0. From
// then on the page's changes are noted, and its requests are put down to what the input presses.
func (a *action) watch(ctx context.Context, e element, request watchRequest) error {
	var armed struct {
		Changes int   `json:"changes"`
		Press   press `json:"press"`
	}
	if err := e.call(ctx, &armed, "arm", request); err != nil {
		return err
	}
	a.world, a.changesBefore = e.world, armed.Changes
	a.announceInput(e.world.tab, armed.Press)
	return nil
}

// endWatch ends the watch over a click or a key.
// It does not wait for a document that is being replaced: the input has then done its work.
func (a *action) endWatch(ctx context.Context) (report watchReport) {
	answer := a.world.send("disarm")
	if a.world.tab.get().isLeaving() {
		return report
	}
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	if answer(ctx, &report) == nil {
		a.outcome.Invalid = report.Invalid
	}
	return report
}
