package export

import (
	"fmt"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// addStep writes a step, and then the wait for what the run saw it bring about.
func (s *script) addStep(index int) {
	step := s.Flow.Steps[index]
	switch step.Action {
	case flow.Click:
		s.addInput(index, s.click(step))
	case flow.Fill, flow.Select, flow.Check, flow.Uncheck, flow.Upload:
		s.lastFilled = step.Target
		s.addInput(index, s.fill(step))
	case flow.Submit:
		s.addInput(index, s.submit(step.Target))
	case flow.Press:
		s.addInput(index, s.press(step))
	case flow.Hover:
		s.addInput(index, s.call(s.locator(step.Target, false), "hover"))
	case flow.Scroll:
		s.addInput(index, s.scroll(step))
	case flow.Drag:
		s.addInput(index, s.drag(step))
	case flow.Accept, flow.Dismiss: // answered by the handler set before the step that opens the dialog
	case flow.Navigate:
		s.addNavigate(index)
	case flow.Back:
		s.addLeaving(index, s.call("page", "goBack"))
	case flow.Forward:
		s.addLeaving(index, s.call("page", "goForward"))
	case flow.Reload:
		s.addLeaving(index, s.call("page", "reload"))
	case flow.SwitchTab:
		s.add("page = " + s.tab(step.Tab) + s.end)
	case flow.CloseTab:
		s.addLeaving(index, s.call(s.tab(step.Tab), "close"))
		s.add(s.lastPage)
	case flow.WaitFor, flow.WaitGone:
		s.addExpectation(step.Text, step.Action == flow.WaitGone, step.Timeout)
	case flow.Wait:
		s.addPause(step)
	case flow.Screenshot:
		s.do(s.screenshot(step))
	case flow.Note:
		s.add(fmt.Sprintf(s.comment, termsafe.Line(step.Text)))
	}
	s.awaitWrites(s.effects[index].writes)
}

// addInput writes a step that uses the page, and may set off requests.
func (s *script) addInput(index int, code string) {
	step, seen := s.Flow.Steps[index], s.effects[index]
	s.addAnswers(index)
	if s.controls[step.Target].Fallback {
		s.add(fmt.Sprintf(s.comment, "Check this locator: the page gives the control no name of its own."))
	}
	s.unsettled = true
	switch {
	case step.NewTab || seen.opensTab:
		s.Tabs = true
		s.add(fmt.Sprintf(s.inNewTab, code))
	case seen.loadsPage && len(seen.writes) == 0: // after a write, the real answer may load no page
		s.add(fmt.Sprintf(s.loading, code))
		s.unsettled = false
	default:
		s.do(code)
	}
}

// addLeaving writes a step that would cut short what earlier steps have set off.
func (s *script) addLeaving(index int, code string) {
	s.settle()
	s.addAnswers(index)
	s.do(code)
}

func (s *script) addNavigate(index int) {
	step := s.Flow.Steps[index]
	if !step.NewTab {
		s.addLeaving(index, s.call("page", "goto", s.url(step.Text)))
		return
	}
	s.Tabs = true
	s.add(fmt.Sprintf(s.newPage, s.url(step.Text)))
}

func (s *script) addPause(step flow.Step) {
	if step.Pause > 0 {
		s.do(s.call("page", "waitForTimeout", step.Pause.Milliseconds()))
	}
	s.unsettled = true
	s.settle()
}

// tab writes the tab with this number, or for 0 the current one.
func (s *script) tab(number int) string {
	s.Tabs = true
	if number == 0 {
		return "page"
	}
	return fmt.Sprintf("tabs[%d]", number-1)
}

// addAnswers sets the handler for the dialogs that a step opens.
func (s *script) addAnswers(index int) {
	if answers := s.answers(index + 1); answers != "" {
		s.add(answers + s.end)
	}
}

// answers writes the handler for the dialogs that the steps from index on answer.
func (s *script) answers(index int) string {
	if index == len(s.Flow.Steps) {
		return ""
	}
	var answer string
	switch step := s.Flow.Steps[index]; {
	case step.Action == flow.Dismiss:
		answer = "dialog.dismiss()"
	case step.Action != flow.Accept:
		return ""
	case step.Text == "":
		answer = "dialog.accept()"
	default:
		answer = s.call("dialog", "accept", s.typedText(step.Text))
	}
	if next := s.answers(index + 1); next != "" {
		answer = "(" + next + ", " + answer + ")"
	}
	return s.call("page", "once", `"dialog"`, fmt.Sprintf(s.handler, answer))
}
