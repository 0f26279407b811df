package session

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/wire"
)

func (c Fill) perform(ctx context.Context, s *Session, r *reply) error {
	fields := c.Fields
	if c.Field != (Field{}) || len(fields) == 0 {
		fields = append([]Field{c.Field}, fields...)
	}
	for _, field := range fields {
		if field.Value == nil || field.Index == 0 && strings.TrimSpace(field.Label) == "" {
			return failf(wire.FaultInput, "each field needs a value, and a label or an index")
		}
	}
	var last wire.Outcome
	var filled []string
	var err error
	for _, field := range fields {
		var outcome wire.Outcome
		outcome, err = s.fillOne(ctx, r, field)
		if outcome.Page != nil || outcome.Dialog != nil {
			last = outcome
		}
		if err != nil {
			break
		}
		filled = append(filled, view.Label(*outcome.Control))
	}
	r.trace.Control = nil // the trace has them as fields
	s.report(r, last)
	if r.headline = "Filled " + strings.Join(filled, ", ") + "."; last.Faked {
		r.headline = "Faked, as the session is read-only: " + r.headline
	}
	if err != nil && len(fields) > 1 && wire.KindOf(err) != wire.FaultInternal {
		return failf(wire.KindOf(err), "field %d of %d: %s; those before it were filled, and those after it were not", len(filled)+1, len(fields), s.explain(err))
	}
	return err
}

func (s *Session) fillOne(ctx context.Context, r *reply, field Field) (wire.Outcome, error) {
	text, secret, err := s.expandSecret(*field.Value)
	if err != nil {
		return wire.Outcome{}, err
	}
	if field.Index == 0 {
		now, err := s.read(ctx, 0)
		if err != nil {
			return wire.Outcome{}, err
		}
		control, err := theOne(now, "field", field.Label, now.Fillable(field.Label))
		if err != nil {
			return wire.Outcome{}, err
		}
		field.Index = control.Index
	}
	s.verdict.supply(*field.Value)
	r.trace.Control = nil
	outcome, err := s.send(ctx, r, wire.Action{Kind: wire.ActFill, Index: field.Index, Text: text, Secret: secret})
	if traced := r.trace.Control; traced != nil {
		traced.ValueLength = utf8.RuneCountInString(*field.Value)
		r.trace.Fields, s.lastFilled = append(r.trace.Fields, *traced), field.Index
	} else if err == nil {
		err = fmt.Errorf("the engine did not say what it filled in place of [%d]", field.Index)
	}
	return outcome, err
}

var submitWords = regexp.MustCompile(`(?i)\b(save|create|apply|submit)\b`)

func (c Submit) perform(ctx context.Context, s *Session, r *reply) error {
	now, err := s.read(ctx, 0)
	if err != nil {
		return err
	}
	anchor := now.Page.Control(c.Index)
	if c.Index != 0 && anchor == nil {
		return failf(wire.FaultTarget, "there is no control [%d] on the page; call read_page for the numbers", c.Index)
	}
	if c.Index == 0 {
		anchor = now.Page.Control(s.lastFilled)
	}
	action, err := submission(now, anchor)
	if err != nil {
		return err
	}
	outcome, err := s.act(ctx, r, "Submitted with", action)
	if err == nil && len(outcome.Invalid) > 0 {
		return failf(wire.FaultTarget, "the form has invalid fields; correct them and submit again")
	}
	return err
}

// submission chooses how to send the form that anchor is in, or with no anchor the only form.
func submission(now *view.View, anchor *outline.Control) (wire.Action, error) {
	if anchor != nil && anchor.Input == "" && anchor.Role == "button" && (anchor.Submits || anchor.Form == 0) {
		return wire.Action{Kind: wire.ActClick, Index: anchor.Index}, nil
	}
	inForm := anchor != nil && anchor.Form != 0
	where := func(keep func(outline.Control) bool) []outline.Control {
		return now.InReach(slices.DeleteFunc(slices.Clone(now.Page.Controls), func(c outline.Control) bool {
			return inForm && c.Form != anchor.Form || !keep(c)
		}))
	}
	named := func(c outline.Control) bool { return c.Role == "button" && submitWords.MatchString(c.Name) }
	buttons := where(func(c outline.Control) bool { return c.Submits })
	if anchor != nil && !inForm { // its button is in no form either
		buttons = where(func(c outline.Control) bool { return c.Form == 0 && named(c) })
	} else if len(buttons) == 0 {
		buttons = where(named)
	}
	if preferred := slices.DeleteFunc(slices.Clone(buttons), func(c outline.Control) bool { return !named(c) }); len(preferred) == 1 {
		buttons = preferred
	}
	switch {
	case len(buttons) == 1:
		return wire.Action{Kind: wire.ActClick, Index: buttons[0].Index}, nil
	case len(buttons) > 1:
		return wire.Action{}, failf(wire.FaultTarget, "submit is ambiguous, as %d buttons would do: %s; give the index of one", len(buttons), now.Candidates(buttons))
	case inForm && anchor.Input != "" && anchor.Input != "textarea":
		return wire.Action{Kind: wire.ActPress, Index: anchor.Index, Text: "Enter"}, nil
	}
	return wire.Action{}, failf(wire.FaultTarget, "no submit, Save, Create or Apply button was found; click the one you mean, or use press_key with Enter")
}
