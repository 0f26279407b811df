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
	var last wire.Outcome
	var filled, typed []string
	var err error
	for i, field := range fields {
		var outcome wire.Outcome
		outcome, err = field.fill(ctx, k, r, c.Brisk || i < len(fields)-1)
		if outcome.Page != nil || outcome.Dialog != nil {
			last = outcome
		}
		if err != nil {
			err = failedAt(i, len(fields), err)
			break
		}
		if outcome.Unchosen {
			typed = append(typed, view.Label(*outcome.Control))
		} else {
			filled = append(filled, view.Label(*outcome.Control))
		}
	}
	r.Trace.Control = nil  // the trace has them as fields
	last.Unchanged = false // the last field cannot speak for those before it
	k.report(r, describeFill(filled, typed), last)
	return err
}

// failedAt says how far a fill of several fields came.
func failedAt(i, count int, err error) error {
	fault, isFault := errors.AsType[*result.Error](err)
	if !isFault || count == 1 {
		return err
	}
	const format = "field %d of %d: %s; those before it were filled, and those after it were not"
	return result.Errorf(fault.Kind, format, i+1, count, fault.Message).With(fault.Remedy)
}

// describeFill tells the fields that have their value from those that only offer suggestions for it.
func describeFill(filled, typed []string) string {
	var sentences []string
	if len(filled) > 0 {
		sentences = append(sentences, "Filled "+strings.Join(filled, ", "))
	}
	if len(typed) > 0 {
		sentences = append(sentences, "Typed into "+strings.Join(typed, ", "))
	}
	return strings.Join(sentences, ". ")
}

func (f Field) fill(ctx context.Context, k *Kit, r *Reply, brisk bool) (wire.Outcome, error) {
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

	action := wire.Action{Kind: wire.ActFill, Index: control.Index, Text: text, Secret: secret, Brisk: brisk}
	outcome, err := k.send(ctx, r, action)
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
