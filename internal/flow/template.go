package flow

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A Piece of a template is either literal Text or the name of a Variable.
type Piece struct{ Text, Variable string }

var (
	dollarsAndBrace = regexp.MustCompile(`\$+\{`)
	variableName    = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

	errBadVariable = errors.New("write a variable as ${NAME}, with letters, digits and _; for the text itself write $${")
)

// Literal returns the template that stands for text and names no variable.
func Literal(text string) string {
	return dollarsAndBrace.ReplaceAllStringFunc(text, func(run string) string { return run[:len(run)-1] + run })
}

// Pieces splits a template. Before a brace, $$ is one dollar sign and a lone $
// starts a variable. What follows a malformed variable is literal.
func Pieces(template string) []Piece {
	pieces, _ := split(template)
	return pieces
}

func split(template string) (pieces []Piece, err error) {
	text := ""
	for {
		span := dollarsAndBrace.FindStringIndex(template)
		if span == nil {
			break
		}
		dollars := span[1] - span[0] - 1
		text += template[:span[0]+dollars/2]
		template = template[span[1]:]
		if dollars%2 == 0 {
			text += "{"
			continue
		}
		name, rest, closed := strings.Cut(template, "}")
		if !closed || !variableName.MatchString(name) {
			text, err = text+"${", errBadVariable
			break
		}
		pieces = append(pieces, Piece{Text: text}, Piece{Variable: name})
		text, template = "", rest
	}
	pieces = append(pieces, Piece{Text: text + template})
	return slices.DeleteFunc(pieces, func(p Piece) bool { return p == Piece{} }), err
}

// Bind returns the flow with each variable replaced by what lookup gives, or
// else its default. A variable with neither is a problem in the [*Error].
func (f *Flow) Bind(lookup func(name string) (string, bool)) (*Flow, error) {
	bound := *f
	bound.Criterion, bound.Steps = slices.Clone(f.Criterion), slices.Clone(f.Steps)
	for i := range bound.Steps {
		bound.Steps[i].Files = slices.Clone(bound.Steps[i].Files)
	}
	refusal := &Error{File: f.File}
	missing := map[string]bool{}
	bound.eachTemplate(func(line int, template *string) {
		var text strings.Builder
		for _, piece := range Pieces(*template) {
			value, found := piece.Text, true
			if piece.Variable != "" {
				value, found = f.valueOf(piece.Variable, lookup)
			}
			if !found && !missing[piece.Variable] {
				missing[piece.Variable] = true
				refusal.add(line, "${%s} has no value; set it in the environment or pass --var %[1]s=VALUE", piece.Variable)
			}
			text.WriteString(value)
		}
		*template = text.String()
	})
	if len(missing) == 0 {
		bound.checkBound(refusal)
	}
	if len(refusal.Problems) > 0 {
		return nil, refusal
	}
	return &bound, nil
}

// checkBound refuses values that would make a check pass on any page.
func (f *Flow) checkBound(refusal *Error) {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	if !isWebAddress(f.StartURL) {
		refusal.add(f.StartLine, "with its variables filled in, start_url is not an http or https address")
	}
	if slices.ContainsFunc(f.Criterion, blank) {
		refusal.add(f.CriterionLine, "with its variables filled in, a phrase of the criterion is empty")
	}
	for _, step := range f.Steps {
		if (step.Action == WaitFor || step.Action == WaitGone) && blank(step.Text) {
			refusal.add(step.Line, "with its variables filled in, the text to wait for is empty")
		}
	}
}

func (f *Flow) valueOf(name string, lookup func(string) (string, bool)) (string, bool) {
	if value, found := lookup(name); found {
		return value, true
	}
	if i := f.variableIndex(name); i >= 0 && f.Variables[i].Default != nil {
		return *f.Variables[i].Default, true
	}
	return "", false
}

func (f *Flow) variableIndex(name string) int {
	return slices.IndexFunc(f.Variables, func(v Variable) bool { return v.Name == name })
}

// Used returns the variables the templates name, declared or not, in order of first use.
func (f *Flow) Used() []Variable {
	var used Flow
	f.eachTemplate(func(_ int, template *string) {
		for _, piece := range Pieces(*template) {
			if piece.Variable == "" || used.variableIndex(piece.Variable) >= 0 {
				continue
			}
			variable := Variable{Name: piece.Variable}
			if i := f.variableIndex(piece.Variable); i >= 0 {
				variable = f.Variables[i]
			}
			used.Variables = append(used.Variables, variable)
		}
	})
	return used.Variables
}

func (f *Flow) eachTemplate(visit func(line int, template *string)) {
	visit(f.StartLine, &f.StartURL)
	for i := range f.Steps {
		s := &f.Steps[i]
		for _, template := range []*string{&s.Target.Name, &s.Target.Frame, &s.Target.Near, &s.To.Name, &s.To.Frame, &s.To.Near, &s.Text} {
			visit(s.Line, template)
		}
		for j := range s.Files {
			visit(s.Line, &s.Files[j])
		}
	}
	for i := range f.Criterion {
		visit(f.CriterionLine, &f.Criterion[i])
	}
}
