package limits

import (
	"context"
	"sync"
	"time"
)

// A Clock is a session's time. It stands still while a person is asked a question, so that no
// limit runs out meanwhile. It is safe for concurrent use.
type Clock struct {
	mu sync.Mutex
	// elapsed is the time that had passed at since, when the clock last started or stopped.
	elapsed time.Duration
	since   time.Time
	pauses  int
	// resumed is closed while the clock runs.
	resumed chan struct{}
}

// NewClock returns a clock that runs from zero.
func NewClock() *Clock {
	c := &Clock{since: time.Now(), resumed: make(chan struct{})}
	close(c.resumed)
	return c
}

// Now is how long the clock has run.
func (c *Clock) Now() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses > 0 {
		return c.elapsed
	}
	return c.elapsed + time.Since(c.since)
}

// Pause stops the clock until resume is called, once.
func (c *Clock) Pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses == 0 {
		c.elapsed += time.Since(c.since)
		c.resumed = make(chan struct{})
	}
	c.pauses++
	return c.resume
}

func (c *Clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses--
	if c.pauses == 0 {
		c.since = time.Now()
		close(c.resumed)
	}
}

// AwaitRunning returns once the clock runs or ctx is done, and reports whether it had to wait.
func (c *Clock) AwaitRunning(ctx context.Context) (waited bool) {
	c.mu.Lock()
	waited = c.pauses > 0
	resumed := c.resumed
	c.mu.Unlock()
	select {
	case <-resumed:
	case <-ctx.Done():
	}
	return waited
}

// Sleep waits until the clock has run for length, and returns ctx's error if that ends first.
func (c *Clock) Sleep(ctx context.Context, length time.Duration) error {
	until := c.Now() + length
	for left := length; left > 0 && ctx.Err() == nil; left = until - c.Now() {
		select {
		case <-time.After(left):
			c.AwaitRunning(ctx)
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// WithTimeout is [context.WithTimeout] by this clock. The context that has run out is
// cancelled, with [context.DeadlineExceeded] as its [context.Cause].
func (c *Clock) WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		if c.Sleep(ctx, timeout) == nil {
			cancel(context.DeadlineExceeded)
		}
	}()
	return ctx, func() { cancel(nil) }
}
