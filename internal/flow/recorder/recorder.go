// Package recorder turns what a person does in the live view into the steps of a flow. It never
// keeps what they type: each value becomes a variable. Start at [Recorder.Perform].
package recorder

import (
	"context"
	"slices"
	"sync"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

// A Browser is the session that the person works.
type Browser interface {
	Perform(context.Context, wire.Gesture) (*wire.Menu, error)
	// Stalled reports whether the page waits for a server or a dialog, so that the methods below would wait too.
	Stalled(context.Context) bool
	Look(context.Context) (*outline.Page, error)
	// ControlAt returns the index of the control under the mouse, or with a nil
	// mouse the one that has the keyboard. It is 0 when there is none.
	ControlAt(context.Context, *wire.Mouse) (int, error)
	// TextAt returns the elements that have the same text as the one under the mouse, and the index of that one.
	TextAt(context.Context, wire.Mouse) (equals []outline.Control, index int, err error)
	// Chosen returns the labels of the selected options, in the list with this index.
	// For a number field it returns its value.
	Chosen(ctx context.Context, index int) ([]string, error)
	// Inside reports whether the session may open an address.
	Inside(url string) bool
	// NoteTyped keeps a value out of the run's record.
	NoteTyped(value string)
}

// A Line is a step in words. Its ID stays the same for as long as the step is there.
type Line struct {
	ID   int
	Text string
}

// A Recorder stands between the live view and the browser. It is safe for concurrent use.
type Recorder struct {
	browser Browser

	mu     sync.Mutex
	show   func([]Line)
	steps  steps
	fields fields
	// page is the last reading.
	page *outline.Page
	// pressed is where the mouse button went down, until it comes up.
	pressed *press
	// menu is the open list or picker of menuOf.
	menu   *wire.Menu
	menuOf subject
}

// A subject is a control as it was when last read. The zero subject is none.
type subject struct {
	outline.Control
	target flow.Target
}

func subjectOf(page *outline.Page, control outline.Control) subject {
	return subject{control, flow.TargetOf(page, control)}
}

// New returns a recorder with no steps.
func New(browser Browser) *Recorder {
	return &Recorder{browser: browser, show: func([]Line) {}}
}

// OnChange has show called with all the steps whenever they change.
func (r *Recorder) OnChange(show func([]Line)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.show = show
}

// edit locks the recorder. The function that it returns shows any change, and unlocks it.
func (r *Recorder) edit() (done func()) {
	r.mu.Lock()
	before := r.steps.lines()
	return func() {
		defer r.mu.Unlock()
		if after := r.steps.lines(); !slices.Equal(before, after) {
			r.show(after)
		}
	}
}

// Perform passes a gesture to the browser and, unless that fails, records it.
func (r *Recorder) Perform(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	defer r.edit()()
	switch {
	case gesture.Mouse != nil:
		return r.useMouse(ctx, gesture)
	case gesture.Key != nil && gesture.Key.Action != wire.GestureDown:
		return r.pass(ctx, gesture)
	case gesture.Key != nil || gesture.Text != "" || gesture.Paste != "":
		return r.useKeyboard(ctx, gesture)
	case gesture.Choice != nil || gesture.Pick != nil:
		return r.useMenu(ctx, gesture)
	default:
		return nil, r.useWindow(ctx, gesture)
	}
}

// pass gives a gesture to the browser, and remembers whose menu it opened.
func (r *Recorder) pass(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	menu, err := r.browser.Perform(ctx, gesture)
	if menu == nil {
		return nil, err
	}
	r.menu = menu
	if !r.hasFocus(ctx, r.menuOf) {
		r.menuOf = r.find(ctx, nil)
	}
	return menu, err
}

// Remove takes the step with this ID out of the recording.
func (r *Recorder) Remove(id int) {
	defer r.edit()()
	r.steps.remove(id)
}

// Flow returns the steps so far, with their variables, as a flow that has no criterion yet.
func (r *Recorder) Flow(ctx context.Context, startURL string) *flow.Flow {
	defer r.edit()()
	r.look(ctx) // for what the last gesture left in a field
	return draft(r.steps.list, startURL)
}

// look reads the page, and records the fields that have changed. It returns nil for a page that cannot be read now.
func (r *Recorder) look(ctx context.Context) *outline.Page {
	if r.browser.Stalled(ctx) {
		return nil
	}
	page, err := r.browser.Look(ctx)
	if err != nil {
		return nil
	}
	r.page = page
	r.recordChanges(ctx, page)
	return page
}

// find returns the control under the mouse or, for nil, with the keyboard.
// Call it before a gesture is passed on, since that may take the page away.
func (r *Recorder) find(ctx context.Context, mouse *wire.Mouse) subject {
	page := r.look(ctx)
	if page == nil {
		return subject{}
	}
	index, err := r.browser.ControlAt(ctx, mouse)
	control := page.Control(index)
	if err != nil || control == nil {
		return subject{}
	}
	return subjectOf(page, *control)
}

// hasFocus needs no new reading of the page, which keeps typing quick.
func (r *Recorder) hasFocus(ctx context.Context, s subject) bool {
	if s.Index == 0 || r.browser.Stalled(ctx) {
		return false
	}
	index, err := r.browser.ControlAt(ctx, nil)
	return err == nil && index == s.Index
}

// add records a step whose replay has the same effect on the page's fields as the person's gesture had.
func (r *Recorder) add(action flow.Action, on subject) *step {
	r.fields.followStep()
	return r.steps.add(action, on)
}
