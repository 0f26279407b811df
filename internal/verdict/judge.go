// Package verdict decides whether a run has passed, and how far the pass can be trusted. It does no I/O.
// Start at [Judge]; a [Criterion] also serves alone, to wait for text.
package verdict

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
)

// maxCausedWrites is how many different writes a verdict names.
const maxCausedWrites = 50

// A Judge holds what a run must achieve, and hears of all that would make achieving it mean less.
// It is safe for concurrent use.
type Judge struct {
	criterion Criterion

	mu     sync.Mutex
	writes writeTally
	// caused names the writes that actions may have caused, each once.
	caused []causedWrite
	// typed and addresses are the text that the agent supplied, without white space.
	typed, addresses strings.Builder

	started, trueAtStart, acted bool
	// heldByAction is true once a write that an action may have caused was held.
	heldByAction bool
	// heldUnprompted is true once the start page, after it was first seen, made a write by itself that was held.
	heldUnprompted bool
	readHeld       bool
	shadowShown    bool
}

type causedWrite struct {
	name string
	// routine is true for what looks like telemetry, or came from a page's load. Such writes are named last.
	routine bool
}

// New returns the judge of one run. With no criterion and no expected write it never gives a pass.
func New(criterion Criterion, expected []ExpectedWrite) (*Judge, error) {
	if err := criterion.Validate(); err != nil {
		return nil, fmt.Errorf("the criterion: %w", err)
	}
	if len(expected) > MaxExpectedWrites {
		return nil, fmt.Errorf("%d writes are expected, and the limit is %d", len(expected), MaxExpectedWrites)
	}
	j := &Judge{criterion: criterion, writes: writeTally{sentAtLoad: map[[sha256.Size]byte]bool{}}}
	for i, entry := range expected {
		write, err := entry.Normalize()
		if err != nil {
			return nil, fmt.Errorf("expected write %d: %w", i+1, err)
		}
		j.writes.expectations = append(j.writes.expectations, expectation{ExpectedWrite: write})
	}
	return j, nil
}

// NeedsSight reports whether the verdict depends on the page's text.
func (j *Judge) NeedsSight() bool { return len(j.criterion) > 0 }

// Expected returns the expected writes for the summary, which takes out their values.
func (j *Judge) Expected() []record.ExpectedWrite {
	j.mu.Lock()
	defer j.mu.Unlock()
	var expected []record.ExpectedWrite
	for _, e := range j.writes.expectations {
		expected = append(expected, record.ExpectedWrite(e.ExpectedWrite))
	}
	return expected
}

// SeeStart takes the page before any action, and reports whether it meets the criterion already.
func (j *Judge) SeeStart(sight outline.Sight) bool {
	met := j.NeedsSight() && j.criterion.Check(sight).Met
	j.mu.Lock()
	defer j.mu.Unlock()
	j.started, j.trueAtStart = true, met
	return met
}

// SeeAction notes that an action was done.
func (j *Judge) SeeAction() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.acted = true
}

// SeeTyped notes text that the agent typed. Pieces are joined, as a page may join them.
func (j *Judge) SeeTyped(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.typed.WriteString(strings.ToLower(withoutSpace(text)))
}

// SeeAddress notes an address that the agent supplied.
func (j *Judge) SeeAddress(address string) {
	if decoded, err := url.QueryUnescape(address); err == nil {
		address = decoded
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.addresses.WriteString("\n" + withoutSpace(address))
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(level(text)), "") }

// SeeShadow notes that a page was shown something that only the shadow holds.
func (j *Judge) SeeShadow() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.shadowShown = true
}

// SeeWrite takes each request that was held, and each write that was sent. It keeps none of the values,
// which may be nil.
func (j *Judge) SeeWrite(w traffic.Write, values *traffic.Values) {
	if values == nil {
		values = &traffic.Values{Partial: true}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.writes.add(w, *values)
	held := !w.Sent
	if held && (w.Effect == effect.LikelyRead || w.Effect == effect.Read) {
		j.readHeld = true
	}
	if !MayBeCaused(w) {
		j.heldUnprompted = j.heldUnprompted || held && j.started && !w.LooksBackground()
		return
	}
	j.heldByAction = j.heldByAction || held
	j.nameLocked(w)
}

// nameLocked adds a write to those caused. A routine one makes room for one that is not.
func (j *Judge) nameLocked(w traffic.Write) {
	fate := "held"
	if w.Sent {
		fate = "sent"
	}
	write := causedWrite{name: w.String() + ", " + fate, routine: !w.Sent && (w.LooksBackground() || !ByAction(w))}
	if slices.ContainsFunc(j.caused, func(known causedWrite) bool { return known.name == write.name }) {
		return
	}
	at := slices.IndexFunc(j.caused, func(known causedWrite) bool { return known.routine })
	if at < 0 || write.routine {
		at = len(j.caused)
	}
	j.caused = slices.Insert(j.caused, at, write)
	j.caused = j.caused[:min(len(j.caused), maxCausedWrites)]
}

// Missing returns the expected writes that no action has attempted yet.
func (j *Judge) Missing() []MissedWrite {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.writes.missing()
}

// Assess gives the verdict on the run as it stands, with the page as sight has it.
func (j *Judge) Assess(sight outline.Sight) Verdict {
	v := Verdict{Text: j.criterion.Check(sight), WritesOnly: !j.NeedsSight()}
	j.mu.Lock()
	defer j.mu.Unlock()
	v.Missing = j.writes.missing()
	v.late = j.writes.late()
	for _, e := range j.writes.expectations {
		v.expected = append(v.expected, e.String())
	}
	for _, write := range j.caused {
		v.CausedWrites = append(v.CausedWrites, write.name)
	}
	asksForSomething := j.NeedsSight() || len(v.expected) > 0
	v.Met = asksForSomething && v.Text.Met && len(v.Missing) == 0
	if v.Met {
		v.Caveats = j.caveatsLocked(v.Text)
	}
	return v
}

func (j *Judge) caveatsLocked(text Check) []record.Caveat {
	// With no action at all, only the page's own doing can have made the criterion true.
	cameByItself := j.heldUnprompted && !j.acted && !j.trueAtStart
	var caveats []record.Caveat
	if j.heldByAction || j.shadowShown || cameByItself {
		caveats = append(caveats, record.CaveatSimulated)
	}
	if j.readHeld {
		caveats = append(caveats, record.CaveatReadsHeld)
	}
	if text.onErrorPage {
		caveats = append(caveats, record.CaveatErrorPage)
	}
	if slices.ContainsFunc(text.found, j.wasSuppliedLocked) {
		caveats = append(caveats, record.CaveatEchoed)
	}
	if j.trueAtStart {
		caveats = append(caveats, record.CaveatTrueAtStart)
	}
	return caveats
}

// wasSuppliedLocked reports whether the agent supplied text that the page shows. An address must have it
// letter for letter, so that opening /checkout does not taint the heading "Checkout".
func (j *Judge) wasSuppliedLocked(shown string) bool {
	shown = withoutSpace(shown)
	return strings.Contains(j.typed.String(), strings.ToLower(shown)) || strings.Contains(j.addresses.String(), shown)
}
