package session

import (
	"time"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/profiles"
)

// A Kind says who works a session.
type Kind string

// The kinds of session. An agent's and a flow's need a criterion, expected writes, or both.
const (
	KindAgent   Kind = ""
	KindFlow    Kind = "flow"
	KindExplore Kind = "explore"
	KindLogin   Kind = "login"
	KindRecord  Kind = "record"
)

// A Budget replaces a session's limits. A zero field keeps that of the settings and the profile.
type Budget = result.Budget

// Unlimited is a number of turns or tokens that is never reached, for a front end with limits of its own.
const Unlimited = limits.Unlimited

// Options describe a session. Their zero values are the safe ones.
type Options struct {
	Settings settings.Settings
	Kind     Kind
	// StartURL may hold a user and a password, which then answer HTTP authentication.
	StartURL string
	// Criterion is a sentence that [verdict.ParseCriterion] takes.
	Criterion      string
	ExpectedWrites []verdict.ExpectedWrite
	Goal           string
	// Device is a preset such as "phone". It wins over THESEUS_DEVICE.
	Device           string
	Headed, ReadOnly bool
	Budget           Budget
	Writes           profiles.WriteMode

	// Remote is a session served to another machine, and User the name that its token has.
	Remote bool
	User   string
	// Asker reaches a person, besides the live view. Nil is nobody, and so
	// is one whose method Reachable, if it has one, says false at the start.
	Asker approval.Asker
	// Sandbox is where the session gets its sandbox. Nil is [NewSandbox].
	Sandbox SandboxSource
	// ImageWait is how long to wait for a missing image. Zero is as long as it takes.
	ImageWait time.Duration
	// Progress, if set, is told what a slow start is doing.
	Progress func(string)
	// WriteReport, if set, makes the report of a run that was watched, so that the live view can name it.
	WriteReport func(runDir string) (path string, err error)

	// lockout, if set, carries strikes between sessions.
	lockout *limits.Lockout
	// startsAsCall gives the start no longer than a call may take.
	startsAsCall bool
}

// hasAsker reports whether a person can be reached through Asker.
func (o Options) hasAsker() bool {
	if asker, knows := o.Asker.(interface{ Reachable() bool }); knows {
		return asker.Reachable()
	}
	return o.Asker != nil
}
