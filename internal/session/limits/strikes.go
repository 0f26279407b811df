package limits

import (
	"fmt"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

// MaxStrikes is how many refusals by one guard end a run.
const MaxStrikes = 3

// strikeOutcomes has the faults that are strikes, and how a run ends after too many of each.
var strikeOutcomes = map[wire.FaultKind]record.Outcome{
	wire.FaultBoundary:  record.OutcomeBoundaryViolations,
	wire.FaultForbidden: record.OutcomeForbiddenActions,
}

// IsStrike reports whether a fault is a guard's refusal of an action.
func IsStrike(kind wire.FaultKind) bool { return strikeOutcomes[kind] != "" }

// Strikes counts the refusals of one session, on top of those that its lock-out
// has from other sessions. It is safe for concurrent use.
type Strikes struct {
	lockout *Lockout

	mu sync.Mutex
	// counts never expire, as those of the lock-out may.
	counts map[wire.FaultKind]int
}

// NewStrikes returns a session's count. With a nil lock-out it stands alone.
func NewStrikes(lockout *Lockout) *Strikes {
	if lockout == nil {
		lockout = NewLockout(0)
	}
	return &Strikes{lockout: lockout, counts: map[wire.FaultKind]int{}}
}

// Count returns how many strikes of a kind stand against the session.
func (s *Strikes) Count(kind wire.FaultKind) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return min(max(s.counts[kind], s.lockout.count(kind)), MaxStrikes)
}

// Add counts a strike. The last one engages the lock-out, and gives the run its ending.
func (s *Strikes) Add(kind wire.FaultKind) (count int, ending result.Ending) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[kind] = max(s.counts[kind]+1, s.lockout.add(kind))
	if s.counts[kind] < MaxStrikes {
		return s.counts[kind], result.Ending{}
	}
	outcome := strikeOutcomes[kind]
	s.lockout.engage(outcome)
	return MaxStrikes, result.Ending{Outcome: outcome, Reason: fmt.Sprintf("a guard refused %d actions", MaxStrikes)}
}

// A Lockout carries strikes from one session to the next, and keeps new sessions from
// starting once a guard has stopped one. It is safe for concurrent use.
type Lockout struct {
	length time.Duration

	mu         sync.Mutex
	strikes    map[wire.FaultKind]int
	lastStrike time.Time
	// outcome is that of the session that engaged the lock-out, at the time since.
	outcome record.Outcome
	since   time.Time
}

// NewLockout returns a lock-out that lasts this long once engaged, and forgets strikes
// this long after the last. With zero, both last for ever.
func NewLockout(length time.Duration) *Lockout {
	return &Lockout{length: length, strikes: map[wire.FaultKind]int{}}
}

func (l *Lockout) count(kind wire.FaultKind) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forgetOldLocked()
	return l.strikes[kind]
}

func (l *Lockout) add(kind wire.FaultKind) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forgetOldLocked()
	l.lastStrike = time.Now()
	l.strikes[kind]++
	return l.strikes[kind]
}

func (l *Lockout) forgetOldLocked() {
	if l.length > 0 && time.Since(l.lastStrike) >= l.length {
		clear(l.strikes)
	}
}

func (l *Lockout) engage(outcome record.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcome = outcome
	l.since = time.Now()
}

// Check returns an error while no session may start.
func (l *Lockout) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	const format = "locked out: a guard stopped a session (%s), so no new session can start %s; tell the user"
	left := l.length - time.Since(l.since)
	switch {
	case l.outcome == "":
		return nil
	case l.length == 0:
		return fmt.Errorf(format, l.outcome, "in this conversation")
	case left > 0:
		return fmt.Errorf(format, l.outcome, "for another "+left.Round(time.Second).String())
	}
	return nil
}
