package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
)

// maxWritesTold is how many caused writes a result names. The summary has more.
const maxWritesTold = 5

// A Verdict is a [Judge]'s finding at one moment.
type Verdict struct {
	// Met is true when the page meets the criterion and no expected write is missing.
	Met     bool
	Text    Check
	Missing []MissedWrite
	// CausedWrites names the writes that the run's actions may have caused, and says whether each was held or sent.
	CausedWrites []string
	// Caveats is empty unless the verdict is met.
	Caveats []record.Caveat
	// WritesOnly is true when no text was asked for.
	WritesOnly bool

	expected, late []string
}

// Miss says why the verdict is not met, as a clause without a full stop.
func (v Verdict) Miss() string {
	var misses []string
	if !v.Text.Met {
		misses = append(misses, "the page "+v.Text.Miss)
	}
	for _, missed := range v.Missing {
		misses = append(misses, view.Safe(missed.String()))
	}
	if len(misses) == 0 && !v.Met {
		return "this session has no criterion"
	}
	return strings.Join(misses, "; ")
}

// Lines words a pass: first what was met, then what it rests on, then its caveats.
func (v Verdict) Lines() []string {
	var met []string
	if !v.WritesOnly {
		met = append(met, "the page "+v.Text.Shown)
	}
	if len(v.expected) > 0 {
		met = append(met, "the run attempted "+view.Safe(strings.Join(v.expected, " and ")))
	}
	lines := []string{"Passed: " + strings.Join(met, ", and ") + "."}
	for _, line := range v.Text.Matched {
		lines = append(lines, "The page's line: "+quote(line))
	}
	lines = append(lines, v.describeWrites())
	lines = append(lines, v.lateNotes()...)
	if v.WritesOnly && slices.Contains(v.Caveats, record.CaveatSimulated) {
		lines = append(lines, record.WritesOnlyNotice)
	}
	for _, caveat := range v.Caveats {
		lines = append(lines, fmt.Sprintf("Caveat, %s: %s.", caveat, caveat.Explain()))
	}
	return lines
}

// lateNotes warns of writes that cannot be told from those of a page's own timer.
func (v Verdict) lateNotes() []string {
	var notes []string
	for _, name := range v.late {
		notes = append(notes, view.Safe(name)+
			" came only after the action had ended, so a timer of the page may have sent it by itself.")
	}
	return notes
}

func (v Verdict) describeWrites() string {
	if len(v.CausedWrites) == 0 {
		return "The run's actions caused no write."
	}
	told := v.CausedWrites[:min(len(v.CausedWrites), maxWritesTold)]
	text := "Writes that the run's actions may have caused: " + view.Safe(strings.Join(told, "; "))
	if more := len(v.CausedWrites) - len(told); more > 0 {
		text += fmt.Sprintf("; and %d more", more)
	}
	return text + "."
}

// Record puts into a summary what a pass rests on.
func (v Verdict) Record(summary *record.Summary) {
	summary.Matched = v.Text.Matched
	summary.CausedWrites = v.CausedWrites
	summary.WritesOnly = v.WritesOnly
	summary.Notes = append(summary.Notes, v.lateNotes()...)
}
