package export

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/verdict"
)

var (
	errNoControl = errors.New("the trace does not say which control it used")
	ticked       = lazy.Compile(`(?i)^(?:true|yes|on|checked|1)$`)
)

// arguments are those of every tool that acts, as a trace keeps them.
type arguments struct {
	value
	Fields []value `json:"fields"`

	URL, Action, Direction, Description, Key, Device string
	Index, MS                                        int
	Double, Right, Accept, Gone                      bool
	X, Y                                             *float64
	Files                                            []string

	FromX      *float64 `json:"from_x"`
	FromY      *float64 `json:"from_y"`
	ToX        *float64 `json:"to_x"`
	ToY        *float64 `json:"to_y"`
	NewTab     bool     `json:"new_tab"`
	KeyTyped   int      `json:"key_typed"`
	Text       string   `json:"text"`
	TextLength int      `json:"text_length"`
	TextTyped  int      `json:"text_typed"`
}

// A value is what a fill was given: Kept if that was a secret's name or a box's
// state, and else only its length and number.
type value struct {
	Kept   *string `json:"value"`
	Length int     `json:"value_length"`
	Typed  int     `json:"value_typed"`
}

func (d *Draft) addCall(call record.Call) error {
	var args arguments
	data, err := json.Marshal(call.Args)
	if err == nil {
		err = json.Unmarshal(data, &args)
	}
	if err != nil {
		return err
	}
	if call.Tool == "session_start" {
		d.Flow.Device = args.Device
	}
	steps, err := d.stepsOf(call, args)
	if len(steps) > 0 {
		d.Flow.Steps = append(d.Flow.Steps, steps...)
		d.effects[len(d.Flow.Steps)-1] = effect{opensTab: call.OpenedTab, loadsPage: call.Loaded}
	}
	return err
}

func (d *Draft) stepsOf(call record.Call, args arguments) ([]flow.Step, error) {
	switch call.Tool {
	case "fill":
		return d.fillSteps(call, args)
	case "wait_for":
		return d.waitSteps(args), nil
	case "click", "click_index", "hover", "upload", "drag":
		if call.Control == nil || call.Tool == "drag" && call.To == nil && args.ToX == nil {
			return nil, errNoControl
		}
	}
	if step := d.stepOf(call, args); step.Action != "" {
		return []flow.Step{step}, nil
	}
	return nil, nil
}

// stepOf gives a step with no action for a call that only read the page.
func (d *Draft) stepOf(call record.Call, args arguments) flow.Step {
	if call.Tool == "press_key" && args.Index == 0 {
		call.Control = nil // it only had the focus
	}
	step := flow.Step{Target: d.target(call.Control), To: d.target(call.To), NewTab: args.NewTab}
	switch call.Tool {
	case "click", "click_index":
		step.Action, step.Double, step.Right = flow.Click, args.Double, args.Right
		if args.X != nil && args.Y != nil {
			step.X, step.Y = args.X, args.Y
		}
	case "drag":
		step.Action, step.To = flow.Drag, cmp.Or(step.To, step.Target)
		step.X, step.Y, step.ToX, step.ToY = args.FromX, args.FromY, args.ToX, args.ToY
	case "submit", "hover":
		step.Action = flow.Action(call.Tool)
	case "history":
		step.Action = flow.Action(strings.ToLower(args.Action))
	case "upload":
		step.Action = flow.Upload
		for _, file := range args.Files {
			step.Files = append(step.Files, d.template(file))
		}
	case "press_key":
		step.Action, step.Text = flow.Press, cmp.Or(flow.Literal(strings.TrimSpace(args.Key)), "Space")
		if args.KeyTyped > 0 {
			step.Text = d.Flow.Typed(args.KeyTyped, "key", "a key that types one character")
		}
	case "scroll":
		step.Action, step.Text = flow.Scroll, cmp.Or(strings.ToLower(args.Direction), "down")
	case "dialog":
		step.Action = flow.Dismiss
		if args.Accept {
			step.Action, step.Text = flow.Accept, flow.Literal(args.Text)
		}
		if args.Accept && args.TextLength > 0 {
			about := fmt.Sprintf("%d characters given to a prompt", args.TextLength)
			step.Text = d.Flow.Typed(args.TextTyped, "answer", about)
		}
	case "navigate":
		step.Action, step.Text = flow.Navigate, d.address(flow.Relative(args.URL, d.startURL))
	case "tabs":
		actions := map[string]flow.Action{"switch": flow.SwitchTab, "close": flow.CloseTab}
		step.Action, step.Tab = actions[strings.ToLower(args.Action)], args.Index
	}
	return step
}

func (d *Draft) fillSteps(call record.Call, args arguments) ([]flow.Step, error) {
	values := args.Fields
	if args.value != (value{}) {
		values = append([]value{args.value}, values...)
	}
	if len(call.Fields) != len(values) {
		return nil, errNoControl
	}
	steps := make([]flow.Step, len(values))
	for i, given := range values {
		control := call.Fields[i]
		step := flow.Step{Action: flow.Fill, Target: d.target(&control)}
		if control.Input == "select" {
			step.Action = flow.Select
		}
		switch {
		case given.Kept != nil && ticked.MatchString(*given.Kept):
			step.Action = flow.Check
		case given.Kept != nil && !secretReference.MatchString(*given.Kept):
			step.Action = flow.Uncheck
		case given.Kept != nil:
			step.Text = flow.Literal(*given.Kept)
		case given.Length > 0:
			about := fmt.Sprintf("%d characters given to %s '%s'", given.Length, control.Role, d.door.Text(control.Name))
			step.Text = d.Flow.Typed(given.Typed, d.door.Text(control.Name), about)
		}
		steps[i] = step
	}
	return steps, nil
}

func (d *Draft) waitSteps(args arguments) []flow.Step {
	limit := time.Duration(args.MS) * time.Millisecond
	awaited, err := verdict.ParseCriterion(args.Description)
	if err != nil { // nothing is quoted, or an earlier version took wording that is now refused
		awaited = verdict.Shows(phrase.Parse(args.Description)...)
	}
	if args.Gone {
		awaited = awaited.Gone()
	}
	if len(awaited) == 0 {
		return []flow.Step{{Action: flow.Wait, Pause: limit}}
	}
	var steps []flow.Step
	for _, clause := range awaited {
		step := flow.Step{Action: flow.WaitFor}
		switch {
		case len(clause) > 1:
			d.warnf("a wait for one of several texts became a wait for the page to settle")
			steps = append(steps, flow.Step{Action: flow.Wait})
			continue
		case clause[0].Absent:
			step.Action = flow.WaitGone
		}
		step.Text = d.template(clause[0].Phrase)
		if limit > flow.DefaultTimeout {
			step.Timeout = limit
		}
		steps = append(steps, step)
	}
	return steps
}
