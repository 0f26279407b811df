package session

import (
	"context"

	"github.com/theseus/theseus/internal/wire"
)

// Repeat is [Session.Do] without the screenshot, for a step that the run's report shows already.
func (s *Session) Repeat(ctx context.Context, call Call) Result {
	return s.do(ctx, call, false)
}

// DoWithoutPicture is [Session.Do] without the screenshot that a flow or an exploration otherwise gets.
func (s *Session) DoWithoutPicture(ctx context.Context, call Call) Result {
	return s.do(ctx, call, false)
}

// Picture saves a small screenshot of the page and returns its name in the run's folder, or "". It uses no turn.
func (s *Session) Picture(ctx context.Context) (name string) {
	_ = s.outOfTurn(ctx, func(ctx context.Context) (err error) {
		_, name, err = s.capture(ctx, wire.Framing{Small: true})
		return err
	})
	return name
}

// illustrated reports whether each call gets a screenshot, as where no model is there to ask for one.
func (s *Session) illustrated() bool {
	return s.options.Kind == KindFlow || s.options.Kind == KindExplore
}

// illustrate adds a small screenshot to the call's line of the trace. The call stands without it.
func (s *Session) illustrate(ctx context.Context, r *reply) {
	if r.result.Dialog == nil && r.trace.Screenshot == "" {
		_, r.trace.Screenshot, _ = s.capture(ctx, wire.Framing{Small: true})
	}
	r.result.Screenshot = r.trace.Screenshot
}
