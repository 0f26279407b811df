package session

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/wording"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

// imageWait is how long session_start waits for a missing image, within a client's 60 s.
const imageWait = 45 * time.Second

// ConversationOptions apply to each session of a conversation.
type ConversationOptions struct {
	Settings settings.Settings
	// ReadOnly makes every session so, whatever the agent asks.
	ReadOnly bool
	// Remote, User, Asker, Sandbox and WriteReport are those of [Options].
	Remote      bool
	User        string
	Asker       approval.Asker
	Sandbox     SandboxSource
	WriteReport func(runDir string) (path string, err error)
	// Lockout may be shared with other conversations. With none, strikes and a lock-out last as long as this one.
	Lockout *limits.Lockout
	// Admit, if set, may refuse a session. Its release is called when that has ended.
	Admit func() (release func(), err error)
	// Started, if set, is told each run's folder.
	Started func(runDir string)
}

// A Conversation is one client's sessions, one at a time. It is safe for concurrent use.
type Conversation struct {
	options ConversationOptions
	// life ends at Close, and with it a start that is under way.
	life context.Context
	stop context.CancelFunc
	// starting is held while a session starts, which cancelStart cuts short.
	starting    sync.Mutex
	cancelStart atomic.Pointer[context.CancelFunc]
	// latest is nil before the first session.
	latest atomic.Pointer[admitted]
}

// admitted is a session with the way to give back its admission, which is safe to repeat.
type admitted struct {
	*Session
	release func()
}

// NewConversation returns a conversation with no session.
func NewConversation(options ConversationOptions) *Conversation {
	if options.Lockout == nil {
		options.Lockout = limits.NewLockout(0)
	}
	c := &Conversation{options: options}
	c.life, c.stop = context.WithCancel(context.Background())
	return c
}

// Running reports whether a session is starting or has not ended.
func (c *Conversation) Running() bool {
	if c.cancelStart.Load() != nil {
		return true
	}
	s := c.latest.Load()
	return s != nil && !s.life.end().Ended()
}

// Do runs any call. Progress, which may be nil, is told what a slow start is doing.
func (c *Conversation) Do(ctx context.Context, call tools.Call, progress func(string)) Result {
	if start, starts := call.(tools.SessionStart); starts {
		started, err := c.start(ctx, start, progress)
		if err != nil {
			return c.Refuse(err)
		}
		return started
	}
	if _, ends := call.(tools.SessionEnd); ends {
		c.abortStart()
	}
	s := c.latest.Load()
	if s == nil {
		if _, asksStatus := call.(tools.SessionStatus); asksStatus {
			return Result{Text: wording.NotStarted + "\n" + wording.NoSession}
		}
		return c.Refuse(result.Errorf(wire.FaultInternal, "no session has started").With(result.RemedyStart))
	}
	answer := s.Do(ctx, call)
	// The admission is freed before the client hears of the end, and so before it asks for the next.
	select {
	case <-s.Done():
		s.release()
	default:
	}
	return answer
}

// Refuse gives the result of a call that was not run, with the status line. The error must hold no page text.
func (c *Conversation) Refuse(err error) Result {
	fault := result.Errorf(wire.KindOf(err), "%v", err).With(wire.RemedyOf(err))
	if s := c.latest.Load(); s != nil {
		return s.results.ofRefusal(fault)
	}
	r := Result{Failed: true, Fault: fault.Kind, Problem: fault.Message, Err: fault}
	r.Text = strings.ToValidUTF8(wording.Headline(r), "\uFFFD") + "\n" + wording.NoSession
	return r
}

func (c *Conversation) start(ctx context.Context, call tools.SessionStart, progress func(string)) (Result, error) {
	if !c.starting.TryLock() {
		return Result{}, errors.New("a session is already starting; wait for its result")
	}
	defer c.starting.Unlock()
	if c.Running() {
		const message = "a session is already running, and there is one at a time"
		return Result{}, result.Errorf(wire.FaultInternal, message).With(result.RemedyEndFirst)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	c.cancelStart.Store(&cancel)
	defer c.cancelStart.Store(nil)

	release, err := c.admit()
	if err != nil {
		return Result{}, err
	}
	o := c.options
	s, started, err := Start(ctx, Options{
		StartURL: call.StartURL, Criterion: call.Criterion, ExpectedWrites: call.ExpectedWrites, Goal: call.Goal,
		Device: call.Device, Headed: call.Headed, ReadOnly: call.ReadOnly || o.ReadOnly,
		Settings: o.Settings, Remote: o.Remote, User: o.User, Asker: o.Asker, Sandbox: o.Sandbox,
		WriteReport: o.WriteReport, ImageWait: imageWait, Progress: progress, lockout: o.Lockout, startsAsCall: true,
	})
	if err != nil {
		release()
		return Result{}, err
	}
	c.latest.Store(&admitted{s, release})
	go func() {
		<-s.Done()
		release()
	}()
	if o.Started != nil {
		o.Started(s.Dir())
	}
	return started, nil
}

// admit returns the way to give back the next session's admission.
func (c *Conversation) admit() (release func(), err error) {
	if last := c.latest.Load(); last != nil {
		last.End() // its last call may still be closing it
		last.release()
	}
	if err := c.options.Lockout.Check(); err != nil {
		return nil, err
	}
	if c.options.Admit == nil {
		return func() {}, nil
	}
	release, err = c.options.Admit()
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(release), nil
}

// abortStart cuts short a start that is under way, as one that waits for a person may be, and waits for it.
func (c *Conversation) abortStart() {
	if cancel := c.cancelStart.Load(); cancel != nil {
		(*cancel)()
		c.starting.Lock()
		defer c.starting.Unlock()
	}
}

// Close ends the session, if one is running, as interrupted: the client left without ending it.
func (c *Conversation) Close() {
	c.stop()
	c.starting.Lock()
	defer c.starting.Unlock()
	if s := c.latest.Load(); s != nil {
		s.EndAs(record.OutcomeInterrupted, "the client went away, or the server was stopped")
	}
}
