package export

import (
	"bytes"
	"embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/device"
	"github.com/theseus/theseus/internal/text/lazy"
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
	// Device is nil for Playwright's own, and Agent names Playwright's device whose user agent it has.
	Device *device.Device
	Agent  string
	// These say which imports and helpers the lines need.
	Frames, Patterns, Resolves, Tabs, Chooses, Searches, Watches, ChecksWrites bool

	declared   map[string]bool
	lastFilled flow.Target
	// unsettled is true when a step may have set off requests that the test has not waited for.
	unsettled bool
}

//exhaustive:enforce
var agents = map[device.Form]string{device.Desktop: "", device.Phone: "Pixel 7", device.Tablet: "Galaxy Tab S4"}

func (d *Draft) script(l *language) ([]byte, error) {
	s := &script{language: l, Draft: d, Variables: d.Flow.Used(), declared: map[string]bool{}}
	for _, variable := range s.Variables {
		s.declared[variable.Name] = true
	}
	if preset, err := device.Named(d.Flow.Device); err == nil {
		s.Device, s.Agent = &preset, agents[preset.Form]
	} else if d.Flow.Device != "" {
		d.warnf("the flow's device comes from a variable, so the test leaves it to Playwright's configuration")
	}
	s.addAnswers(-1)
	s.do(s.call("page", "goto", s.text(d.Flow.StartURL)))
	for i := range d.Flow.Steps {
		s.addStep(i)
	}
	s.addVerdict()

	functions := template.FuncMap{"quote": l.quote, "line": termsafe.Line, "identifier": identifier}
	page, err := template.New("playwright."+l.extension+".tmpl").Funcs(functions).
		ParseFS(templates, "*."+l.extension+".tmpl")
	if err != nil {
		return nil, err
	}
	var code bytes.Buffer
	err = page.Execute(&code, s)
	return code.Bytes(), err
}

var notIdentifier = lazy.Compile(`[^a-z0-9]+`)

func identifier(name string) string {
	return strings.TrimSuffix(notIdentifier.ReplaceAllString("test "+strings.ToLower(name), "_"), "_")
}

func (s *script) add(code string) { s.Lines = append(s.Lines, strings.Split(code, "\n")...) }
func (s *script) do(code string)  { s.add(fmt.Sprintf(s.statement, code)) }

var secretReference = lazy.Compile(`\{\{secret:([A-Za-z_]\w*)\}\}`)

// text writes the expression for a template.
func (s *script) text(template string) string {
	var terms []string
	for _, piece := range flow.Pieces(template) {
		if piece.Variable == "" {
			terms = append(terms, s.quote(piece.Text))
			continue
		}
		if !s.declared[piece.Variable] {
			s.declared[piece.Variable] = true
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

// url writes an address, which may be relative to the page.
func (s *script) url(template string) string {
	if strings.HasPrefix(template, "http://") || strings.HasPrefix(template, "https://") {
		return s.text(template)
	}
	s.Resolves = true
	return fmt.Sprintf(s.resolve, s.text(template))
}
