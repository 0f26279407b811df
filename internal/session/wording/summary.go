package wording

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/result"
)

// A Standing is where a run stands, for the two tools that use no turn.
type Standing struct {
	result.Ending
	result.Usage
	Summary                           record.Summary
	Criterion, Boundary, Folder       string
	BoundaryStrikes, ForbiddenStrikes int
}

// Status is the answer of session_status.
func (s Standing) Status() string {
	state := "running"
	if s.Ended() {
		state = "ended (" + string(s.Outcome) + ")"
	}
	if s.Reason != "" {
		state += ": " + view.Safe(s.Reason)
	}
	lines := []string{"The session is " + state + "."}
	if s.Criterion != "" {
		lines = append(lines, "Criterion: "+view.Safe(s.Criterion))
	}
	if expected := len(s.Summary.ExpectedWrites); expected > 0 {
		lines = append(lines, fmt.Sprintf("Expected writes: %d.", expected))
	}
	writes := "Writes are live."
	if s.Summary.BlockedWrites != nil && s.Summary.AllowedWrites != nil {
		writes = fmt.Sprintf("Writes: %d held, %d sent.", *s.Summary.BlockedWrites, *s.Summary.AllowedWrites)
	}
	counts := fmt.Sprintf("Boundary violations: %d of %d. Forbidden actions: %d of %d. Tokens: %d of %d.",
		s.BoundaryStrikes, limits.MaxStrikes, s.ForbiddenStrikes, limits.MaxStrikes, s.Spent.Tokens, s.Limit.Tokens)
	lines = append(lines, "Boundary: "+s.Boundary, writes, counts, "Run folder: "+s.Folder)
	return strings.Join(lines, "\n")
}

// End is the answer of session_end. Its keys are those of summary.json.
func (s Standing) End() string {
	first := "Session ended. outcome: " + string(s.Outcome)
	if s.Reason != "" {
		first += ", as " + view.Safe(s.Reason)
	}
	lines := []string{first}
	summary := s.Summary
	if len(summary.Caveats) > 0 {
		lines = append(lines, fmt.Sprintf("caveats: %v", summary.Caveats))
	}
	counts := fmt.Sprintf("dry_run: %t, blocked_writes: %s, allowed_writes: %s",
		summary.DryRun, orNull(summary.BlockedWrites), orNull(summary.AllowedWrites))
	if len(summary.SuspectedWrites) > 0 {
		counts += fmt.Sprintf(", suspected_writes: %d", len(summary.SuspectedWrites))
	}
	if len(summary.NamedReads) > 0 {
		counts += fmt.Sprintf(", named_reads: %d", len(summary.NamedReads))
	}
	return strings.Join(append(lines, counts, "Run folder: "+s.Folder), "\n")
}

func orNull(count *int) string {
	if count == nil {
		return "null"
	}
	return strconv.Itoa(*count)
}
