package export

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/theseus/theseus/internal/flow"
)

// wheel gives how far each direction of a scroll turns the wheel, in pixels.
var wheel = map[string][2]int{
	"up": {0, -600}, "down": {0, 600}, "left": {-600, 0}, "right": {600, 0}, "top": {0, -1e6}, "bottom": {0, 1e6},
}

// keyNames turns the short names a key may have here into Playwright's.
var keyNames = map[string]string{
	"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete",
	"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
	"enter": "Enter", "tab": "Tab", "escape": "Escape", "space": "Space",
	"shift": "Shift", "alt": "Alt", "control": "Control",
}

func (s *script) screenshot(step flow.Step) string {
	options := []any{option{"path", s.quote(fmt.Sprintf("screenshot-%d.png", len(s.Lines)))}}
	if step.FullPage {
		options = append(options, option{"fullPage", s.yes})
	}
	return s.call("page", "screenshot", options...)
}

func (s *script) fill(step flow.Step) string {
	if step.Action == flow.Fill && step.Target.Role == "radio" { // the value names another radio of the group
		radio := flow.Target{Role: "radio", Name: step.Text, Frame: step.Target.Frame}
		step = flow.Step{Action: flow.Check, Target: radio}
	}
	field := s.locator(step.Target, true)
	switch step.Action {
	case flow.Select:
		var several []string
		if json.Unmarshal([]byte(step.Text), &several) == nil && several != nil {
			return s.call(field, "selectOption", listOf(several, s.text))
		}
		s.Chooses = true
		return fmt.Sprintf("choose(%s, %s)", field, s.typedText(step.Text))
	case flow.Check, flow.Uncheck:
		return s.call(field, string(step.Action))
	case flow.Upload:
		return s.call(field, "setInputFiles", listOf(step.Files, s.text))
	default:
		return s.call(field, "fill", s.typedText(step.Text))
	}
}

func (s *script) press(step flow.Step) string {
	key := s.text(playwrightKey(step.Text))
	if step.Target.IsZero() {
		return s.call("page.keyboard", "press", key)
	}
	return s.call(s.locator(step.Target, true), "press", key)
}

func (s *script) scroll(step flow.Step) string {
	if !step.Target.IsZero() {
		s.do(s.call(s.locator(step.Target, false), "hover"))
	}
	return s.call("page.mouse", "wheel", wheel[step.Text][0], wheel[step.Text][1])
}

func (s *script) drag(step flow.Step) string {
	arguments := []any{s.locator(step.To, false)}
	arguments = appendPoint(arguments, "sourcePosition", step.X, step.Y)
	arguments = appendPoint(arguments, "targetPosition", step.ToX, step.ToY)
	return s.call(s.locator(step.Target, false), "dragTo", arguments...)
}

func appendPoint(arguments []any, name string, x, y *float64) []any {
	if x == nil || y == nil {
		return arguments
	}
	return append(arguments, option{name, fmt.Sprintf(`{ "x": %g, "y": %g }`, *x, *y)})
}

func playwrightKey(chord string) string {
	keys := strings.Split(chord, "+")
	for i, key := range keys {
		if name, ok := keyNames[strings.ToLower(key)]; ok {
			keys[i] = name
		}
	}
	return strings.Join(keys, "+")
}

func (s *script) click(step flow.Step) string {
	var options []any
	if step.Right {
		options = append(options, option{"button", `"right"`})
	}
	if step.NewTab {
		options = append(options, option{"modifiers", `["ControlOrMeta"]`})
	}
	options = appendPoint(options, "position", step.X, step.Y)
	method := "click"
	if step.Double {
		method = "dblclick"
	}
	return s.call(s.locator(step.Target, false), method, options...)
}

// submit presses the button named, or else the first submit button of the field's form.
func (s *script) submit(target flow.Target) string {
	if target.Role == "button" {
		return s.call(s.locator(target, false), "click")
	}
	if _, recorded := s.controls[target]; recorded { // a run names a field only when its form had no button
		return s.call(s.locator(target, true), "press", `"Enter"`)
	}
	if target.IsZero() {
		target = s.lastFilled
	}
	form := s.call("page", "locator", `"form"`)
	if !target.IsZero() {
		form = s.call(s.locator(target, true), "locator", `"xpath=ancestor::form[1]"`)
	}
	return s.call(s.call(s.call(form, "locator", `"[type=submit], button:not([type])"`), "nth", 0), "click")
}
