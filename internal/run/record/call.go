package record

import (
	"encoding/json"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/text/lazy"
)

// A Call is a line of trace.jsonl.
type Call struct {
	// Number is the one in the call's status line: the start is 0. [Run.AddCall] sets it.
	// Runs of earlier releases count the start as 1.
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
	// Loaded is true when the call left the tab on a new document.
	Loaded bool `json:"loaded,omitempty"`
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

var secretReference = lazy.Compile(`^\{\{secret:[A-Za-z_]\w*\}\}$`)

// hideTyped learns the values that a call typed, and puts their lengths and numbers in their place.
func (d *door) hideTyped(tool string, args map[string]any, inputs []Control) {
	switch tool {
	case "fill":
		fields := filledFields(args)
		for i, field := range fields {
			var input Control
			if len(inputs) == len(fields) {
				input = inputs[i]
			}
			if !isTick(input, field["value"]) {
				d.hide(field, "value", input)
			}
		}
	case "dialog":
		d.hide(args, "text", Control{})
	case "press_key":
		key, _ := args["key"].(string)
		key = strings.TrimPrefix(key, "Shift+")
		if key != " " && utf8.RuneCountInString(key) == 1 {
			d.hide(args, "key", Control{})
		}
	}
}

// filledFields returns the arguments of each field that a fill names.
func filledFields(args map[string]any) []map[string]any {
	var fields []map[string]any
	if args["value"] != nil || args["value_typed"] != nil {
		fields = append(fields, args)
	}
	listed, _ := args["fields"].([]any)
	for _, field := range listed {
		if field, ok := field.(map[string]any); ok {
			fields = append(fields, field)
		}
	}
	return fields
}

var tickWord = lazy.Compile(`(?i)^(?:true|false|yes|no|on|off|(?:un)?checked|1|0)$`)

// isTick reports whether a value only says that a box is ticked or not, which is no typed text.
func isTick(input Control, value any) bool {
	text, _ := value.(string)
	return (input.Input == "checkbox" || input.Input == "radio") && tickWord.MatchString(text)
}

func (d *door) hide(args map[string]any, name string, input Control) {
	value, ok := args[name].(string)
	if !ok || secretReference.MatchString(value) {
		return
	}
	delete(args, name)
	args[name+"_length"] = utf8.RuneCountInString(value)
	args[name+"_typed"] = d.learn(value, input)
}

// learn returns the number of a value that was typed into input.
func (d *door) learn(value string, input Control) int {
	number := d.typed.Add(value)
	if d.private.Number(value) == 0 && isPrivate(value, input) {
		d.private.AddAs(value, number)
		d.latest.AddAs(value, number)
	}
	return number
}

// minPrivateBytes keeps quantities and years from counting as private.
const minPrivateBytes = 6

// isPrivate reports whether a value is one that earlier text would not hold by chance. A search
// for "rope", or a choice from a list, says nothing of the pages that showed that word before.
func isPrivate(value string, input Control) bool {
	switch {
	case input.Input == "select" || input.Input == "radio":
		return false
	case strings.Contains(strings.ToLower(input.Name), strings.ToLower(value)): // the password "password"
		return false
	case input.Input == "password" || redact.NamesCredential(input.Name):
		return true
	}
	oneWord := !strings.Contains(value, " ") || !strings.ContainsFunc(value, unicode.IsLetter)
	return len(value) >= minPrivateBytes && oneWord && strings.ContainsAny(value, "0123456789@!#$%&*_")
}

// beginning cuts text between lines or words where it can, so that no half of a
// value is left for the redaction to miss.
func beginning(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = cut.Bytes(text, limit)
	if end := strings.LastIndexByte(text, '\n'); end > limit/2 {
		return text[:end] + "\n…"
	}
	if end := strings.LastIndexByte(text, ' '); end > 0 {
		text = text[:end]
	}
	return text + " …"
}
