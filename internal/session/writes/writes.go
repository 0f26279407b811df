// Package writes lists the writes of a running session, with the values of the latest ones.
package writes

import (
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
)

// Caps on what a session keeps in memory.
const (
	// maxDetailed is how many of the latest writes keep their values, each up to maxFields of maxText characters.
	maxDetailed = 40
	maxFields   = 30
	maxText     = 200
)

// A Detailed is a write with the values that it carries, which must never be stored.
type Detailed struct {
	record.Write
	Carries []traffic.Field
	// Partial is true when it carries more than that.
	Partial bool
}

// A Log is one session's writes. The zero value is empty. It is safe for concurrent use.
type Log struct {
	mu     sync.Mutex
	listed []record.Write
	latest []Detailed
	count  int
	shapes map[string]history
}

// A history is what is known of the writes of one shape.
type history struct {
	// unprompted is true if one came before any action, and call is the one that the last came after.
	unprompted bool
	call       int
}

// IsBackground reports whether a write is shown as one that the page made by itself, and remembers
// its shape. That is partly a guess, so it never decides a verdict: those rest on the write's cause alone.
func (l *Log) IsBackground(w traffic.Write) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shapes == nil || len(l.shapes) == record.MaxListedWrites {
		l.shapes = map[string]history{}
	}
	shape := fmt.Sprint(w.String(), w.Query, w.Fields)
	earlier, seen := l.shapes[shape]
	l.shapes[shape] = history{
		unprompted: earlier.unprompted || w.Cause.Timing == policy.Unprompted,
		call:       w.Cause.Call,
	}

	switch {
	case w.Cause.Timing == policy.Unprompted:
		return true
	case w.Kind == traffic.Document || w.Cause.Own:
		return false
	case w.LooksBackground() && (w.Method == http.MethodPost || w.Method == http.MethodGet):
		return true
	case w.Cause.Timing == policy.Late:
		// A heartbeat was there before the action, or comes again and again after it.
		return earlier.unprompted || seen && earlier.call == w.Cause.Call
	}
	return false
}

// Add lists a write. The caller has masked its values and hidden the passwords among them.
func (l *Log) Add(write record.Write, values traffic.Values) {
	detailed := Detailed{Write: write, Partial: values.Partial || len(values.Fields) > maxFields}
	for _, field := range values.Fields[:min(len(values.Fields), maxFields)] {
		clipped := traffic.Field{Name: view.Clip(field.Name, maxText), Text: view.Clip(field.Text, maxText)}
		detailed.Carries = append(detailed.Carries, clipped)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	if len(l.listed) < record.MaxListedWrites {
		l.listed = append(l.listed, write)
	}
	if len(l.latest) == maxDetailed {
		// Heartbeats go first, so that they cannot push out what an action did.
		oldest := max(0, slices.IndexFunc(l.latest, func(d Detailed) bool { return d.Background }))
		l.latest = slices.Delete(l.latest, oldest, oldest+1)
	}
	l.latest = append(l.latest, detailed)
}

// All returns the writes that a run lists, oldest first.
func (l *Log) All() []record.Write {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.listed)
}

// Latest returns the writes whose values are still kept, oldest first, and how many writes there were in all.
func (l *Log) Latest() (latest []Detailed, count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.latest), l.count
}
