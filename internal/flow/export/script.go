package export

import (
	"bytes"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/text/termsafe"
)

//go:embed *.tmpl
var templates embed.FS

// A script is a Playwright test being written. Its exported fields fill the language's template.
type script struct {
	*language
	*Draft

	Variables []flow.Variable
	Lines     []string
	// These say which imports and helpers the lines need.
	Frames, Patterns, Resolves, Tabs, Chooses bool
	lastFilled                                flow.Target
}

func (d *Draft) script(l *language) ([]byte, error) {
	s := &script{language: l, Draft: d, Variables: d.Flow.Used()}
	s.do(s.call("page", "goto", s.text(d.Flow.StartURL)))
	for i, step := range d.Flow.Steps {
		s.addStep(i, step)
	}
	for _, text := range d.Flow.Criterion {
		s.addExpectation(flow.Step{Action: flow.WaitFor, Text: text})
	}
	functions := template.FuncMap{"quote": l.quote, "line": termsafe.Line, "identifier": identifier}
	page, err := template.New(l.template).Funcs(functions).ParseFS(templates, l.template)
	if err != nil {
		return nil, err
	}
	var code bytes.Buffer
	err = page.Execute(&code, s)
	return code.Bytes(), err
}

var notIdentifier = regexp.MustCompile(`[^a-z0-9]+`)

func identifier(name string) string {
	return strings.TrimSuffix(notIdentifier.ReplaceAllString("test "+strings.ToLower(name), "_"), "_")
}

func (s *script) add(code string) { s.Lines = append(s.Lines, strings.Split(code, "\n")...) }
func (s *script) do(code string)  { s.add(fmt.Sprintf(s.statement, code)) }

var secretReference = regexp.MustCompile(`\{\{secret:([A-Za-z_]\w*)\}\}`)

// text writes the expression for a template.
func (s *script) text(template string) string {
	var terms []string
	for _, piece := range flow.Pieces(template) {
		if piece.Variable == "" {
			terms = append(terms, s.quote(piece.Text))
			continue
		}
		if !slices.ContainsFunc(s.Variables, func(v flow.Variable) bool { return v.Name == piece.Variable }) {
			s.Variables = append(s.Variables, flow.Variable{Name: piece.Variable, About: "a secret"})
		}
		terms = append(terms, fmt.Sprintf(s.variable, piece.Variable))
	}
	if len(terms) == 0 {
		return `""`
	}
	return strings.Join(terms, " + ")
}

// typedText is text for what a step types, where a secret becomes a variable of its name.
func (s *script) typedText(template string) string {
	return s.text(secretReference.ReplaceAllString(template, "$${$1}"))
}

func (s *script) addStep(index int, step flow.Step) {
	s.Tabs = s.Tabs || step.NewTab || s.opensTab[index] || step.Action == flow.SwitchTab || step.Action == flow.CloseTab
	switch step.Action {
	case flow.Accept, flow.Dismiss: // answered by the handler set before the step that opens the dialog
	case flow.Note:
		s.add(fmt.Sprintf(s.comment, termsafe.Line(step.Text)))
	case flow.WaitFor, flow.WaitGone:
		s.addExpectation(step)
	case flow.SwitchTab, flow.CloseTab:
		s.addTabStep(step)
	default:
		if answers := s.answers(index + 1); answers != "" {
			s.add(answers + s.end)
		}
		s.addAction(index, step)
	}
}

func (s *script) addAction(index int, step flow.Step) {
	if s.controls[step.Target].Fallback {
		s.add(fmt.Sprintf(s.comment, "Check this locator: the page gives the control no name of its own."))
	}
	switch {
	case step.Action == flow.Navigate && step.NewTab:
		s.add(fmt.Sprintf(s.newPage, s.address(step.Text)))
	case step.NewTab || s.opensTab[index]:
		s.add(fmt.Sprintf(s.inNewTab, s.action(step)))
	default:
		s.do(s.action(step))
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

func (s *script) addExpectation(step flow.Step) {
	var options []any
	if step.Timeout > 0 {
		options = []any{option{"timeout", strconv.FormatInt(step.Timeout.Milliseconds(), 10)}}
	}
	if s.Frames && step.Action == flow.WaitFor {
		s.do(fmt.Sprintf("%s(page, %s, %d)", s.spell("expectInAnyFrame"), s.text(step.Text), max(step.Timeout, flow.DefaultTimeout).Milliseconds()))
		return
	}
	shown := "expect(" + s.call(s.call("page", "getByText", s.text(step.Text)), "filter", option{"visible", s.yes}) + ")"
	method := "toHaveCount"
	if step.Action == flow.WaitFor {
		method = s.found
	}
	s.do(s.call(shown, method, append([]any{0}, options...)...))
}

func (s *script) addTabStep(step flow.Step) {
	tab := "page"
	if step.Tab > 0 {
		tab = fmt.Sprintf("tabs[%d]", step.Tab-1)
	}
	if step.Action == flow.SwitchTab {
		s.add("page = " + tab + s.end)
		return
	}
	s.do(s.call(tab, "close"))
	s.add(s.lastPage)
}

func (s *script) address(template string) string {
	if strings.HasPrefix(template, "http://") || strings.HasPrefix(template, "https://") {
		return s.text(template)
	}
	s.Resolves = true
	return fmt.Sprintf(s.resolve, s.text(template))
}
