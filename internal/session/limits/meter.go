// Package limits holds what bounds a session: its budget ([Meter]), its time ([Clock]),
// the refusals that end it ([Strikes]) and the size of a call's arguments.
package limits

import (
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/result"
)

// Unlimited is a number of turns or tokens that is never reached.
const Unlimited = math.MaxInt32

// A Meter counts what a session spends. Each method that spends returns the ending of a run
// that has reached the limit, or else the zero one. It is safe for concurrent use.
type Meter struct {
	limit result.Budget

	mu    sync.Mutex
	spent result.Budget
}

// NewMeter returns a meter on which nothing is spent.
func NewMeter(limit result.Budget) *Meter { return &Meter{limit: limit} }

// Usage returns what is spent so far.
func (m *Meter) Usage() result.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return result.Usage{Spent: m.spent, Limit: m.limit}
}

// TimeLeft is the browser time that is not spent yet.
func (m *Meter) TimeLeft() time.Duration { return m.limit.BrowserTime - m.Usage().Spent.BrowserTime }

// SpendTurn comes before a call. The last turn can still be used in full.
func (m *Meter) SpendTurn() result.Ending {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.spent.Turns >= m.limit.Turns {
		return reached(record.OutcomeTurnLimit, m.limit.Turns, "calls", "THESEUS_MAX_TURNS")
	}
	m.spent.Turns++
	return result.Ending{}
}

// SpendTime comes after a call, with its length.
func (m *Meter) SpendTime(length time.Duration) result.Ending {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent.BrowserTime += length
	if m.spent.BrowserTime >= m.limit.BrowserTime {
		seconds := int(m.limit.BrowserTime.Round(time.Second).Seconds())
		return reached(record.OutcomeTimeLimit, seconds, "s of browser time", "THESEUS_MAX_WALL_CLOCK_SEC")
	}
	return result.Ending{}
}

// SpendTokens comes after a call, with what its result costs a model.
func (m *Meter) SpendTokens(count int) result.Ending {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent.Tokens += count
	if m.spent.Tokens > m.limit.Tokens {
		return reached(record.OutcomeTokenLimit, m.limit.Tokens, "tokens", "THESEUS_MAX_TOKENS")
	}
	return result.Ending{}
}

func reached(outcome record.Outcome, limit int, unit, variable string) result.Ending {
	reason := fmt.Sprintf("it reached its limit of %d %s, which %s sets", limit, unit, variable)
	return result.Ending{Outcome: outcome, Reason: reason}
}
