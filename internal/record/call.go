package record

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/wire"
)

// A Call is a line of trace.jsonl.
type Call struct {
	// Number is the call's place in the trace, from 1. [Run.AddCall] sets it.
	Number int       `json:"n"`
	At     time.Time `json:"at"`
	Tool   string    `json:"tool"`
	// Args are the tool's arguments, as [ArgsOf] gives them. In the file, a typed
	// "value" has become "value_length" and "value_typed", the N of its {{typed:N}};
	// likewise a dialog's "text", and a "key" that types a character.
	Args map[string]any `json:"args"`
	// Result is the beginning of the text the agent got.
	Result     string `json:"result"`
	Failed     bool   `json:"failed,omitempty"`
	Fault      string `json:"fault,omitempty"`
	DurationMS int64  `json:"duration_ms"`
	// URL is the page's address after the call.
	URL string `json:"url,omitempty"`
	// Screenshot is relative to the run's folder.
	Screenshot string `json:"screenshot,omitempty"`
	// Control is what an action was aimed at, and To where a drag dropped it.
	Control *Control `json:"control,omitempty"`
	To      *Control `json:"to,omitempty"`
	// Fields are the inputs of a fill, in the order of its arguments.
	Fields []Control `json:"fields,omitempty"`
	// OpenedTab is true when the call left a new tab current.
	OpenedTab bool `json:"opened_tab,omitempty"`
}

// A Control names a control in a way that another session can find it again.
type Control struct {
	Role  string `json:"role"`
	Name  string `json:"name"`
	Frame string `json:"frame,omitempty"`
	// Rank counts from 1 among the controls of equal role, name and frame.
	Rank int `json:"rank"`
	// Equals is how many such controls the page had, this one included, or 0 if unknown.
	Equals int `json:"equals,omitempty"`
	// Fallback is true when Name is no accessible name but was taken from nearby.
	Fallback bool `json:"fallback,omitempty"`
	// Input is a filled control's type, and ValueLength the characters it was given.
	Input       string `json:"input,omitempty"`
	ValueLength int    `json:"value_length,omitempty"`
}

// A Write is a line of captured_writes.jsonl.
type Write struct {
	At time.Time `json:"at"`
	// Call is the [Call.Number] of the call during or after which it was made.
	Call int `json:"call"`
	// Background is true when no action caused it, as with a heartbeat.
	Background bool `json:"background,omitempty"`
	wire.Write
}

// ArgsOf returns the JSON form of a call's arguments, not yet redacted.
func ArgsOf(call any) map[string]any {
	args := map[string]any{}
	if data, err := json.Marshal(call); err == nil {
		_ = json.Unmarshal(data, &args) // what is no object has no arguments
	}
	if args == nil {
		return map[string]any{}
	}
	return args
}

// maxResultBytes keeps a trace small when the agent reads large pages.
const maxResultBytes = 4000

var secretReference = regexp.MustCompile(`^\{\{secret:[A-Za-z_]\w*\}\}$`)

// redactCall learns what call typed, and returns a copy of it that is fit for the file.
func (t *typedValues) redactCall(call Call) Call {
	call.Args = ArgsOf(call.Args)
	t.hideTyped(call.Tool, call.Args, call.Fields)
	for name, value := range call.Args {
		text, ok := value.(string)
		switch {
		case !ok, !takesFreeText(name):
		case strings.HasSuffix(name, "url"):
			call.Args[name] = t.redactURL(text)
		default:
			call.Args[name] = t.redactText(text)
		}
	}
	call.Result = t.redactText(beginning(call.Result, maxResultBytes))
	call.URL = t.redactURL(call.URL)
	call.Control, call.To = t.redactControl(call.Control), t.redactControl(call.To)
	return call
}

// takesFreeText is false for arguments that name something and so cannot repeat what was typed.
func takesFreeText(argument string) bool {
	switch argument {
	case "label", "value", "key", "action", "direction", "kind":
		return false
	}
	return true
}

func (t *typedValues) hideTyped(tool string, args map[string]any, inputs []Control) {
	switch tool {
	case "fill":
		fields, _ := args["fields"].([]any)
		if _, ok := args["value"]; ok {
			fields = append([]any{args}, fields...)
		}
		for i, field := range fields {
			if field, ok := field.(map[string]any); ok && (len(inputs) != len(fields) || !isTick(inputs[i], field["value"])) {
				t.hide(field, "value")
			}
		}
	case "dialog":
		t.hide(args, "text")
	case "press_key":
		key, _ := args["key"].(string)
		if key = strings.TrimPrefix(key, "Shift+"); key != " " && utf8.RuneCountInString(key) == 1 {
			t.hide(args, "key")
		}
	}
}

var tickWord = regexp.MustCompile(`(?i)^(?:true|false|yes|no|on|off|(?:un)?checked|1|0)$`)

// isTick reports whether a value only says that a box is ticked or not, which is no typed text.
func isTick(input Control, value any) bool {
	text, _ := value.(string)
	return (input.Input == "checkbox" || input.Input == "radio") && tickWord.MatchString(text)
}

func (t *typedValues) hide(args map[string]any, name string) {
	value, ok := args[name].(string)
	if !ok || secretReference.MatchString(value) {
		return
	}
	delete(args, name)
	args[name+"_length"] = utf8.RuneCountInString(value)
	args[name+"_typed"] = t.add(value)
}

func (t *typedValues) redactControl(control *Control) *Control {
	if control == nil {
		return nil
	}
	redacted := *control
	redacted.Name, redacted.Frame = t.redactText(control.Name), t.redactText(control.Frame)
	return &redacted
}

// beginning cuts text between lines or words where it can, so that no half of a
// value is left for the redaction to miss.
func beginning(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = text[:limit]
	if end := strings.LastIndexByte(text, '\n'); end > limit/2 {
		return text[:end] + "\n…"
	}
	if end := strings.LastIndexByte(text, ' '); end > 0 {
		text = text[:end]
	}
	return strings.ToValidUTF8(text, "") + " …"
}
