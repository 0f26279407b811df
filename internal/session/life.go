package session

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// callTimeout has every call answered before a client gives up on it, at 60 s.
	callTimeout = 55 * time.Second
	// afterNavigation is what a call needs on top of the longest navigation that the user allows.
	afterNavigation = 20 * time.Second
)

// A life is a session's course: it gives calls their turns, keeps how the run ended, and has it closed once.
type life struct {
	clock                *limits.Clock
	callLimit, idleLimit time.Duration
	// shut closes the run, within about the time given. It is called once, with the turn held.
	shut func(ending result.Ending, within time.Duration)

	// ctx ends when the run is ended, and with it the call under way.
	ctx  context.Context
	stop context.CancelFunc
	// closed is closed once shut has returned.
	closed chan struct{}
	// turn is held for the length of a call, and guards stopIdle.
	turn     chan struct{}
	stopIdle context.CancelFunc

	mu     sync.Mutex
	ending result.Ending
}

func newLife(navigationLimit, idleLimit time.Duration) *life {
	l := &life{
		clock:     limits.NewClock(),
		callLimit: max(callTimeout, navigationLimit+afterNavigation),
		idleLimit: idleLimit,
		closed:    make(chan struct{}),
		turn:      make(chan struct{}, 1),
		stopIdle:  func() {},
	}
	l.ctx, l.stop = context.WithCancel(context.Background())
	return l
}

// conclude gives the run its ending, unless it has one. Whoever holds the turn then closes it.
// The zero ending changes nothing.
func (l *life) conclude(ending result.Ending) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.ending.Ended() {
		l.ending = ending
	}
}

// end returns the run's ending, which is the zero one while it goes on.
func (l *life) end() result.Ending {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ending
}

// takeTurn waits for the calls before this one. The context that it returns ends with the run, or when the
// call has taken too long. leave gives the turn back, and closes the run if it has ended.
func (l *life) takeTurn(ctx context.Context) (_ context.Context, leave func(), err error) {
	began := l.clock.Now()
	ctx, cancel := l.clock.WithTimeout(ctx, l.callLimit)
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		cancel()
		const message = "the call was not run, as earlier ones were still running; send calls one at a time"
		return nil, nil, result.Errorf(wire.FaultInternal, message)
	}
	if ending := l.end(); ending.Ended() {
		cancel()
		<-l.turn
		how := strings.TrimSuffix(string(ending.Outcome)+": "+view.Safe(ending.Reason), ": ")
		return nil, nil, result.Errorf(wire.FaultInternal, "the run has ended (%s)", how).With(result.RemedySummary)
	}
	l.stopIdle()
	unhook := context.AfterFunc(l.ctx, cancel)
	return ctx, func() {
		unhook()
		cancel()
		l.leaveTurn(began)
	}, nil
}

// leaveTurn closes a run that has ended, and otherwise starts to count its idle time.
func (l *life) leaveTurn(callBegan time.Duration) {
	defer func() { <-l.turn }()
	if l.end().Ended() {
		l.closeInTurn(callBegan + l.callLimit - l.clock.Now())
		return
	}
	idle, stopIdle := context.WithCancel(l.ctx)
	l.stopIdle = stopIdle
	go func() {
		if l.clock.Sleep(idle, l.idleLimit) == nil {
			reason := fmt.Sprintf("no call came for %s, which THESEUS_IDLE_TIMEOUT_SEC sets", l.idleLimit)
			l.finish(result.Ending{Outcome: record.OutcomeIdleTimeout, Reason: reason})
		}
	}()
}

// ifNoCallRuns does work at once, unless a call has the turn. It does not count as a call.
func (l *life) ifNoCallRuns(work func()) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
		work()
	default:
	}
}

// finish ends the run from outside a call, cutting short the one under way, and returns once it is closed.
func (l *life) finish(ending result.Ending) {
	l.conclude(ending)
	l.stop()
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	l.closeInTurn(l.callLimit)
}

func (l *life) closeInTurn(within time.Duration) {
	select {
	case <-l.closed:
		return
	default:
	}
	defer close(l.closed)
	l.stop()
	l.shut(l.end(), within)
}
