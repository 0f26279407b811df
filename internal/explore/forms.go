package explore

import (
	"context"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/session/tools"
)

const (
	maxFormFields = 30
	// maxFillRounds allows for a field that fails, or that shows only once another is set.
	maxFillRounds = 3
)

var consentWords = anyOf(`agree|accept|consent|terms|acknowledge|understand`)

// fillForm sets the fields that belong with a control and have no value yet, and returns them.
func (e *explorer) fillForm(ctx context.Context, at scene, sender outline.Control) []outline.Control {
	var filled []outline.Control
	spent := map[int]bool{}
	for round := 0; round < maxFillRounds && len(filled) < maxFormFields; round++ {
		var fields []outline.Control
		var values []string
		for _, field := range e.page.fieldsToFill(sender, round == 0) {
			value, ok := e.valueFor(field)
			if ok && !spent[field.Index] && len(filled)+len(fields) < maxFormFields {
				fields, values = append(fields, field), append(values, value)
			}
		}
		if len(fields) == 0 {
			break
		}
		// A fill stops at the first field that fails. The rest get their turn in the next round.
		failed := e.fill(ctx, at, fields, values).Failed
		reached := true
		for _, field := range fields {
			spent[field.Index] = reached
			now := e.page.Control(field.Index)
			unchanged := now != nil && now.Value == field.Value && slices.Equal(now.States, field.States)
			if failed && unchanged {
				reached = false
			} else {
				filled = append(filled, field)
			}
		}
	}
	return filled
}

// fieldsToFill returns what a person would set before using sender.
func (l *layout) fieldsToFill(sender outline.Control, first bool) []outline.Control {
	all := l.fields[sender.Form]
	if sender.Input != "" && sender.Form == 0 {
		all = slices.DeleteFunc(slices.Clone(all), func(c outline.Control) bool { return c.Index != sender.Index })
	}
	chosen := map[string]bool{} // radio groups
	for _, field := range all {
		if field.Input == "radio" && has(field, "checked") {
			chosen[field.Field] = true
		}
	}
	searches := sender.Input != "" || sender.Submits && !sendWords.MatchString(plainLabel(sender.Name))
	var fields []outline.Control
	for _, field := range all {
		switch {
		case !editable(field):
		case field.Input == "search" && !searches:
		case field.Input == "radio":
			if !chosen[field.Field] {
				chosen[field.Field] = true
				fields = append(fields, field)
			}
		case needsValue(field), asksConsent(field):
			fields = append(fields, field)
		}
	}
	// A form that is filled in already may keep its button disabled until something changes.
	if i := slices.IndexFunc(all, isTyped); first && len(fields) == 0 && i >= 0 && has(sender, "disabled") {
		return all[i : i+1]
	}
	return fields
}

func asksConsent(field outline.Control) bool {
	return field.Input == "checkbox" && !has(field, "checked") && consentWords.MatchString(plainWords(field.Name))
}

// mendForm gives the fields that a form rejected other values. It reports whether sending again is worth a try.
func (e *explorer) mendForm(ctx context.Context, at scene, form, attempt int) bool {
	var fields []outline.Control
	var values []string
	for _, field := range e.page.fields[form] {
		if !has(field, "invalid") || !editable(field) {
			continue
		}
		var choices []string
		if isTyped(field) {
			choices = fallbackValues(field)
		} else if value, ok := e.valueFor(field); ok {
			choices = []string{value}
		}
		if attempt < len(choices) {
			fields, values = append(fields, field), append(values, choices[attempt])
		}
	}
	return len(fields) > 0 && len(fields) <= maxFormFields && !e.fill(ctx, at, fields, values).Failed
}

func (e *explorer) fill(ctx context.Context, at scene, fields []outline.Control, values []string) *move {
	// The form is sent next, so there is no need to wait for what typing brings about.
	call := tools.Fill{Brisk: true}
	for i, field := range fields {
		call.Fields = append(call.Fields, tools.Field{Index: field.Index, Value: &values[i]})
	}
	at.control = action{verb: actFill, control: fields[0]}.step()
	if len(fields) > 1 {
		at.control.Role, at.control.Name = "a field among", clean(strings.Join(fillStep(fields).Fields, ", "))
	}
	at.steps = then(at.steps, fillStep(fields))
	m := e.step(ctx, call)
	e.note(m, at)
	return m
}
