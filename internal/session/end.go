package session

import (
	"context"
	"time"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/result"
)

const (
	// lastPictureTimeout keeps a page that hangs from holding up the end of a run.
	lastPictureTimeout = 2 * time.Second
	// The browser trace is copied within these bounds, however much time the call that ended the run has left.
	minTraceCopyTime = time.Second
	maxTraceCopyTime = 30 * time.Second
)

// End ends the run, if it has not ended, and returns its summary. It is safe to repeat.
func (s *Session) End() record.Summary { return s.EndAs(record.OutcomeEnded, "") }

// Interrupt is [Session.End] for a run that was stopped before it could finish.
func (s *Session) Interrupt() record.Summary {
	return s.EndAs(record.OutcomeInterrupted, "Theseus was told to stop")
}

// EndAs is [Session.End] with an outcome. It cuts short the call under way. Only the judge can give a pass.
func (s *Session) EndAs(outcome record.Outcome, reason string) record.Summary {
	if outcome == "" || outcome == record.OutcomePassed {
		outcome = record.OutcomeEnded
	}
	s.life.finish(result.Ending{Outcome: outcome, Reason: reason})
	return s.journal.Summary()
}

// Done is closed once the run has ended and its summary is written.
func (s *Session) Done() <-chan struct{} { return s.life.closed }

// shut stops the writes, keeps what is still wanted from the browser, closes that and writes the summary.
func (s *Session) shut(ending result.Ending, within time.Duration) {
	var picture []byte
	if s.engine.drain() {
		picture = s.keepLastPicture(ending)
	}
	ctx, cancel := context.WithTimeout(context.Background(), min(max(within, minTraceCopyTime), maxTraceCopyTime))
	defer cancel()
	if err := s.journal.SaveBrowserTrace(ctx, s.engine.Link()); err != nil {
		s.news.Notef("The trace was not saved: %s.", view.Safe(err.Error()))
	}
	_ = s.engine.Close() // once the link is cut nothing can leave, whatever else fails

	if gap := s.engine.dialer.Gap(); gap != "" {
		_ = s.journal.Update(func(summary *record.Summary) { // Finish reports a lasting failure
			summary.WriteBlockGaps = append(summary.WriteBlockGaps, gap)
		})
	}
	if _, err := s.journal.Finish(ending.Outcome, s.vault.Mask(ending.Reason), ending.Caveats...); err != nil {
		s.news.Notef("The summary could not be saved: %v.", err)
	}
	var report string
	if s.results.watcher.Watched() && s.options.WriteReport != nil {
		report, _ = s.options.WriteReport(s.Dir()) // with no path, the view names no report
	}
	s.results.tellEnded(ending, report, picture)
}

// keepLastPicture returns the page as the run left it, if anyone will see that, and saves it for a run with a verdict.
func (s *Session) keepLastPicture(ending result.Ending) []byte {
	hasVerdict := s.options.Kind == KindAgent || s.options.Kind == KindFlow
	isKept := hasVerdict && ending.Outcome != record.OutcomeInterrupted && ending.Outcome != record.OutcomeError
	if !isKept && !s.results.watcher.Watched() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastPictureTimeout)
	defer cancel()
	s.pictures.lookForChanges(ctx)
	picture := s.pictures.take(ctx)
	if isKept && picture != nil {
		name := s.pictures.save(ctx)
		_ = s.journal.Update(func(summary *record.Summary) { summary.Picture = name })
	}
	return picture
}
