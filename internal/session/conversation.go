package session

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/run/record"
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
	// Remote and User are those of [Options].
	Remote bool
	User   string
	// Lockout may be shared with other conversations. With none, a lock-out lasts as long as this one.
	Lockout *Lockout
	// Admit, if set, may refuse a session. Its release is called when that has ended.
	Admit func() (release func(), err error)
	// Asker and Sandbox are those of [Options].
	Asker   approval.Asker
	Sandbox SandboxSource
	// Started, if set, is told each run's folder.
	Started func(runDir string)
}

// A Conversation is one client's sessions, one at a time. It is safe for concurrent use.
type Conversation struct {
	options ConversationOptions
	// life ends at Close, and with it a start that is under way.
	life context.Context
	stop context.CancelFunc
	// starting is held while a session starts.
	starting sync.Mutex

	mu      sync.Mutex
	session *Session
	// release gives back the session's admission, once.
	release func()
}

// NewConversation returns a conversation with no session.
func NewConversation(options ConversationOptions) *Conversation {
	if options.Lockout == nil {
		options.Lockout = NewLockout(0)
	}
	c := &Conversation{options: options}
	c.life, c.stop = context.WithCancel(context.Background())
	return c
}

func (c *Conversation) current() *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session
}

// Running reports whether a session is starting or has not ended.
func (c *Conversation) Running() bool {
	if !c.starting.TryLock() {
		return true
	}
	c.starting.Unlock()
	s := c.current()
	if s == nil {
		return false
	}
	outcome, _ := s.ending()
	return outcome == ""
}

// Do runs any call. Progress, which may be nil, is told what a slow start is doing.
func (c *Conversation) Do(ctx context.Context, call Call, progress func(string)) Result {
	if start, ok := call.(SessionStart); ok {
		result, err := c.start(ctx, start, progress)
		if err != nil {
			return c.Refuse(err)
		}
		return result
	}
	s := c.current()
	if s == nil {
		if _, asksStatus := call.(SessionStatus); asksStatus {
			return Result{Text: "No session has started; session_start starts one.\n" + noSessionLine}
		}
		return c.Refuse(errors.New("no session has started; call session_start first"))
	}
	result := s.Do(ctx, call)
	c.releaseIfEnded()
	return result
}

// releaseIfEnded frees the admission before the client hears of the end, and so before it asks for the next.
func (c *Conversation) releaseIfEnded() {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.session.Done():
		c.release()
	default:
	}
}

const noSessionLine = "[theseus] no session"

// Refuse gives the result of a call that was not run, with the status line.
func (c *Conversation) Refuse(err error) Result {
	if s := c.current(); s != nil {
		return s.aside("", failf(wire.KindOf(err), "%v", err))
	}
	return Result{Text: strings.ToValidUTF8("Error: "+err.Error(), "\uFFFD") + "\n" + noSessionLine, Failed: true, Fault: wire.KindOf(err)}
}

func (c *Conversation) start(ctx context.Context, call SessionStart, progress func(string)) (Result, error) {
	if !c.starting.TryLock() {
		return Result{}, errors.New("a session is already starting; wait for its result")
	}
	defer c.starting.Unlock()
	if s := c.current(); s != nil {
		if outcome, _ := s.ending(); outcome == "" {
			return Result{}, errors.New("a session is already running, and there is one at a time; call session_end first")
		}
		s.End() // its last call may still be closing it
		c.releaseIfEnded()
	}
	if err := c.options.Lockout.check(); err != nil {
		return Result{}, err
	}
	release := func() {}
	if c.options.Admit != nil {
		var err error
		if release, err = c.options.Admit(); err != nil {
			return Result{}, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeoutOf(c.options.Settings))
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	o := c.options
	s, result, err := Start(ctx, Options{
		Settings: o.Settings, StartURL: call.StartURL, Criterion: call.Criterion, Goal: call.Goal, Headed: call.Headed,
		ReadOnly: call.ReadOnly || o.ReadOnly, Remote: o.Remote, User: o.User, ImageWait: imageWait, Progress: progress, lockout: o.Lockout,
		Asker: o.Asker, Sandbox: o.Sandbox,
	})
	if err != nil {
		release()
		return Result{}, err
	}
	release = sync.OnceFunc(release)
	c.mu.Lock()
	c.session, c.release = s, release
	c.mu.Unlock()
	go func() {
		<-s.Done()
		release()
	}()
	if o.Started != nil {
		o.Started(s.Dir())
	}
	return result, nil
}

// Close ends the session, if one is running, as interrupted: the client left without ending it.
func (c *Conversation) Close() {
	c.stop()
	c.starting.Lock()
	defer c.starting.Unlock()
	if s := c.current(); s != nil {
		s.endAs(record.OutcomeInterrupted, "the client went away, or the server was stopped")
	}
}
