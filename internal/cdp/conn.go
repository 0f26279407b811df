// Package cdp routes DevTools messages between Chromium and the sessions
// attached to it. chromedp supplies the pipe and cdproto the typed commands;
// the routing is ours because the engine needs what chromedp's does not give:
// every event of every auto-attached frame, in the order it was sent.
package cdp

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// Why a command can go unanswered.
var (
	ErrClosed   = errors.New("the browser has exited")
	ErrDetached = errors.New("the tab or frame is gone")
)

// A Conn is the connection to one browser. It is safe for concurrent use.
type Conn struct {
	transport chromedp.Transport

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]*waiter
	closed  bool
}

type waiter struct {
	session target.SessionID
	done    chan struct{}
	result  jsonv2.Value
	err     error
}

// An Event is a message the browser sent unasked.
type Event struct {
	Session Session
	Method  string
	Params  jsonv2.Value
}

// New returns a connection, which does nothing until [Conn.Run].
func New(transport chromedp.Transport) *Conn {
	return &Conn{transport: transport, waiting: map[int64]*waiter{}}
}

// Run reads until the browser exits. Each event is handled before any later
// reply is delivered, so handle may [Send] but must not wait for a reply.
func (c *Conn) Run(handle func(Event)) {
	for {
		var message cdproto.Message
		if c.transport.Read(context.Background(), &message) != nil {
			break
		}
		switch {
		case message.ID == 0:
			handle(Event{Session{c, message.SessionID}, string(message.Method), message.Params})
		case message.Error != nil:
			c.answer(message.ID, nil, message.Error)
		default:
			c.answer(message.ID, message.Result, nil)
		}
	}
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.fail(ErrClosed, func(*waiter) bool { return true })
}

func (c *Conn) answer(id int64, result jsonv2.Value, err error) {
	c.mu.Lock()
	w := c.waiting[id]
	delete(c.waiting, id)
	c.mu.Unlock()
	if w != nil {
		w.result, w.err = result, err
		close(w.done)
	}
}

func (c *Conn) fail(err error, affected func(*waiter) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, w := range c.waiting {
		if affected(w) {
			delete(c.waiting, id)
			w.err = err
			close(w.done)
		}
	}
}

// A Session addresses the browser itself, or a tab or frame attached to it.
type Session struct {
	conn *Conn
	ID   target.SessionID
}

// Session addresses an attached target; the empty id is the browser.
func (c *Conn) Session(id target.SessionID) Session { return Session{c, id} }

// Abandon fails the commands the session still owes. Chromium never answers them after a crash.
func (s Session) Abandon() {
	s.conn.fail(ErrDetached, func(w *waiter) bool { return w.session == s.ID })
}

// A Reply is the answer to a command that has been sent.
type Reply[R any] struct {
	method string
	waiter *waiter
}

// Send writes a command and returns at once. Commands reach a session in the order sent.
func Send[P, R any](s Session, command protocol.Command[P, R], params P) Reply[R] {
	c, w := s.conn, &waiter{session: s.ID, done: make(chan struct{})}
	c.mu.Lock()
	c.lastID++
	id, closed := c.lastID, c.closed
	c.waiting[id] = w
	c.mu.Unlock()

	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	message := &cdproto.Message{ID: id, SessionID: s.ID, Method: cdproto.MethodType(command.Method), Params: encoded}
	if err == nil && (closed || c.transport.Write(context.Background(), message) != nil) {
		err = ErrClosed
	}
	if err != nil {
		c.answer(id, nil, err)
	}
	return Reply[R]{command.Method, w}
}

// Wait returns the command's result, or the cause of ctx's end.
func (r Reply[R]) Wait(ctx context.Context) (R, error) {
	var result R
	select {
	case <-r.waiter.done:
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	err := r.waiter.err
	if err == nil {
		err = Decode(r.waiter.result, &result)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", r.method, err)
	}
	return result, nil
}

// Call sends a command and waits for its result.
func Call[P, R any](ctx context.Context, s Session, command protocol.Command[P, R], params P) (R, error) {
	return Send(s, command, params).Wait(ctx)
}

// Decode reads protocol JSON, in which a page's text may be invalid Unicode.
func Decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, chromedp.DefaultUnmarshalOptions)
}

// Handlers routes events by method.
type Handlers map[string]func(Event)

// On adds a typed handler, after any the event already has. An event that does not decode is dropped.
func On[E any](handlers Handlers, event protocol.Event[E], handle func(Session, *E)) {
	earlier := handlers[event.Method]
	handlers[event.Method] = func(raw Event) {
		if earlier != nil {
			earlier(raw)
		}
		var decoded E
		if len(raw.Params) == 0 || Decode(raw.Params, &decoded) == nil {
			handle(raw.Session, &decoded)
		}
	}
}
