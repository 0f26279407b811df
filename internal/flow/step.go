package flow

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/text/yamldoc"
)

const (
	// maxWait bounds a step's pause and its timeout.
	maxWait = 5 * time.Minute
	maxTab  = 1000
)

// An argument is the kind of value that follows an action's colon.
type argument int

const (
	noArgument argument = iota
	targetArgument
	textArgument
	tabArgument
	pauseArgument
)

// A syntax is how one action is written.
type syntax struct {
	argument argument
	// optional is true when the action can stand alone.
	optional bool
	// needs is an option that must be given.
	needs   string
	options []string
	example string
}

var syntaxes = map[Action]syntax{
	Click:      {argument: targetArgument, options: []string{"new_tab", "double", "right", "x", "y", "timeout"}, example: "button 'Save'"},
	Fill:       {argument: targetArgument, needs: "value", options: []string{"value", "timeout"}, example: "textbox 'Name'"},
	Select:     {argument: targetArgument, needs: "value", options: []string{"value", "timeout"}, example: "combobox 'Size'"},
	Check:      {argument: targetArgument, options: []string{"timeout"}, example: "checkbox 'Gift wrap'"},
	Uncheck:    {argument: targetArgument, options: []string{"timeout"}, example: "checkbox 'Gift wrap'"},
	Submit:     {argument: targetArgument, optional: true, options: []string{"timeout"}},
	Press:      {argument: textArgument, options: []string{"in", "timeout"}, example: "Enter"},
	Hover:      {argument: targetArgument, options: []string{"timeout"}, example: "link 'Products'"},
	Scroll:     {argument: textArgument, options: []string{"in", "timeout"}, example: "down"},
	Drag:       {argument: targetArgument, needs: "to", options: []string{"to", "timeout"}, example: "Task one"},
	Upload:     {argument: targetArgument, needs: "files", options: []string{"files", "timeout"}, example: "Photo"},
	Accept:     {argument: textArgument, optional: true},
	Dismiss:    {optional: true},
	Navigate:   {argument: textArgument, options: []string{"new_tab"}, example: "/cart"},
	Back:       {optional: true},
	Forward:    {optional: true},
	Reload:     {optional: true},
	SwitchTab:  {argument: tabArgument, example: "1"},
	CloseTab:   {argument: tabArgument, optional: true},
	WaitFor:    {argument: textArgument, options: []string{"timeout"}, example: "Order placed"},
	WaitGone:   {argument: textArgument, options: []string{"timeout"}, example: "Loading"},
	Wait:       {argument: pauseArgument, optional: true},
	Screenshot: {optional: true, options: []string{"full_page"}},
	Note:       {argument: textArgument, example: "the cart is full"},
}

var directions = []string{"up", "down", "left", "right", "top", "bottom"}

func actionNames() []string {
	var names []string
	for _, action := range slices.Sorted(maps.Keys(syntaxes)) {
		names = append(names, string(action))
	}
	return names
}

// String gives the step in one line. It leaves out what the step types.
func (s Step) String() string {
	text := string(s.Action)
	switch s.Action {
	case Press, Scroll, Navigate, Note:
		text += " " + s.Text
		if !s.Target.IsZero() {
			text += " in"
		}
	case WaitFor, WaitGone:
		text += " '" + s.Text + "'"
	default:
	}
	if !s.Target.IsZero() {
		text += " " + s.Target.String()
	}
	if !s.To.IsZero() {
		text += " to " + s.To.String()
	}
	return text
}

// readStep reads a bare action, or a mapping of one action and its options.
func readStep(v yamldoc.Value) Step {
	step := Step{Action: readAction(v), Line: v.Line()}
	rules, known := syntaxes[step.Action]
	if !known {
		return step
	}
	var fields map[string]yamldoc.Value
	if v.IsMapping() {
		fields = v.Fields(append([]string{string(step.Action)}, rules.options...)...)
	}
	switch given := fields[string(step.Action)]; {
	case given.Present() && !given.IsNull():
		step.readArgument(rules.argument, given)
	case !rules.optional:
		v.Problemf("%s needs more, as in \"%[1]s: %s\"", step.Action, rules.example)
	}
	if rules.needs != "" && !fields[rules.needs].Present() {
		v.Problemf("%s needs %q on the next line, straight below the word %[1]s", step.Action, rules.needs)
	}
	step.readOptions(fields)
	if (step.X == nil) != (step.Y == nil) {
		v.Problemf("give both x and y, or neither")
	}
	return step
}

// readAction returns "" after recording why v names no single action.
func readAction(v yamldoc.Value) Action {
	var words []string
	if v.IsMapping() {
		for _, entry := range v.Entries() {
			words = append(words, entry.Key)
		}
	} else if word, ok := v.Scalar(); ok {
		words = []string{word}
	} else {
		return ""
	}
	names := actionNames()
	actions := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(names, word) })
	switch {
	case len(actions) == 1:
		return Action(actions[0])
	case len(actions) > 1:
		v.Problemf("this step has both %s and %s; start each step with '- '", actions[0], actions[1])
	case len(words) == 0:
		v.Problemf("this step is empty")
	case strings.ContainsAny(words[0], " :"):
		v.Problemf("write a step as 'action: …', with a colon and a space after the action")
	default:
		v.Problemf("unknown action %q; %s", words[0], yamldoc.Suggest(words[0], names))
	}
	return ""
}

func (s *Step) readArgument(kind argument, v yamldoc.Value) {
	switch kind {
	case noArgument:
		v.Problemf("%s takes no value; write it alone", s.Action)
	case targetArgument:
		s.Target = readTarget(v)
	case tabArgument:
		s.Tab = v.Int(1, maxTab)
	case pauseArgument:
		s.Pause = readDuration(v)
	case textArgument:
		s.Text = readFilled(v, maxURLLength)
		if s.Action == Scroll && s.Text != "" && !slices.Contains(directions, s.Text) {
			v.Problemf("unknown direction; %s", yamldoc.Suggest(s.Text, directions))
		}
	}
}

func (s *Step) readOptions(fields map[string]yamldoc.Value) {
	for name, v := range fields {
		switch name {
		case "value":
			s.Text = readTemplate(v, maxValueLength)
		case "in":
			s.Target = readTarget(v)
		case "to":
			s.To = readTarget(v)
		case "files":
			for _, item := range readList(v, maxListItems) {
				s.Files = append(s.Files, readFilled(item, maxURLLength))
			}
			if len(s.Files) == 0 {
				v.Problemf("files needs at least one name")
			}
		case "x":
			s.X = new(v.Float())
		case "y":
			s.Y = new(v.Float())
		case "timeout":
			s.Timeout = readDuration(v)
		}
	}
	s.NewTab, s.Double, s.Right = fields["new_tab"].Bool(), fields["double"].Bool(), fields["right"].Bool()
	s.FullPage = fields["full_page"].Bool()
}

// readDuration demands a unit, since a bare 5 could be seconds or milliseconds.
func readDuration(v yamldoc.Value) time.Duration {
	text, ok := v.Scalar()
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if ok && (err != nil || duration < time.Millisecond || duration > maxWait) {
		v.Problemf("write a time with its unit, such as 500ms or 20s, of at most %.0f minutes", maxWait.Minutes())
	}
	return duration
}
