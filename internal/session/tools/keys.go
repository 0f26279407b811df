package tools

import (
	"context"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/wire"
)

// PressKey presses a key or chord, on the control Index if given.
type PressKey struct {
	Key   string `json:"key"`
	Index int    `json:"index,omitempty"`
}

func (PressKey) Tool() string { return "press_key" }

func (c PressKey) run(ctx context.Context, k *Kit, r *Reply) error {
	if utf8.RuneCountInString(c.Key) == 1 {
		k.Judge.SeeTyped(c.Key)
	}
	outcome, err := k.send(ctx, r, wire.Action{Kind: wire.ActPress, Text: c.Key, Index: c.Index})
	done := "Pressed the key"
	if outcome.Control != nil {
		done += " on " + view.Label(*outcome.Control)
	}
	k.report(r, done, outcome)
	return err
}

// Dialog answers the open JavaScript dialog.
type Dialog struct {
	Accept bool   `json:"accept"`
	Text   string `json:"text,omitempty"`
}

func (Dialog) Tool() string { return "dialog" }

func (c Dialog) run(ctx context.Context, k *Kit, r *Reply) error {
	k.Judge.SeeTyped(c.Text)
	done := "Dismissed the dialog"
	if c.Accept {
		done = "Accepted the dialog"
	}
	_, err := k.act(ctx, r, done, wire.Action{Kind: wire.ActAnswer, Accept: c.Accept, Text: c.Text})
	if k.startUnseen {
		k.SeeStart(ctx)
	}
	return err
}
