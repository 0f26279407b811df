package session

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/sandbox"
)

// conclude gives the run its outcome, unless it has one. Whoever holds the turn then closes it.
func (s *Session) conclude(outcome record.Outcome, reason string, caveats ...record.Caveat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outcome == "" {
		s.outcome, s.reason, s.caveats = outcome, reason, caveats
	}
}

func (s *Session) ending() (record.Outcome, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outcome, s.reason
}

// End ends the run, if it has not ended, and returns its summary. It is safe to repeat.
func (s *Session) End() record.Summary {
	return s.endAs(record.OutcomeEnded, "")
}

// Interrupt is [Session.End] for a run that was stopped before it could finish.
func (s *Session) Interrupt() record.Summary {
	return s.endAs(record.OutcomeInterrupted, "Theseus was told to stop")
}

// endAs ends the run from outside a call, cutting short the one under way.
func (s *Session) endAs(outcome record.Outcome, reason string) record.Summary {
	s.conclude(outcome, reason)
	s.stop()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.closeInTurn(time.Time{})
	return s.run.Summary()
}

// closeInTurn shuts the browser and writes the summary, once. answerBy, if set, is when a waiting call runs out of time.
func (s *Session) closeInTurn(answerBy time.Time) {
	select {
	case <-s.closed:
		return
	default:
	}
	defer close(s.closed)
	s.stop()
	s.idle.Stop()
	s.saveBrowserTrace(answerBy)
	_ = s.sandbox.Close() // once the link is cut nothing can leave, whatever else fails
	if gap := s.dialer.Gap(); gap != "" {
		_ = s.run.Update(func(summary *record.Summary) { summary.WriteBlockGaps = append(summary.WriteBlockGaps, gap) })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := s.run.Finish(s.outcome, s.mask(s.reason), s.caveats...); err != nil {
		s.news.add("The summary could not be saved: %v.", err)
	}
}

// supervise ends the run when its sandbox dies or runs out of memory.
func (s *Session) supervise() {
	select {
	case <-s.life.Done():
	case <-s.sandbox.OutOfMemory():
		s.endAs(s.deathOf(sandbox.ErrMemoryLimit))
	case <-s.link.Done():
		if s.life.Err() == nil {
			s.endAs(s.deathOf(s.sandbox.Err()))
		}
	}
}

func (s *Session) deathOf(cause error) (record.Outcome, string) {
	if errors.Is(cause, sandbox.ErrMemoryLimit) {
		return record.OutcomeMemoryLimit, "the browser went over its memory limit, which THESEUS_MAX_MEMORY_MB sets"
	}
	if cause == nil {
		return record.OutcomeError, "the browser has exited"
	}
	return record.OutcomeError, "the browser has exited: " + view.Clip(view.Safe(cause.Error()), maxMessage)
}

// Done is closed once the run has ended and its summary is written.
func (s *Session) Done() <-chan struct{} { return s.closed }

// describeEnd is the summary as the agent gets it.
func (s *Session) describeEnd() string {
	summary := s.run.Summary()
	count := func(n *int) string {
		if n == nil {
			return "null"
		}
		return fmt.Sprint(*n)
	}
	outcome, reason := s.ending()
	lines := []string{"Session ended. outcome: " + strings.TrimSuffix(string(outcome)+", as "+view.Safe(reason), ", as ")}
	if len(summary.Caveats) > 0 {
		lines = append(lines, fmt.Sprintf("caveats: %v", summary.Caveats))
	}
	lines = append(lines, fmt.Sprintf("dry_run: %t, blocked_writes: %s, allowed_writes: %s", summary.DryRun, count(summary.BlockedWrites), count(summary.AllowedWrites)))
	return strings.Join(append(lines, "Run folder: "+s.locate("")), "\n")
}
