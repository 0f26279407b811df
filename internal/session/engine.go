package session

import (
	"context"
	"errors"
	"time"

	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/vault"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/sandbox"
)

const (
	// deathTimeout is how long the sandbox has to say that a crash was its memory limit.
	deathTimeout = time.Second
	// drainTimeout keeps a frozen engine from holding up the end of a run.
	drainTimeout = 2 * time.Second
)

// An engine is a session's sandbox, with the dialer that is its only way out.
type engine struct {
	Sandbox
	dialer *dialer.Dialer
}

// drain has the gate send nothing more, and returns once all that it has reported is taken in.
// It reports whether the engine still answers.
func (e *engine) drain() bool {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	_, err := wire.Drain.Call(ctx, e.Link(), wire.None{})
	return err == nil
}

// endingAfter returns the run's ending if a call's error shows that the browser is gone, and else the zero one.
func (e *engine) endingAfter(err error) result.Ending {
	if errors.Is(err, wire.ErrClosed) {
		return endingByDeath(e.Err())
	}
	if wire.KindOf(err) != wire.FaultGone {
		return result.Ending{}
	}
	select {
	case <-e.OutOfMemory():
		return endingByDeath(sandbox.ErrMemoryLimit)
	case <-time.After(deathTimeout):
		return endingByDeath(nil)
	}
}

// supervise ends the run when its sandbox dies or runs out of memory.
func (e *engine) supervise(l *life) {
	select {
	case <-l.ctx.Done():
	case <-e.OutOfMemory():
		l.finish(endingByDeath(sandbox.ErrMemoryLimit))
	case <-e.Link().Done():
		if l.ctx.Err() == nil {
			l.finish(endingByDeath(e.Err()))
		}
	}
}

func endingByDeath(cause error) result.Ending {
	if errors.Is(cause, sandbox.ErrMemoryLimit) {
		const reason = "the browser went over its memory limit, which THESEUS_MAX_MEMORY_MB sets"
		return result.Ending{Outcome: record.OutcomeMemoryLimit, Reason: reason}
	}
	reason := "the browser has exited"
	if cause != nil {
		reason += ": " + view.Clip(view.Safe(cause.Error()), vault.MaxMessage)
	}
	return result.Ending{Outcome: record.OutcomeError, Reason: reason}
}
