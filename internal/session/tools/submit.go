package tools

import (
	"cmp"
	"context"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

// Submit submits the form that holds Index, or else the one last filled, or else the only one.
type Submit struct {
	Index int `json:"index,omitempty"`
}

func (Submit) Tool() string { return "submit" }

func (c Submit) run(ctx context.Context, k *Kit, r *Reply) error {
	now, err := k.Browser.Read(ctx, 0)
	if err != nil {
		return err
	}
	anchor := now.Page.Control(cmp.Or(c.Index, k.lastFilled))
	if c.Index != 0 && anchor == nil {
		return result.Errorf(wire.FaultTarget, "there is no control [%d] on the page", c.Index).With(wire.RemedyRead)
	}
	action, err := submission(now, anchor)
	if err != nil {
		return err
	}
	outcome, err := k.act(ctx, r, "Submitted with", action)
	if err == nil && len(outcome.Invalid) > 0 {
		return result.Errorf(wire.FaultTarget, "the form has invalid fields; correct them and submit again")
	}
	return err
}

// submission chooses how to send the form that anchor is in, or with no anchor the only form.
func submission(now *view.View, anchor *outline.Control) (wire.Action, error) {
	isButton := anchor != nil && anchor.Input == "" && anchor.Role == "button"
	if isButton && (anchor.Submits || anchor.Form == 0) {
		return wire.Action{Kind: wire.ActClick, Index: anchor.Index}, nil
	}
	buttons := submitButtons(now, anchor)
	sendsOnEnter := anchor != nil && anchor.Form != 0 && anchor.Input != "" && anchor.Input != "textarea"
	switch {
	case len(buttons) == 1:
		return wire.Action{Kind: wire.ActClick, Index: buttons[0].Index}, nil
	case len(buttons) > 1:
		const format = "submit is ambiguous, as %d buttons would do: %s"
		err := result.Errorf(wire.FaultTarget, format, len(buttons), now.Candidates(buttons))
		return wire.Action{}, err.With(result.RemedyChoose)
	case sendsOnEnter:
		return wire.Action{Kind: wire.ActPress, Index: anchor.Index, Text: "Enter"}, nil
	}
	err := result.Errorf(wire.FaultTarget, "no submit, Save, Create or Apply button was found")
	return wire.Action{}, err.With(result.RemedyPressOther)
}

// submitButtons returns the buttons that could send anchor's form. A field in no form has a button in no form.
func submitButtons(now *view.View, anchor *outline.Control) []outline.Control {
	beside := now.Page.Controls
	if anchor != nil {
		beside = filter(beside, func(c outline.Control) bool { return c.Form == anchor.Form })
	}
	buttons := now.InReach(filter(beside, func(c outline.Control) bool { return c.Submits }))
	if len(buttons) == 0 || anchor != nil && anchor.Form == 0 {
		return now.InReach(filter(beside, isNamedToSubmit))
	}
	if named := filter(buttons, isNamedToSubmit); len(named) == 1 {
		return named
	}
	return buttons
}

var submitWords = lazy.Compile(`(?i)\b(save|create|apply|submit)\b`)

func isNamedToSubmit(c outline.Control) bool {
	return c.Role == "button" && submitWords.MatchString(c.Name)
}

func filter(controls []outline.Control, keep func(outline.Control) bool) (kept []outline.Control) {
	for _, control := range controls {
		if keep(control) {
			kept = append(kept, control)
		}
	}
	return kept
}
