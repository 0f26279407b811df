package explore

import (
	"slices"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
)

// maxStepFields keeps the step for a long form to one line.
const maxStepFields = 12

// A visit is a page that was opened.
type visit struct {
	*link
	title, shape string
	status       int
	content      content
	evidence     Evidence
	place        *place
	// kind is the template whose controls it shares, and took how long it took to open.
	kind string
	took time.Duration
	// tried counts the controls tried on it.
	tried int
}

// A place is a state of the browser that can be brought about again: an address
// loaded afresh, or an action done in another place.
type place struct {
	url    string
	parent *place
	action action

	visit *visit
	// route is how a person gets here from the start.
	route []Step
	// depth counts the actions since the page was opened, and cost those since it was loaded.
	depth, cost int
}

// An action is something to do with a control, named so that it can be found after a reload.
type action struct {
	verb    Verb
	control outline.Control
	// key is the control's [layout.key], and rank its place among those that share it, from 0.
	key  string
	rank int
	// fills is true when the fields that belong with the control are filled in first.
	fills bool
}

func (a action) step() Step {
	return Step{Action: a.verb, Role: a.control.Role, Name: clean(a.control.Name)}
}

// then returns the route with more steps, and shares no room with it.
func then(route []Step, steps ...Step) []Step { return slices.Concat(route, steps) }

func fillStep(fields []outline.Control) Step {
	step := Step{Action: actFill}
	for _, field := range fields[:min(len(fields), maxStepFields)] {
		step.Fields = append(step.Fields, clean(field.Name))
	}
	if len(fields) > maxStepFields {
		step.Fields = append(step.Fields, "…")
	}
	return step
}
