// Package recorder turns what a person does in the live view into the steps of
// a flow. It never keeps what they type: each value becomes a variable.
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
	Look(context.Context) (*outline.Page, error)
	// ControlAt returns the index of the control under the mouse, or with a nil
	// mouse the one that has the keyboard. It is 0 when there is none.
	ControlAt(context.Context, *wire.Mouse) (int, error)
	Perform(context.Context, wire.Gesture) (*wire.Menu, error)
}

// A Recorder stands between the live view and the browser. It is safe for concurrent use.
type Recorder struct {
	browser Browser

	mu    sync.Mutex
	show  func(steps []string)
	steps []step
	// pressed is where the mouse button went down, until it comes up.
	pressed *press
	// menu is the open list of the select menuOf.
	menu   *wire.Menu
	menuOf subject
}

// A subject is a control as it was just before the person used it. The zero subject is none.
type subject struct {
	outline.Control
	target flow.Target
}

type step struct {
	flow.Step
	// index is the number of the target's control.
	index int
	// typed names the variable that the step's text becomes.
	typed string
}

// New returns a recorder with no steps.
func New(browser Browser) *Recorder {
	return &Recorder{browser: browser, show: func([]string) {}}
}

// OnChange has show called with all the steps, in words, whenever they change.
func (r *Recorder) OnChange(show func(steps []string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.show = show
}

// Perform passes a gesture to the browser and, unless that fails, records it.
func (r *Recorder) Perform(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// The control is looked up first, because the gesture may take the page away.
	on := r.subjectOf(ctx, gesture)
	menu, err := r.browser.Perform(ctx, gesture)
	if err != nil {
		return nil, err
	}
	before := r.describe()
	switch {
	case menu != nil:
		r.openMenu(ctx, menu)
	case gesture.Mouse != nil:
		r.useMouse(*gesture.Mouse, on)
	case gesture.Key != nil && gesture.Key.Action == wire.GestureDown:
		r.useKey(ctx, *gesture.Key, on)
	case gesture.Text != "":
		r.fill(on)
	case gesture.Choice != nil:
		r.choose(*gesture.Choice)
	default:
		r.useWindow(gesture)
	}
	if after := r.describe(); !slices.Equal(before, after) {
		r.show(after)
	}
	return menu, nil
}

// Retract drops the last step if it was one that can navigate. Call it when the boundary has stopped a navigation.
func (r *Recorder) Retract() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains([]flow.Action{flow.Click, flow.Press, flow.Navigate}, r.last().Action) {
		r.steps = r.steps[:len(r.steps)-1]
		r.show(r.describe())
	}
}

// Flow returns the steps so far, with their variables, as a flow that has no criterion yet.
func (r *Recorder) Flow(startURL string) *flow.Flow {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := &flow.Flow{}
	origin, rest := f.DeclareOrigin(startURL)
	f.StartURL = origin + flow.Literal(rest)
	for _, s := range r.steps {
		if s.Action == flow.Navigate {
			s.Text = flow.Relative(s.Text, startURL)
		}
		if s.typed != "" {
			s.Text = f.Declare(s.typed, "typed into "+s.typed, nil)
		}
		f.Steps = append(f.Steps, s.Step)
	}
	return f
}

func (r *Recorder) describe() []string {
	lines := make([]string, len(r.steps))
	for i, s := range r.steps {
		lines[i] = s.String()
	}
	return lines
}

func (r *Recorder) subjectOf(ctx context.Context, gesture wire.Gesture) subject {
	switch mouse := gesture.Mouse; {
	case mouse != nil && (mouse.Action == wire.GestureDown || mouse.Action == wire.GestureUp && r.pressed.draggedTo(*mouse)):
		return r.find(ctx, mouse)
	case gesture.Text != "" || gesture.Key != nil && gesture.Key.Action == wire.GestureDown:
		// Typing on in a field needs no new read of the page, which keeps it quick.
		if last := r.last(); last.Action == flow.Fill && edits(gesture) {
			if index, err := r.browser.ControlAt(ctx, nil); err == nil && index == last.index {
				return subject{outline.Control{Index: index, Name: last.typed, Input: "text"}, last.Target}
			}
		}
		return r.find(ctx, nil)
	}
	return subject{}
}

// find returns the control under the mouse or, for nil, with the keyboard. A page that cannot be read has none.
func (r *Recorder) find(ctx context.Context, mouse *wire.Mouse) subject {
	page, err := r.browser.Look(ctx)
	if err != nil {
		return subject{}
	}
	index, err := r.browser.ControlAt(ctx, mouse)
	if control := page.Control(index); err == nil && control != nil {
		return subject{*control, flow.TargetOf(page, *control)}
	}
	return subject{}
}

// last returns the newest step, to be changed in place, or a blank one.
func (r *Recorder) last() *step {
	if len(r.steps) == 0 {
		return &step{}
	}
	return &r.steps[len(r.steps)-1]
}

func (r *Recorder) add(action flow.Action, on subject) *step {
	r.steps = append(r.steps, step{Step: flow.Step{Action: action, Target: on.target}, index: on.Index})
	return r.last()
}

// set adds a step that gives a control its value. That makes the clicks and values just before it needless.
func (r *Recorder) set(action flow.Action, on subject) *step {
	for last := r.last(); last.index == on.Index && (last.Action == flow.Click || last.Action == action); last = r.last() {
		r.steps = r.steps[:len(r.steps)-1]
	}
	return r.add(action, on)
}
