package recorder

import (
	"slices"

	"github.com/theseus/theseus/internal/flow"
)

// A step is a flow's step, with what the recorder knows of it.
type step struct {
	flow.Step
	id int
	// on and to are the controls of Target and To.
	on, to subject
	// variable gives the step its text, if it has one.
	variable *variable
}

// A variable is a value that a replay can change. Steps that share one have the same pointer.
type variable struct {
	// label is what the variable is named after.
	label string
	// byDefault is nil for a value that must not be kept.
	byDefault *string
	// held is what the field last held, which tells a correction from a new entry. It is never written down.
	held string
	// newestControl is the highest index that the page had when typing began. Only later controls can repeat the value.
	newestControl int
}

func (s *step) setsValue() bool {
	return slices.Contains([]flow.Action{flow.Fill, flow.Select, flow.Check, flow.Uncheck}, s.Action)
}

// focusesField reports whether the step is a click into a field.
func (s *step) focusesField() bool { return s.Action == flow.Click && s.on.Input != "" }

// describe gives the step in one line, with its value if the flow will keep that.
func (s *step) describe() string {
	switch {
	case s.Action == flow.Select:
		return s.String() + ": " + s.Text
	case s.variable != nil && s.variable.byDefault != nil:
		return s.String() + ": " + *s.variable.byDefault
	}
	return s.String()
}

// steps is the recording so far.
type steps struct {
	list   []*step
	lastID int
}

func (s *steps) add(action flow.Action, on subject) *step {
	s.lastID++
	added := &step{Step: flow.Step{Action: action, Target: on.target}, id: s.lastID, on: on}
	s.list = append(s.list, added)
	return added
}

func (s *steps) remove(id int) {
	s.list = slices.DeleteFunc(s.list, func(other *step) bool { return other.id == id })
}

// last returns the newest step, or a blank one.
func (s *steps) last() *step {
	if len(s.list) == 0 {
		return &step{}
	}
	return s.list[len(s.list)-1]
}

// set returns the step that gives a field its value. It drops the clicks that only
// focused the field, and reuses the field's step where the value has not been used since.
func (s *steps) set(action flow.Action, on subject) *step {
	for s.last().focusesField() && s.last().on.Index == on.Index {
		s.remove(s.last().id)
	}
	for _, earlier := range slices.Backward(s.list) {
		if earlier.on.Index == on.Index && earlier.Action == action {
			return earlier
		}
		// A choice often decides what the next field offers, so choices keep their order.
		if action != flow.Fill || !earlier.setsValue() && !earlier.focusesField() {
			break
		}
	}
	return s.add(action, on)
}

// typedInto returns the variable of the last step that typed into this target, or nil.
func (s *steps) typedInto(target flow.Target) *variable {
	for _, earlier := range slices.Backward(s.list) {
		if earlier.Target == target && earlier.variable != nil && earlier.variable.byDefault == nil {
			return earlier.variable
		}
	}
	return nil
}

func (s *steps) lines() []Line {
	lines := make([]Line, len(s.list))
	for i, listed := range s.list {
		lines[i] = Line{listed.id, listed.describe()}
	}
	return lines
}
