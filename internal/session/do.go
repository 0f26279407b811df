package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/sandbox"
)

const (
	// callTimeout has every call answered before a client gives up on it, at 60 s.
	callTimeout = 55 * time.Second
	// maxStrikes is how many refusals of one kind end a run.
	maxStrikes = 3
	// deathPatience is how long the sandbox has to say that a crash was its memory limit.
	deathPatience = time.Second
)

// Do runs one call within the session's limits, and records it.
func (s *Session) Do(ctx context.Context, call Call) Result {
	return s.do(ctx, call, s.illustrated())
}

func (s *Session) do(ctx context.Context, call Call, illustrate bool) Result {
	switch call.(type) {
	case SessionEnd:
		s.End()
		return s.aside(s.describeEnd(), nil)
	case SessionStatus:
		return s.aside(s.describeStatus(), nil)
	}
	if err := checkLengths(call); err != nil {
		return s.aside("", err)
	}
	ctx, leave, err := s.takeTurn(ctx)
	if err != nil {
		return s.aside("", err)
	}
	defer leave()

	began, r := time.Now(), &reply{}
	if err = s.spendTurn(); err == nil {
		limited, cancel := context.WithTimeout(ctx, s.browserTimeLeft())
		err = s.judge(s.performInside(limited, call, r))
		cancel()
		s.spendTime(time.Since(began))
		if illustrate {
			s.illustrate(ctx, r)
		}
	}
	return s.deliver(call, r, err, began)
}

// timeoutOf is how long a call may take: longer than usual if the user allows a navigation more.
func timeoutOf(settings settings.Settings) time.Duration {
	const afterNavigation = 20 * time.Second
	return max(callTimeout, settings.Timeout+afterNavigation)
}

// takeTurn waits for the calls before this one. The context it returns ends with the run.
func (s *Session) takeTurn(ctx context.Context) (_ context.Context, leave func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, timeoutOf(s.options.Settings))
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		cancel()
		return nil, nil, errors.New("the call was not run, as earlier ones were still running; send calls one at a time")
	}
	if outcome, reason := s.ending(); outcome != "" {
		cancel()
		<-s.turn
		return nil, nil, fmt.Errorf("the run has ended (%s); session_end gives its summary", strings.TrimSuffix(string(outcome)+": "+view.Safe(reason), ": "))
	}
	s.idle.Stop()
	unhook := context.AfterFunc(s.life, cancel)
	return ctx, func() {
		unhook()
		cancel()
		s.leaveTurn(ctx)
	}, nil
}

// leaveTurn closes a run that has ended, and otherwise starts to count its idle time.
func (s *Session) leaveTurn(call context.Context) {
	defer func() { <-s.turn }()
	if outcome, _ := s.ending(); outcome != "" {
		deadline, _ := call.Deadline()
		s.closeInTurn(deadline)
	} else {
		s.idle.Reset(s.plan.Limits.Idle)
	}
}

// performInside runs a call, and first brings back a page that has left the boundary by itself.
func (s *Session) performInside(ctx context.Context, call Call, r *reply) error {
	err := s.perform(ctx, call, r)
	if wire.KindOf(err) != wire.FaultOutside {
		return err
	}
	*r = reply{}
	if err := s.returnInside(ctx); err != nil {
		return err
	}
	switch call.(type) {
	case ReadPage, GetText, Screenshot, InspectError, WaitFor, AssertState:
		return s.perform(ctx, call, r)
	}
	// The agent meant the action for the page it last saw.
	return errors.Join(s.showChanges(ctx, r), wire.Faultf(wire.FaultPage, "the page had moved, so nothing was done; try again on the page as it is now"))
}

func (s *Session) perform(ctx context.Context, call Call, r *reply) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in %s: %v", call.Tool(), cause)
		}
	}()
	if tool, ok := call.(performer); ok {
		return tool.perform(ctx, s, r)
	}
	return wire.Faultf(wire.FaultInput, "%s cannot be called in a running session", call.Tool())
}

// A performer is a call that uses a turn.
type performer interface {
	perform(ctx context.Context, s *Session, r *reply) error
}

// judge counts a refusal as a strike, and ends the run if the browser is gone.
func (s *Session) judge(err error) error {
	kind := wire.KindOf(err)
	switch {
	case kind == wire.FaultBoundary || kind == wire.FaultForbidden:
		s.run.AddRefusal(string(kind), s.explain(err))
		if s.options.Kind == KindExplore { // it cannot foresee where every button leads, and is stopped each time all the same
			return err
		}
		s.strikes[kind]++
		outcome, what := record.OutcomeForbiddenActions, "Forbidden action"
		if kind == wire.FaultBoundary {
			outcome, what = record.OutcomeBoundaryViolations, "Boundary violation"
		}
		s.news.add("%s %d of %d.", what, s.strikes[kind], maxStrikes)
		if s.strikes[kind] >= maxStrikes {
			if s.options.lockout != nil {
				s.options.lockout.engage(outcome)
			}
			s.conclude(outcome, fmt.Sprintf("a guard refused %d actions", maxStrikes))
		}
	case errors.Is(err, wire.ErrClosed):
		s.conclude(s.deathOf(s.sandbox.Err()))
	case kind == wire.FaultGone:
		var cause error
		select {
		case <-s.sandbox.OutOfMemory():
			cause = sandbox.ErrMemoryLimit
		case <-time.After(deathPatience):
		}
		s.conclude(s.deathOf(cause))
	}
	return err
}
