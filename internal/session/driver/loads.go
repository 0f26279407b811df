package driver

import (
	"slices"
	"sync"

	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

// maxVisits caps the addresses kept of a chain of redirects.
const maxVisits = 100

// Loads is what is known of the documents that tabs have requested. It is safe for concurrent use.
type Loads struct {
	mu     sync.Mutex
	visits []string
	// failure is the last document that could not be loaded.
	failure *wire.Failure
}

// AddVisit notes an address that a tab requested. Each hop of a redirect has its own.
func (l *Loads) AddVisit(address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.visits = append(l.visits[max(0, len(l.visits)-maxVisits):], address)
}

// Visits returns the addresses since the last [Loads.TakeVisits], oldest first.
func (l *Loads) Visits() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.visits)
}

// TakeVisits is [Loads.Visits], and forgets them.
func (l *Loads) TakeVisits() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	visits := l.visits
	l.visits = nil
	return visits
}

// AddFailure notes a document that could not be loaded. Its message is safe to show.
func (l *Loads) AddFailure(failure wire.Failure) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure = &failure
}

// explain returns the gate's reason when an action left the tab on a page that did not load, and else err.
func (l *Loads) explain(at wire.Location, err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	failure := l.failure
	l.failure = nil
	hasOtherCause := err != nil && wire.KindOf(err) != wire.FaultNetwork
	if failure == nil || at.Ours != wire.OurPageFailure || hasOtherCause {
		return err
	}
	return result.Errorf(failure.Kind, "%s", failure.Message)
}
