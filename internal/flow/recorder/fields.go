package recorder

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
)

// unseenPassword stands for what a password field holds, which no reading shows.
const unseenPassword = "\x00"

// fields follows the values on the page. A field can change by its arrows, the wheel, a drop or a click on
// something that is no control, so the recorder compares values and does not guess from gestures.
type fields struct {
	// values are those of the last reading, by the control's index.
	values map[int]string
	// worked is the field that the last gesture went to, or 0.
	worked int
	// replayed is true when the last gesture made a step. What that does to other fields, a replay does too.
	replayed bool
	// erased is true when the last gesture deleted text.
	erased bool
	// typed holds the fields that the person has typed or pasted into.
	typed map[int]bool
	// newestControl is the highest index that a reading has had.
	newestControl int
}

// followStep expects the changes that a recorded step brings about.
func (f *fields) followStep() { f.worked, f.replayed, f.erased = 0, true, false }

// followField expects a change of this field, and the changes that its step brings about.
func (f *fields) followField(index int) { f.worked, f.replayed, f.erased = index, true, false }

// followAll has every change recorded, after a gesture that made no step.
func (f *fields) followAll() { f.replayed = false }

func (f *fields) markTyped(index int) {
	if f.typed == nil {
		f.typed = map[int]bool{}
	}
	f.typed[index] = true
}

// mayKeep reports whether a field's value cannot hold anything that the person typed.
func (f *fields) mayKeep(index int) bool {
	return len(f.typed) == 0 || index == f.worked && !f.typed[index]
}

func (s subject) has(state string) bool { return slices.Contains(s.States, state) }

func (s subject) isToggle() bool { return s.Input == "checkbox" || s.Input == "radio" }

// isList is true for a select, and for a list box that the page draws itself.
func (s subject) isList() bool { return s.OptionCount > 0 || s.Role == "listbox" }

func (s subject) takesText() bool {
	return !slices.Contains([]string{"", "checkbox", "radio", "select", "file", "range"}, s.Input)
}

// stepsByKeys is true for a field whose value the arrow keys change.
func (s subject) stepsByKeys() bool {
	kinds := []string{"number", "range", "date", "datetime-local", "month", "week", "time"}
	return s.isList() || slices.Contains(kinds, s.Input)
}

// holds is the field's value in a form to compare.
func (s subject) holds() string {
	switch {
	case s.isToggle():
		return strconv.FormatBool(s.has("checked"))
	case s.Input == "password" && s.has("filled"):
		return unseenPassword
	}
	return s.Value
}

// canBeSet is true for a field to which a flow can give a value.
func (s subject) canBeSet() bool {
	return s.Input != "" && s.Input != "file" && !s.has("read-only") && !s.has("disabled")
}

// recordChanges adds a step for each field that has changed since the last reading, unless a replay changes it anyway.
func (r *Recorder) recordChanges(ctx context.Context, page *outline.Page) {
	before := r.fields.values
	r.fields.values = map[int]string{}
	for _, control := range page.Controls {
		r.fields.newestControl = max(r.fields.newestControl, control.Index)
		field := subject{Control: control}
		if !field.canBeSet() {
			continue
		}
		r.fields.values[field.Index] = field.holds()
		earlier, known := before[field.Index]
		changed := known && earlier != field.holds()
		if changed && (field.Index == r.fields.worked || !r.fields.replayed) {
			r.recordValue(ctx, subjectOf(page, control))
		}
	}
}

func (r *Recorder) recordValue(ctx context.Context, field subject) {
	switch {
	case field.isToggle() && field.has("checked"):
		r.steps.set(flow.Check, field)
	case field.Input == "checkbox":
		r.steps.set(flow.Uncheck, field)
	case field.Input == "radio":
		// Another of its group was checked.
	case field.isList() || field.Input == "select":
		r.steps.set(flow.Select, field).Text = flow.Literal(r.chosenIn(ctx, field))
	default:
		r.recordText(field)
	}
}

// chosenIn returns a list's one choice, or several as a JSON list. The page's reading joins them with commas.
func (r *Recorder) chosenIn(ctx context.Context, list subject) string {
	if list.Value != "" && !strings.Contains(list.Value, ", ") {
		return list.Value
	}
	labels, err := r.browser.Chosen(ctx, list.Index)
	if err != nil || len(labels) == 1 {
		return list.Value
	}
	written, _ := json.Marshal(append([]string{}, labels...)) // strings always encode
	return string(written)
}

func (r *Recorder) recordText(field subject) {
	if field.Value != "" && !r.fields.mayKeep(field.Index) {
		r.browser.NoteTyped(field.Value)
	}
	fill := r.steps.set(flow.Fill, field)
	switch {
	case field.holds() == "" && (r.fields.erased || !r.fields.typed[field.Index]):
		fill.variable = nil // it ends empty, which needs no variable
	case r.fields.mayKeep(field.Index):
		fill.variable = &variable{label: labelOf(field), byDefault: new(field.Value)}
	case fill.variable == nil || fill.variable.byDefault != nil:
		fill.variable = r.typedVariable(labelOf(field), field.holds())
	default:
		fill.variable.held = field.holds()
	}
}

// recordTyping makes the step at once, since a page may empty or remove the field before it is read again.
func (r *Recorder) recordTyping(field subject) {
	earlier := r.steps.typedInto(field.target)
	fill := r.steps.set(flow.Fill, field)
	corrects := earlier != nil && earlier.held != "" && earlier.held == field.holds()
	switch {
	case fill.variable != nil && fill.variable.byDefault == nil:
		// The person types on.
	case corrects:
		fill.variable = earlier
	default:
		fill.variable = r.typedVariable(labelOf(field), "")
	}
	r.fields.markTyped(field.Index)
	r.fields.followField(field.Index)
}

// typedVariable is a variable whose value is not kept.
func (r *Recorder) typedVariable(label, held string) *variable {
	return &variable{label: label, held: held, newestControl: r.fields.newestControl}
}

func labelOf(field subject) string { return cmp.Or(field.Name, field.Role) }
