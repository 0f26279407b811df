package export

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/phrase"
)

var (
	errNoControl = errors.New("the trace does not say which control it used")
	ticked       = regexp.MustCompile(`(?i)^(?:true|yes|on|checked|1)$`)
)

// arguments are those of every tool that acts, as a trace keeps them.
type arguments struct {
	value
	Fields []value `json:"fields"`

	URL, Action, Direction, Description, Key string
	Index, MS                                int
	Double, Right, Accept, Gone              bool
	X, Y                                     *float64
	Files                                    []string

	NewTab     bool   `json:"new_tab"`
	KeyTyped   int    `json:"key_typed"`
	Text       string `json:"text"`
	TextLength int    `json:"text_length"`
	TextTyped  int    `json:"text_typed"`
}

// A value is what a fill was given: Kept if that was a secret's name or a box's
// state, and else only its length and number.
type value struct {
	Kept   *string `json:"value"`
	Length int     `json:"value_length"`
	Typed  int     `json:"value_typed"`
}

func (d *Draft) addCall(call record.Call) error {
	if call.Failed {
		if call.Control != nil || len(call.Fields) > 0 {
			d.warnf("call %d (%s) failed, and is left out", call.Number, call.Tool)
		}
		return nil
	}
	var args arguments
	data, err := json.Marshal(call.Args)
	if err = errors.Join(err, json.Unmarshal(data, &args)); err != nil {
		return err
	}
	steps, err := d.stepsOf(call, args)
	d.Flow.Steps = append(d.Flow.Steps, steps...)
	if call.OpenedTab && len(steps) > 0 {
		d.opensTab[len(d.Flow.Steps)-1] = true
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
		if call.Control == nil || call.Tool == "drag" && call.To == nil {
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
	case "submit", "hover", "drag":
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
			step.Text = d.Flow.Typed(args.TextTyped, "answer", fmt.Sprintf("%d characters given to a prompt", args.TextLength))
		}
	case "navigate":
		step.Action, step.Text = flow.Navigate, d.template(flow.Relative(args.URL, d.startURL))
	case "tabs":
		step.Action, step.Tab = map[string]flow.Action{"switch": flow.SwitchTab, "close": flow.CloseTab}[strings.ToLower(args.Action)], args.Index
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
			about := fmt.Sprintf("%d characters given to %s '%s'", given.Length, control.Role, control.Name)
			step.Text = d.Flow.Typed(given.Typed, control.Name, about)
		}
		steps[i] = step
	}
	return steps, nil
}

func (d *Draft) waitSteps(args arguments) []flow.Step {
	limit := time.Duration(args.MS) * time.Millisecond
	phrases := phrase.Parse(args.Description)
	if len(phrases) == 0 {
		return []flow.Step{{Action: flow.Wait, Pause: limit}}
	}
	steps := make([]flow.Step, len(phrases))
	for i, text := range phrases {
		steps[i] = flow.Step{Action: flow.WaitFor, Text: d.template(text)}
		if args.Gone {
			steps[i].Action = flow.WaitGone
		}
		if limit > flow.DefaultTimeout {
			steps[i].Timeout = limit
		}
	}
	return steps
}
