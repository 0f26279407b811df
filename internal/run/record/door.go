package record

import (
	"maps"
	"slices"
	"strings"
)

// A door redacts all that a run stores. It learns from the calls that pass it what was typed.
// The zero value has learnt nothing.
type door struct {
	typed typedValues
	// private has those of the typed values that a page would not show by chance, such as passwords.
	// They are also removed from what was stored before they were typed.
	private typedValues
	// latest has the private values that the last call was the first to type.
	latest typedValues
}

// summary returns a copy of s that is fit for the file.
func (d *door) summary(s Summary) Summary {
	s = s.clone()
	s.StartURL = d.private.redactURL(s.StartURL)
	for _, text := range []*string{&s.Goal, &s.Criterion, &s.Reason} {
		*text = d.typed.redactText(*text)
	}
	for _, lines := range [][]string{s.Matched, s.CausedWrites} {
		for i := range lines {
			lines[i] = d.typed.redactText(lines[i])
		}
	}
	for _, lines := range [][]string{s.Notes, s.WriteBlockGaps} {
		for i := range lines {
			lines[i] = d.private.redactText(lines[i])
		}
	}
	for i := range s.Refusals {
		s.Refusals[i].Detail = d.typed.redactText(s.Refusals[i].Detail)
	}
	for i := range s.SuspectedWrites {
		s.SuspectedWrites[i] = d.typed.redactWrite(s.SuspectedWrites[i])
	}
	for i := range s.ExpectedWrites {
		s.ExpectedWrites[i] = d.typed.redactExpected(s.ExpectedWrites[i])
	}
	for i := range s.NamedReads {
		s.NamedReads[i].Request = d.typed.redactText(s.NamedReads[i].Request)
	}
	for i := range s.Answers {
		answer := &s.Answers[i]
		answer.Request = d.typed.redactText(answer.Request)
		answer.Control = d.typed.redactText(answer.Control)
	}
	return s
}

// redactExpected returns a copy of w that keeps the text of no value.
func (t *typedValues) redactExpected(w ExpectedWrite) ExpectedWrite {
	w.Path = t.redactPath(w.Path)
	w.Values = maps.Clone(w.Values)
	for name, text := range w.Values {
		number, typed := t.numbers[text]
		switch {
		case typed:
			w.Values[name] = typedPlaceholder(number)
		case !secretReference.MatchString(text):
			w.Values[name] = typedPiece
		}
	}
	return w
}

// call learns what call typed, and returns a copy of it that is fit for the file.
func (d *door) call(call Call) Call {
	call.Args = ArgsOf(call.Args)
	d.latest = typedValues{}
	d.hideTyped(call.Tool, call.Args, call.Fields)
	call.Result = beginning(call.Result, maxResultBytes)
	d.typed.learnTokens(call.URL)
	if address, ok := call.Args["url"].(string); ok {
		d.typed.learnTokens(address)
	}
	return d.private.redactNames(d.typed.redactCall(call))
}

// redactCall returns a copy of call without the values, in all that may repeat what was typed.
func (t *typedValues) redactCall(call Call) Call {
	call.Args = maps.Clone(call.Args)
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
	call.Result = t.redactText(call.Result)
	call.URL = t.redactURL(call.URL)
	call.Control, call.To = t.redactControl(call.Control), t.redactControl(call.To)
	return call
}

// redactNames removes the values from the names of a call's fields. It changes call.Args in place.
func (t *typedValues) redactNames(call Call) Call {
	call.Fields = slices.Clone(call.Fields)
	for i := range call.Fields {
		call.Fields[i] = *t.redactControl(&call.Fields[i])
	}
	for _, field := range filledFields(call.Args) {
		if label, ok := field["label"].(string); ok {
			field["label"] = t.redactText(label)
		}
	}
	return call
}

// redactWrite returns a copy of w in which no name is a typed value or a token.
// Values stay: the user asked for those fields to be recorded.
func (t *typedValues) redactWrite(w Write) Write {
	path := w.Path
	w.Path = t.redactPath(path)
	w.Query, w.QueryUnnamed = t.withoutNames(w.Query, w.QueryUnnamed)
	w.Fields, w.UnnamedFields = t.withoutNames(w.Fields, w.UnnamedFields)
	if t.names(w.Action) {
		w.Action, w.ActionField = "", ""
	}
	if t.names(w.Operation) {
		w.Operation = ""
	}
	// An entry with a part taken out would match other requests, or none.
	if w.Entry != nil && (w.Path != path || t.redactText(w.Entry.String()) != w.Entry.String()) {
		w.Entry = nil
	}
	w.Why = t.redactText(w.Why)
	w.NearMiss = t.redactText(w.NearMiss)
	w.Cause.Name = t.redactText(w.Cause.Name)
	return w
}

// redactPath puts ":param" for each segment of a write's path that is a typed value or a token.
func (t *typedValues) redactPath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range slices.Backward(segments) {
		if t.names(segment) || tokenIn(segment, segments[:i]) != "" {
			segments[i] = ":param"
		}
	}
	return strings.Join(segments, "/")
}

// withoutNames moves the names that were typed into the count of those unnamed.
func (t *typedValues) withoutNames(names []string, unnamed int) ([]string, int) {
	kept := slices.DeleteFunc(slices.Clone(names), t.names)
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

func (t *typedValues) redactControl(control *Control) *Control {
	if control == nil {
		return nil
	}
	redacted := *control
	redacted.Name, redacted.Frame = t.redactText(control.Name), t.redactText(control.Frame)
	return &redacted
}
