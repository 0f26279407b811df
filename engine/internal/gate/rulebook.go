package gate

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/policy"
)

// A rulebook is the host's policy, with what the session has taught since: a person's answers, and the GETs that
// turned out to look like writes. It is safe for concurrent use.
type rulebook struct {
	// merged is nil until the host has given a policy.
	merged atomic.Pointer[policy.Policy]

	mu                            sync.Mutex
	given                         policy.Policy
	approved, declined, suspected []policy.Key
	sendsNamedReads               bool
	sealed                        bool
}

// current returns the policy in force, or nil. It must not be changed.
func (b *rulebook) current() *policy.Policy { return b.merged.Load() }

func (b *rulebook) set(given policy.Policy) {
	b.change(func() { b.given = given })
}

func (b *rulebook) remember(answer approval.Answer, operations []policy.Key) {
	b.change(func() {
		switch answer {
		case approval.Once:
		case approval.Always:
			b.approved = append(b.approved, operations...)
		case approval.Site:
			b.sendsNamedReads = true
		case approval.No, approval.Dismissed:
			b.declined = append(b.declined, operations...)
		}
	})
}

// suspect holds an operation from now on, and reports whether that is new.
func (b *rulebook) suspect(operation policy.Key) (isNew bool) {
	b.change(func() {
		isNew = !slices.Contains(b.suspected, operation)
		if isNew {
			b.suspected = append(b.suspected, operation)
		}
	})
	return isNew
}

// seal holds every write from now on.
func (b *rulebook) seal() {
	if b.current() != nil {
		b.change(func() { b.sealed = true })
	}
}

func (b *rulebook) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
	merged := b.given
	merged.Approved = slices.Concat(merged.Approved, b.approved)
	merged.Declined = slices.Concat(merged.Declined, b.declined)
	merged.Suspected = slices.Concat(merged.Suspected, b.suspected)
	if b.sendsNamedReads && merged.Reads == policy.ReadsProved {
		merged.Reads = policy.ReadsNamed
	}
	if b.sealed {
		merged.Sealed = true
		merged.Ask = policy.AskNever
	}
	b.merged.Store(&merged)
}
