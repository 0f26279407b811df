package flow

import (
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

// A Step is one action. The fields its [Action] does not use are zero.
type Step struct {
	Action Action
	Line   int

	Target, To Target
	Text       string
	Files      []string
	Tab        int
	Pause      time.Duration

	NewTab, Double, Right, FullPage bool
	// X and Y are a point in Target, and ToX and ToY one in To, in pixels from the top left corner.
	X, Y, ToX, ToY *float64

	// Timeout bounds the wait for the target or text. Zero is [DefaultTimeout].
	Timeout time.Duration
}

// String gives the step in one line. It leaves out what the step types.
func (s Step) String() string {
	text := string(s.Action)
	switch syntaxes[s.Action].argument {
	case textArgument, directionArgument:
		text += " " + s.Text
		if !s.Target.IsZero() {
			text += " in"
		}
	case phraseArgument:
		text += " '" + s.Text + "'"
	case noArgument, targetArgument, typedArgument, tabArgument, pauseArgument:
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
	for _, name := range rules.options {
		if given := fields[name]; given.Present() {
			options[name].read(&step, given)
		}
	}
	for _, point := range []string{"", "from_", "to_"} {
		if fields[point+"x"].Present() != fields[point+"y"].Present() {
			v.Problemf("give both %sx and %[1]sy, or neither", point)
		}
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
	case textArgument, phraseArgument, typedArgument:
		s.Text = readFilled(v, maxURLLength)
	case directionArgument:
		s.Text = readFilled(v, maxURLLength)
		if s.Text != "" && !slices.Contains(directions, s.Text) {
			v.Problemf("unknown direction; %s", yamldoc.Suggest(s.Text, directions))
		}
	}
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
