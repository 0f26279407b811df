package browser

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/cdp"
)

// A guarded is a value with its own lock. A map or slice in it must be replaced, not changed in place.
type guarded[T any] struct {
	mu    sync.Mutex
	value T
}

func (g *guarded[T]) get() T {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.value
}

func (g *guarded[T]) set(value T) {
	g.change(func(old *T) { *old = value })
}

// change runs edit under the lock.
func (g *guarded[T]) change(edit func(*T)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	edit(&g.value)
}

// waits lets a call sleep until something in the browser has changed. It also
// keeps time limits from running out while a request waits for a person's answer.
type waits struct {
	mu sync.Mutex
	// changed is closed and replaced at each change.
	changed chan struct{}
	exited  bool
	// asking is true while a question is open, and answered is when the last one ended.
	asking   bool
	answered time.Time
}

func newWaits() *waits { return &waits{changed: make(chan struct{})} }

// wake has every waiter look again. It follows each event, and must follow any other change that is waited for.
func (w *waits) wake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.changed)
	w.changed = make(chan struct{})
}

// next returns a channel that the next change closes. The error is [cdp.ErrClosed] once Chromium has exited.
func (w *waits) next() (<-chan struct{}, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.exited {
		return nil, cdp.ErrClosed
	}
	return w.changed, nil
}

func (w *waits) noteExit() {
	w.mu.Lock()
	w.exited = true
	w.mu.Unlock()
	w.wake()
}

func (w *waits) setAsking(asking bool) {
	w.mu.Lock()
	if w.asking && !asking {
		w.answered = time.Now()
	}
	w.asking = asking
	w.mu.Unlock()
	w.wake()
}

// deadline is when a limit that began at start runs out. It
// does not while a question is open, and begins anew with the answer.
func (w *waits) deadline(start time.Time, limit time.Duration) time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.asking {
		return time.Now().Add(time.Hour) // the answer wakes the waiter
	}
	return latest(start, w.answered).Add(limit)
}

// questionOpenUntil is a time to come while a question is open, and a past one otherwise.
func (w *waits) questionOpenUntil() time.Time { return w.deadline(time.Time{}, 0) }

// while blocks as long as busyUntil returns a time still to come, and reports whether it had to wait.
func (w *waits) while(ctx context.Context, busyUntil func() time.Time) (waited bool, err error) {
	for {
		changed, err := w.next()
		if err != nil {
			return waited, err
		}
		left := time.Until(busyUntil())
		if left <= 0 {
			return waited, nil
		}
		waited = true
		select {
		case <-changed:
		case <-time.After(left):
		case <-ctx.Done():
			return waited, context.Cause(ctx)
		}
	}
}

// until blocks until met is true or limit has passed, and reports which.
func (w *waits) until(ctx context.Context, limit time.Duration, met func() bool) (ok bool, err error) {
	start := time.Now()
	_, err = w.while(ctx, func() time.Time {
		ok = met()
		if ok {
			return time.Time{}
		}
		return w.deadline(start, limit)
	})
	return ok, err
}

// withLimit is [context.WithTimeoutCause] for a limit that does not run while a question is open.
func (w *waits) withLimit(ctx context.Context, limit time.Duration, cause error) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		if _, err := w.until(ctx, limit, func() bool { return false }); err == nil {
			cancel(cause)
		}
	}()
	return ctx, func() { cancel(nil) }
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func isToCome(moment time.Time) bool { return time.Now().Before(moment) }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
