package session

import (
	"fmt"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/run/record"
)

// A Lockout keeps new sessions from starting after a guard has stopped one. It is safe for concurrent use.
type Lockout struct {
	length time.Duration

	mu      sync.Mutex
	outcome record.Outcome
	since   time.Time
}

// NewLockout returns a lock-out that lasts this long once engaged, or for ever if length is zero.
func NewLockout(length time.Duration) *Lockout { return &Lockout{length: length} }

func (l *Lockout) engage(outcome record.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcome, l.since = outcome, time.Now()
}

func (l *Lockout) check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	left := l.length - time.Since(l.since)
	switch {
	case l.outcome == "":
		return nil
	case l.length == 0:
		return fmt.Errorf("locked out: a guard stopped the last session (%s), so no new session can start in this conversation; tell the user", l.outcome)
	case left > 0:
		return fmt.Errorf("locked out: a guard stopped a session (%s), so no new session can start for another %s; tell the user", l.outcome, left.Round(time.Second))
	}
	return nil
}
