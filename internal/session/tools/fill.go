package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

// A Field is an input, named by Label or Index, and the value to give it.
type Field struct {
	Label string  `json:"label,omitempty"`
	Index int     `json:"index,omitempty"`
	Value *string `json:"value,omitempty"`
}

// Fill sets one input, or several in order.
type Fill struct {
	Field
	Fields []Field `json:"fields,omitempty"`
	// Brisk skips the wait for a page that reacts late to typing, which otherwise follows the last field.
	Brisk bool `json:"-"`
}

func (Fill) Tool() string { return "fill" }

func (c Fill) run(ctx context.Context, k *Kit, r *Reply) error {
	fields := c.Fields
	if c.Field != (Field{}) || len(fields) == 0 {
		fields = append([]Field{c.Field}, fields...)
	}
	for _, field := range fields {
		unnamed := field.Index == 0 && strings.TrimSpace(field.Label) == ""
		if unnamed || field.Value == nil {
			return badInput("each field needs a value, and a label or an index")
		}
	}
	last, filled, err := fillEach(ctx, k, r, fields)
	r.Trace.Control = nil  // the trace has them as fields
	last.Unchanged = false // the last field cannot speak for those before it
	k.report(r, "Filled "+strings.Join(filled, ", "), last)

	fault, isFault := errors.AsType[*result.Error](err)
	if !isFault || len(fields) == 1 {
		return err
	}
	const format = "field %d of %d: %s; those before it were filled, and those after it were not"
	return result.Errorf(fault.Kind, format, len(filled)+1, len(fields), fault.Message).With(fault.Remedy)
}

// fillEach stops at the first error. It returns the last outcome that shows the browser, and the fields filled.
func fillEach(ctx context.Context, k *Kit, r *Reply, fields []Field) (last wire.Outcome, filled []string, err error) {
	for _, field := range fields {
		outcome, err := field.fill(ctx, k, r)
		if outcome.Page != nil || outcome.Dialog != nil {
			last = outcome
		}
		if err != nil {
			return last, filled, err
		}
		filled = append(filled, view.Label(*outcome.Control))
	}
	return last, filled, nil
}

func (f Field) fill(ctx context.Context, k *Kit, r *Reply) (wire.Outcome, error) {
	text, secret, err := k.Browser.Vault.Expand(*f.Value)
	if err != nil {
		return wire.Outcome{}, err
	}
	control, err := f.find(ctx, k)
	if err != nil {
		return wire.Outcome{}, err
	}
	if control.Input == "password" { // now, since the page may send it at the first key
		k.Browser.Vault.NotePassword(text)
	}
	k.Judge.SeeTyped(*f.Value)

	outcome, err := k.send(ctx, r, wire.Action{Kind: wire.ActFill, Index: control.Index, Text: text, Secret: secret})
	if outcome.Control == nil {
		if err == nil {
			err = fmt.Errorf("the engine did not say what it filled in place of [%d]", control.Index)
		}
		return outcome, err
	}
	if outcome.Control.Input == "password" {
		k.Browser.Vault.NotePassword(text)
	}
	traced := *r.Trace.Control
	traced.ValueLength = utf8.RuneCountInString(*f.Value)
	r.Trace.Fields = append(r.Trace.Fields, traced)
	k.lastFilled = control.Index
	return outcome, err
}

// find returns the field's control. Of a number that no listing has, only the number is known.
func (f Field) find(ctx context.Context, k *Kit) (outline.Control, error) {
	if f.Index != 0 {
		if page := k.Browser.Listing(f.Index); page != nil {
			return *page.Control(f.Index), nil
		}
		return outline.Control{Index: f.Index}, nil
	}
	now, err := k.Browser.Read(ctx, 0)
	if err != nil {
		return outline.Control{}, err
	}
	return theOne(now, "field", f.Label, now.Fillable(f.Label))
}
