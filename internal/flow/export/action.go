package export

import (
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
	"enter": "Enter", "tab": "Tab", "escape": "Escape", "space": "Space", "shift": "Shift", "alt": "Alt", "control": "Control",
}

// action writes the one call that does a step.
func (s *script) action(step flow.Step) string {
	switch step.Action {
	case flow.Navigate:
		return s.call("page", "goto", s.address(step.Text))
	case flow.Back:
		return s.call("page", "goBack")
	case flow.Forward:
		return s.call("page", "goForward")
	case flow.Reload:
		return s.call("page", "reload")
	case flow.Screenshot:
		options := []any{option{"path", s.quote(fmt.Sprintf("screenshot-%d.png", len(s.Lines)))}}
		if step.FullPage {
			options = append(options, option{"fullPage", s.yes})
		}
		return s.call("page", "screenshot", options...)
	case flow.Wait:
		if step.Pause > 0 {
			return s.call("page", "waitForTimeout", step.Pause.Milliseconds())
		}
		return s.call("page", "waitForLoadState")
	case flow.Fill, flow.Select, flow.Check, flow.Uncheck, flow.Upload:
		s.lastFilled = step.Target
		return s.fill(step)
	default:
		return s.gesture(step)
	}
}

func (s *script) fill(step flow.Step) string {
	if step.Action == flow.Fill && step.Target.Role == "radio" { // the value names another radio of the group
		step = flow.Step{Action: flow.Check, Target: flow.Target{Role: "radio", Name: step.Text, Frame: step.Target.Frame}}
	}
	field := s.locator(step.Target, true)
	switch step.Action {
	case flow.Select:
		s.Chooses = true
		return fmt.Sprintf("choose(%s, %s)", field, s.typedText(step.Text))
	case flow.Check, flow.Uncheck:
		return s.call(field, string(step.Action))
	case flow.Upload:
		files := make([]string, len(step.Files))
		for i, file := range step.Files {
			files[i] = s.text(file)
		}
		return s.call(field, "setInputFiles", "["+strings.Join(files, ", ")+"]")
	default:
		return s.call(field, "fill", s.typedText(step.Text))
	}
}

func (s *script) gesture(step flow.Step) string {
	switch step.Action {
	case flow.Press:
		if step.Target.IsZero() {
			return s.call("page.keyboard", "press", s.text(playwrightKey(step.Text)))
		}
		return s.call(s.locator(step.Target, true), "press", s.text(playwrightKey(step.Text)))
	case flow.Scroll:
		if !step.Target.IsZero() {
			s.do(s.call(s.locator(step.Target, false), "hover"))
		}
		return s.call("page.mouse", "wheel", wheel[step.Text][0], wheel[step.Text][1])
	case flow.Hover:
		return s.call(s.locator(step.Target, false), "hover")
	case flow.Drag:
		return s.call(s.locator(step.Target, false), "dragTo", s.locator(step.To, false))
	case flow.Submit:
		return s.submit(step.Target)
	default:
		return s.click(step)
	}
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
	if step.X != nil && step.Y != nil {
		options = append(options, option{"position", fmt.Sprintf(`{ "x": %g, "y": %g }`, *step.X, *step.Y)})
	}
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
