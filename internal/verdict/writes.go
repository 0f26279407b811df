package verdict

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
)

// WritePatience is how long a verdict should wait for an expected write, which a page may send late.
const WritePatience = 5 * time.Second

// maxRemembered caps each list that grows with a page's requests.
const maxRemembered = 5000

// MayBeCaused reports whether an action may have led to a write, if only by opening the page that made it.
// A report is the browser's own, and no page waits for its answer.
func MayBeCaused(w traffic.Write) bool {
	return w.Cause.Timing != policy.Unprompted && w.Kind != traffic.Report
}

// ByAction reports whether a write followed input to its page, or is the address that an action opened.
// What a page sends as it loads is not.
func ByAction(w traffic.Write) bool {
	return MayBeCaused(w) && (w.Cause.Timing != policy.OnLoad || w.Cause.Own)
}

// A MissedWrite is an expected write that no request has answered for.
type MissedWrite struct {
	// Index is its place among the expected writes, from 0.
	Index    int
	Expected ExpectedWrite
	// Field is the one in which the nearest request differed, if that is how it differed.
	Field string
	// Why says how the nearest request differed, and is empty if none came near. It quotes no value.
	Why string
}

// String says what is missing and why.
func (m MissedWrite) String() string {
	text := "no action has attempted " + m.Expected.String()
	if m.Why != "" {
		text += " (" + m.Why + ")"
	}
	return text
}

// An expectation is an expected write, with what has been seen of it. Values are compared as each request
// comes, so that none has to be kept.
type expectation struct {
	ExpectedWrite
	// answers are the serial numbers of the requests that match it.
	answers []int
	nearest comparison
	// prompt is true once one of them came while its action was still under way.
	prompt bool
}

// A writeTally matches a run's requests with its expected writes.
type writeTally struct {
	expectations []expectation
	requests     int
	// sentAtLoad has a digest of each request that a page made with no input.
	sentAtLoad map[[sha256.Size]byte]bool
}

func (t *writeTally) add(w traffic.Write, values traffic.Values) {
	if len(t.expectations) == 0 {
		return
	}
	t.requests++
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %q", w, values.Fields))
	byAction := ByAction(w)
	if !byAction && len(t.sentAtLoad) < maxRemembered {
		t.sentAtLoad[digest] = true
	}
	// A page that repeats on a timer what it sent as it loaded goes on doing so after a click.
	if w.Cause.Timing == policy.Late && t.sentAtLoad[digest] {
		byAction = false
	}
	for i := range t.expectations {
		e := &t.expectations[i]
		found := e.compare(w, values)
		if found.likeness == same && !byAction {
			found = comparison{notByAction, "", "the page sent " + w.String() + " by itself"}
		}
		e.prompt = e.prompt || found.likeness == same && w.Cause.Timing != policy.Late
		switch {
		case found.likeness == same && len(e.answers) < len(t.expectations):
			e.answers = append(e.answers, t.requests)
		case found.likeness != same && found.likeness >= e.nearest.likeness:
			e.nearest = found
		}
	}
}

// late names the expected writes that came only after an action had ended.
func (t *writeTally) late() []string {
	var names []string
	for _, e := range t.expectations {
		if len(e.answers) > 0 && !e.prompt {
			names = append(names, e.String())
		}
	}
	return names
}

// missing lets one request answer for only one expected write, in any order.
func (t *writeTally) missing() []MissedWrite {
	takenBy := map[int]int{}
	// A broad expectation gives its request up to a narrow one when it can take another.
	var assign func(index int, tried map[int]bool) bool
	assign = func(index int, tried map[int]bool) bool {
		return slices.ContainsFunc(t.expectations[index].answers, func(request int) bool {
			if tried[request] {
				return false
			}
			tried[request] = true
			other, taken := takenBy[request]
			if taken && !assign(other, tried) {
				return false
			}
			takenBy[request] = index
			return true
		})
	}
	var missed []MissedWrite
	for i, e := range t.expectations {
		if assign(i, map[int]bool{}) {
			continue
		}
		miss := MissedWrite{Index: i, Expected: e.ExpectedWrite, Field: e.nearest.field, Why: e.nearest.why}
		if len(e.answers) > 0 {
			miss.Field, miss.Why = "", "each request that matches answers for another expected write"
		}
		missed = append(missed, miss)
	}
	return missed
}
