// Package session is the only door to a browser, for every front end. It
// holds what the agent cannot change: the criterion, the limits, the strikes
// and the record. Start at [Start], then follow a call through do.go.
package session

import (
	"context"
	"math"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/pwtrace"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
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

// Unlimited is a number of turns or tokens that is never reached, for a front end with limits of its own.
const Unlimited = math.MaxInt32

// Options describe a session. Their zero values are the safe ones.
type Options struct {
	Settings                  settings.Settings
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

	// Device is a preset such as "phone". It wins over THESEUS_DEVICE.
	Device string
	// Asker reaches a person, besides the live view. Nil is nobody.
	Asker approval.Asker
	// Sandbox is where the session gets its sandbox. Nil is [NewSandbox].
	Sandbox SandboxSource

	// lockout, if set, is engaged when a guard stops the session.
	lockout *Lockout
}

// A Result is what came of a call.
type Result struct {
	// Text is for the agent, and ends with the status line.
	Text   string
	Failed bool
	Fault  wire.FaultKind
	// Problem is why the call failed, and Err the error behind it. Neither names a tool.
	Problem string
	Err     error
	// Notes are what else happened since the last call, a sentence each. They name no tool.
	Notes []string
	// Reason says why the run has ended.
	Reason string
	// HeldReads are those of Writes whose name says that they only read.
	HeldReads []record.Write
	// Image is a screenshot, of the media type ImageType.
	Image     []byte
	ImageType string
	// Screenshot names the picture that a flow or an exploration takes after each call.
	Screenshot string
	// Page is the tab after a call that read it, with secrets masked.
	Page *outline.Page
	// Dialog and Tabs describe the browser after an action.
	Dialog *wire.Dialog
	Tabs   int
	// Writes are those since the last call.
	Writes []record.Write
	// Suspected are the GETs since the last call that passed and were answered as writes are.
	Suspected []record.Write
	// Outcome is empty while the run goes on.
	Outcome record.Outcome
	Caveats []record.Caveat
}

// A Session is one run in one browser. It is safe for concurrent use; calls take turns.
type Session struct {
	options Options
	plan    profiles.Plan
	run     *record.Run
	sandbox Sandbox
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
	pointed []*outline.Page
	// browserTrace is nil unless THESEUS_TRACE is on.
	browserTrace *pwtrace.Session

	// mu guards the rest.
	mu      sync.Mutex
	spent   Budget
	outcome record.Outcome
	reason  string
	caveats []record.Caveat
}

// Dir is the run's folder.
func (s *Session) Dir() string { return s.run.Dir() }

// Writes returns the run's listed writes so far.
func (s *Session) Writes() []record.Write { return s.news.allWrites() }

// Inside reports whether the session may open an address.
func (s *Session) Inside(url string) bool { return s.plan.Boundary.Contains(url) }

// Forbids reports whether a control's name or text holds a forbidden verb.
// It is a forecast: the engine judges each action again, as it happens.
func (s *Session) Forbids(c outline.Control) bool {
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
