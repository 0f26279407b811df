package flow

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/page/device"
	"github.com/theseus/theseus/internal/verdict"
)

// maxBoundBytes caps all of a flow's text with its variables filled in. It has room for the longest value in each step.
const maxBoundBytes = 16 << 20

// A binder fills in the templates of one flow.
type binder struct {
	lookup   func(name string) (string, bool)
	declared map[string]*Variable
	refusal  *Error
	missing  map[string]bool
	size     int
	tooLarge bool
}

// Bind returns the flow with each variable replaced by what lookup gives, or
// else its default. A variable with neither is a problem in the [*Error].
func (f *Flow) Bind(lookup func(name string) (string, bool)) (*Flow, error) {
	b := &binder{
		lookup: lookup, declared: f.variablesByName(), refusal: &Error{File: f.File}, missing: map[string]bool{},
	}
	bound := f.mapTemplates(b.fill)
	if len(b.refusal.Problems) == 0 {
		bound.checkBound(b.refusal)
	}
	if len(b.refusal.Problems) > 0 {
		return nil, b.refusal
	}
	return bound, nil
}

// fill measures as it goes, since a short flow can name a long value very many times.
func (b *binder) fill(line int, template string) string {
	if b.tooLarge {
		return ""
	}
	var text strings.Builder
	length := 0
	for _, piece := range Pieces(template) {
		value := piece.Text
		if piece.Variable != "" {
			value = b.valueOf(line, piece.Variable)
		}
		length += utf8.RuneCountInString(value)
		b.size += len(value)
		switch {
		case length > maxValueLength:
			b.refusal.add(line, "with its variables filled in, a text here is over %d characters", maxValueLength)
		case b.size > maxBoundBytes:
			b.refusal.add(line, "with its variables filled in, the flow is larger than %d MB", maxBoundBytes>>20)
		default:
			text.WriteString(value)
			continue
		}
		b.tooLarge = true
		return ""
	}
	return text.String()
}

func (b *binder) valueOf(line int, name string) string {
	if value, found := b.lookup(name); found {
		return value
	}
	if declared := b.declared[name]; declared != nil && declared.Default != nil {
		return *declared.Default
	}
	if !b.missing[name] {
		b.missing[name] = true
		b.refusal.add(line, "${%s} has no value; set it in the environment or pass --var %[1]s=VALUE", name)
	}
	return ""
}

// checkBound refuses values that would make a check pass on any page, or that no session would take.
func (f *Flow) checkBound(refusal *Error) {
	if !isWebAddress(f.StartURL) {
		refusal.add(f.StartLine, "with its variables filled in, start_url is not an http or https address")
	}
	if _, err := device.Named(f.Device); err != nil && f.Device != "" {
		refusal.add(f.DeviceLine, "with its variables filled in, device is none of %s", strings.Join(device.Names(), ", "))
	}
	if f.Criterion.Validate() != nil {
		refusal.add(f.CriterionLine, "with its variables filled in, a phrase of the criterion is empty")
	} else if !fitsASentence(f.Criterion) {
		refusal.add(f.CriterionLine, "this criterion cannot be checked as written; beside other items, "+
			"any takes no {not: …}, and beside not or any, a phrase holds only one kind of quote")
	}
	for _, step := range f.Steps {
		if syntaxes[step.Action].argument == phraseArgument && strings.TrimSpace(step.Text) == "" {
			refusal.add(step.Line, "with its variables filled in, the text to wait for is empty")
		}
	}
}

// fitsASentence reports whether the criterion keeps its meaning as the sentence that a session is given.
func fitsASentence(criterion verdict.Criterion) bool {
	if criterion.Plain() {
		return true
	}
	read, err := verdict.ParseCriterion(criterion.String())
	return err == nil && reflect.DeepEqual(read, criterion)
}

// Used returns the variables the templates name, declared or not, in order of first use.
func (f *Flow) Used() []Variable {
	var used []Variable
	declared, seen := f.variablesByName(), map[string]bool{}
	f.mapTemplates(func(_ int, template string) string {
		for _, piece := range Pieces(template) {
			name := piece.Variable
			switch {
			case name == "" || seen[name]:
			case declared[name] != nil:
				used = append(used, *declared[name])
			default:
				used = append(used, Variable{Name: name})
			}
			seen[name] = true
		}
		return template
	})
	return used
}

// mapTemplates returns a copy of the flow in which each template has passed through change.
func (f *Flow) mapTemplates(change func(line int, template string) string) *Flow {
	mapped := *f
	mapped.StartURL = change(f.StartLine, f.StartURL)
	mapped.Device = change(f.DeviceLine, f.Device)
	mapped.Steps = slices.Clone(f.Steps)
	for i := range mapped.Steps {
		s := &mapped.Steps[i]
		s.Files = slices.Clone(s.Files)
		texts := []*string{&s.Target.Name, &s.Target.Frame, &s.Target.Near, &s.To.Name, &s.To.Frame, &s.To.Near, &s.Text}
		for j := range s.Files {
			texts = append(texts, &s.Files[j])
		}
		for _, text := range texts {
			*text = change(s.Line, *text)
		}
	}
	mapped.Criterion = f.Criterion.Map(func(text string) string { return change(f.CriterionLine, text) })
	mapped.Writes = slices.Clone(f.Writes)
	for i := range mapped.Writes {
		w := &mapped.Writes[i]
		w.Values = maps.Clone(w.Values)
		for _, name := range slices.Sorted(maps.Keys(w.Values)) {
			w.Values[name] = change(w.Line, w.Values[name])
		}
	}
	return &mapped
}
