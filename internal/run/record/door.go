package record

import (
	"maps"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/run/redact"
)

// A filter removes what it knows from the parts of a record.
type filter struct{ redact.Known }

// A door redacts all that a run stores. It learns from the calls that pass it what was typed.
// The zero value has learnt nothing.
type door struct {
	typed filter
	// private has those of the typed values that a page would not show by chance, such as passwords.
	// They are also removed from what was stored before they were typed.
	private filter
	// latest has the private values that the last call was the first to type.
	latest filter
	// latestTokens are those that the last call was the first to have in an address.
	latestTokens []string
}

// summary returns a copy of s that is fit for the file.
func (d *door) summary(s Summary) Summary {
	s = s.clone()
	s.StartURL = d.private.URL(s.StartURL)
	for _, text := range []*string{&s.Goal, &s.Criterion, &s.Reason} {
		*text = d.typed.Text(*text)
	}
	for _, lines := range [][]string{s.Matched, s.CausedWrites} {
		for i := range lines {
			lines[i] = d.typed.Text(lines[i])
		}
	}
	for _, lines := range [][]string{s.Notes, s.WriteBlockGaps} {
		for i := range lines {
			lines[i] = d.private.Text(lines[i])
		}
	}
	for i := range s.Refusals {
		s.Refusals[i].Detail = d.typed.Text(s.Refusals[i].Detail)
	}
	for i := range s.SuspectedWrites {
		s.SuspectedWrites[i] = d.typed.redactWrite(s.SuspectedWrites[i])
	}
	for i := range s.ExpectedWrites {
		s.ExpectedWrites[i] = d.typed.redactExpected(s.ExpectedWrites[i])
	}
	for i := range s.NamedReads {
		s.NamedReads[i].Request = d.typed.Text(s.NamedReads[i].Request)
	}
	for i := range s.Answers {
		answer := &s.Answers[i]
		answer.Request = d.typed.Text(answer.Request)
		answer.Control = d.typed.Text(answer.Control)
	}
	return s
}

// redactExpected returns a copy of w that keeps the text of no value.
func (f *filter) redactExpected(w ExpectedWrite) ExpectedWrite {
	w.Path = f.Route(w.Path)
	w.Values = maps.Clone(w.Values)
	for name, text := range w.Values {
		number := f.Number(text)
		switch {
		case number > 0:
			w.Values[name] = redact.Placeholder(number)
		case !secretReference.MatchString(text):
			w.Values[name] = redact.SomeTyped
		}
	}
	return w
}

// call learns what call typed, and returns a copy of it that is fit for the file.
func (d *door) call(call Call) Call {
	call.Args = ArgsOf(call.Args)
	delete(call.Args, "expected_writes") // the summary has them, without their values
	d.latest = filter{}
	d.hideTyped(call.Tool, call.Args, call.Fields)
	call.Result = beginning(call.Result, maxResultBytes)
	opened, _ := call.Args["url"].(string)
	d.latestTokens = slices.Concat(d.typed.AddTokens(call.URL), d.typed.AddTokens(opened))
	return d.private.redactNames(d.typed.redactCall(call))
}

// redactCall returns a copy of call without the values, in all that may repeat what was typed.
func (f *filter) redactCall(call Call) Call {
	call.Args = maps.Clone(call.Args)
	for name, value := range call.Args {
		text, ok := value.(string)
		switch {
		case !ok, !takesFreeText(name):
		case strings.HasSuffix(name, "url"):
			call.Args[name] = f.URL(text)
		default:
			call.Args[name] = f.Text(text)
		}
	}
	call.Result = f.Text(call.Result)
	call.URL = f.URL(call.URL)
	call.Control, call.To = f.redactControl(call.Control), f.redactControl(call.To)
	return call
}

// redactBrief removes the values from the goal and the criterion of a run's first call, and from its result.
// It changes call.Args in place.
func (f *filter) redactBrief(call Call) Call {
	if call.Number > 0 {
		return call
	}
	for _, name := range []string{"goal", "success_criterion"} {
		if text, ok := call.Args[name].(string); ok {
			call.Args[name] = f.Text(text)
		}
	}
	call.Result = f.Text(call.Result)
	return call
}

// redactNames removes the values from the names of a call's fields. It changes call.Args in place.
func (f *filter) redactNames(call Call) Call {
	call.Fields = slices.Clone(call.Fields)
	for i := range call.Fields {
		call.Fields[i] = *f.redactControl(&call.Fields[i])
	}
	for _, field := range filledFields(call.Args) {
		if label, ok := field["label"].(string); ok {
			field["label"] = f.Text(label)
		}
	}
	return call
}

// redactWrite returns a copy of w in which no name is a typed value or a token.
// Values stay: the user asked for those fields to be recorded.
func (f *filter) redactWrite(w Write) Write {
	path := w.Path
	w.Path = f.Route(path)
	w.Query, w.QueryUnnamed = f.withoutNames(w.Query, w.QueryUnnamed)
	w.Fields, w.UnnamedFields = f.withoutNames(w.Fields, w.UnnamedFields)
	if f.Spells(w.Action) {
		w.Action, w.ActionField = "", ""
	}
	if f.Spells(w.Operation) {
		w.Operation = ""
	}
	if f.Spells(w.OperationName) {
		w.OperationName = ""
	}
	// An entry with a part taken out would match other requests, or none.
	if w.Entry != nil && (w.Path != path || f.Text(w.Entry.YAML()) != w.Entry.YAML()) {
		w.Entry = nil
	}
	w.Why = f.Text(w.Why)
	w.NearMiss = f.Text(w.NearMiss)
	w.Cause.Name = f.Text(w.Cause.Name)
	return w
}

// withoutNames moves the names that were typed into the count of those unnamed.
func (f *filter) withoutNames(names []string, unnamed int) ([]string, int) {
	kept := slices.DeleteFunc(slices.Clone(names), f.Spells)
	return kept, unnamed + len(names) - len(kept)
}

// takesFreeText is false for arguments that name something and so cannot repeat what was typed.
func takesFreeText(argument string) bool {
	switch argument {
	case "label", "value", "key", "action", "direction", "kind":
		return false
	}
	return true
}

func (f *filter) redactControl(control *Control) *Control {
	if control == nil {
		return nil
	}
	redacted := *control
	redacted.Name, redacted.Frame = f.Text(control.Name), f.Text(control.Frame)
	return &redacted
}
