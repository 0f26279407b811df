// Package session is the only door to a browser, for every front end. It
// holds what the agent cannot change: the criterion, the limits, the strikes
// and the record. Start at [Start], then follow a call through do.go.
package session

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/theseus/theseus/internal/dialer"
	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/pwtrace"
	"github.com/theseus/theseus/internal/record"
	"github.com/theseus/theseus/internal/view"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
	"github.com/theseus/theseus/sandbox"
)

// A Kind says who works a session.
type Kind string

// The kinds of session. Only an agent's and a flow's need a criterion.
const (
	KindAgent   Kind = ""
	KindFlow    Kind = "flow"
	KindExplore Kind = "explore"
	KindLogin   Kind = "login"
	KindRecord  Kind = "record"
)

// A Budget replaces a session's limits. A zero field keeps that of the settings and the profile.
type Budget struct {
	Turns       int
	BrowserTime time.Duration
	Tokens      int
}

// Options describe a session. Their zero values are the safe ones.
type Options struct {
	Settings                  profiles.Settings
	StartURL, Criterion, Goal string
	Headed, ReadOnly          bool
	Kind                      Kind
	Budget                    Budget
	Writes                    profiles.WriteMode
	// Remote is a session served to another machine, and User the name its token has.
	Remote bool
	User   string
	// ImageWait is how long to wait for a missing image; zero is as long as it takes.
	ImageWait time.Duration
	// Progress, if set, is told what a slow start is doing.
	Progress func(string)

	// lockout, if set, is engaged when a guard stops the session.
	lockout *Lockout
}

// A Result is what came of a call.
type Result struct {
	// Text is for the agent, and ends with the status line.
	Text   string
	Failed bool
	Fault  wire.FaultKind
	// Image is a screenshot, of the media type ImageType.
	Image     []byte
	ImageType string
	// Screenshot names the picture that a flow or an exploration takes after each call.
	Screenshot string
	// Page is the tab after a call that read it, with secrets masked.
	Page *wire.Page
	// Dialog and Tabs describe the browser after an action.
	Dialog *wire.Dialog
	Tabs   int
	// Writes are those since the last call.
	Writes []record.Write
	// Outcome is empty while the run goes on.
	Outcome record.Outcome
	Caveats []record.Caveat
}

// A Session is one run in one browser. It is safe for concurrent use; calls take turns.
type Session struct {
	options Options
	plan    profiles.Plan
	run     *record.Run
	sandbox *sandbox.Sandbox
	link    *wire.Link
	dialer  *dialer.Dialer
	vault   vault
	// shown is the live view, if there is one.
	shown atomic.Pointer[liveview.View]

	// life ends, and with it the call under way, once the run has an outcome.
	life context.Context
	stop context.CancelFunc
	// closed is closed when the summary is written and the browser shut.
	closed chan struct{}
	news   newsDesk

	// turn is held for the length of a call, and guards the fields below it.
	turn    chan struct{}
	verdict verdict
	signIn  signIn
	strikes map[wire.FaultKind]int
	// seen is the page as last read, against which changes are told.
	seen       *view.View
	lastFilled int
	idle       *time.Timer
	// pointed holds the last searches that numbered plain text.
	pointed []*wire.Page
	// browserTrace is nil unless THESEUS_TRACE is on.
	browserTrace *pwtrace.Session

	// mu guards the rest.
	mu      sync.Mutex
	spent   Budget
	outcome record.Outcome
	reason  string
	caveats []record.Caveat
}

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

// Dir is the run's folder.
func (s *Session) Dir() string { return s.run.Dir() }

// Writes returns the run's listed writes so far.
func (s *Session) Writes() []record.Write { return s.news.allWrites() }

// Inside reports whether the session may open an address.
func (s *Session) Inside(url string) bool { return s.plan.Boundary.Contains(url) }

// Forbids reports whether a control's name or text holds a forbidden verb.
// It is a forecast: the engine judges each action again, as it happens.
func (s *Session) Forbids(c wire.Control) bool {
	if c.Input != "" && c.Input != "checkbox" && c.Input != "radio" {
		return false
	}
	_, byName := s.plan.Verbs.Forbidden(c.Name, c.Role == "link")
	_, byText := s.plan.Verbs.Forbidden(c.Text, c.Role == "link")
	return byName || byText
}

// locate names a file of the run, or with "" its folder, in a way that the agent's user can open.
func (s *Session) locate(name string) string {
	if s.options.Remote {
		return "theseus://runs/" + filepath.Base(s.run.Dir()) + "/" + filepath.ToSlash(name)
	}
	return filepath.Join(s.run.Dir(), name)
}
