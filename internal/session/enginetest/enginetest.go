// Package enginetest is an engine with no browser, on a [net.Pipe], for tests of a session's rules.
// It shows the page that a test gives it, and does on an action what the test says. Start at [New].
package enginetest

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

// A State is the browser as a test has set it, and all that the host has told it.
type State struct {
	// URL is where the tab is. The page has a line for each of Text and of Controls.
	URL      string
	Text     []string
	Controls []outline.Control
	// Outside is true while the tab is off the boundary.
	Outside bool
	// Losses are what the browser will not take of a login.
	Losses []wire.Loss
	// OnAct, if set, runs for each action before the page is read. Without it, a navigation arrives where it aims.
	OnAct func(context.Context, wire.Action) error
	// OnDrain, if set, runs when the host ends the session's writes.
	OnDrain func()

	Setup       wire.Setup
	Policy      policy.Policy
	Verbs       policy.Verbs
	Confinement wire.Confinement
	Credentials []wire.Credential
	Logins      []wire.Login
	Actions     []wire.Action
	Pictures    int
}

// An Engine is a sandbox for one session. It is safe for concurrent use.
type Engine struct {
	// Gate is the engine's end of the link, for a test that speaks as the gate does.
	Gate        *wire.Link
	host        *wire.Link
	outOfMemory chan struct{}

	mu    sync.Mutex
	state State
	// serial rises with each change to the page.
	serial int
}

// New returns an engine that lasts until it is closed or the test ends.
func New(t testing.TB) *Engine {
	near, far := net.Pipe()
	host, hostErr := wire.NewHostLink(near)
	gate, gateErr := wire.NewEngineLink(far)
	if err := errors.Join(hostErr, gateErr); err != nil {
		t.Fatal(err)
	}
	e := &Engine{Gate: gate, host: host, outOfMemory: make(chan struct{}), serial: 1}
	e.serveSetUp()
	e.servePage()
	go host.Serve()
	go gate.Serve()
	t.Cleanup(func() { _ = e.Close() })
	return e
}

// Change changes the state, and with it the page.
func (e *Engine) Change(change func(*State)) {
	e.update(func(state *State) {
		change(state)
		e.serial++
	})
}

// State returns the state as it is now.
func (e *Engine) State() (now State) {
	e.update(func(state *State) { now = *state })
	return now
}

func (e *Engine) update(change func(*State)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.state)
}

// keep serves a method that only changes the state, and answers with nothing.
func keep[In, Out any](e *Engine, method wire.Method[In, Out], change func(*State, In)) {
	method.Handle(e.Gate, func(_ context.Context, in In) (nothing Out, err error) {
		e.update(func(state *State) { change(state, in) })
		return nothing, nil
	})
}

func (e *Engine) serveSetUp() {
	keep(e, wire.Configure, func(s *State, setup wire.Setup) {
		s.Setup = setup
		s.Policy = setup.Policy
		s.Verbs = setup.Verbs
	})
	keep(e, wire.SetPolicy, func(s *State, rules policy.Policy) { s.Policy = rules })
	keep(e, wire.SetVerbs, func(s *State, verbs policy.Verbs) { s.Verbs = verbs })
	keep(e, wire.Confine, func(s *State, confinement wire.Confinement) { s.Confinement = confinement })
	keep(e, wire.SetCredentials, func(s *State, credentials []wire.Credential) { s.Credentials = credentials })
	wire.ImportLogin.Handle(e.Gate, func(_ context.Context, login wire.Login) ([]wire.Loss, error) {
		e.update(func(s *State) { s.Logins = append(s.Logins, login) })
		return e.State().Losses, nil
	})
	wire.Drain.Handle(e.Gate, func(context.Context, wire.None) (wire.None, error) {
		if onDrain := e.State().OnDrain; onDrain != nil {
			onDrain()
		}
		return wire.None{}, nil
	})
}

func (e *Engine) servePage() {
	wire.Act.Handle(e.Gate, e.act)
	wire.Read.Handle(e.Gate, func(context.Context, wire.Reading) (outline.Page, error) { return e.read() })
	wire.See.Handle(e.Gate, func(context.Context, wire.None) (outline.Sight, error) {
		var sight outline.Sight
		for _, text := range e.State().Text {
			sight.Blocks = append(sight.Blocks, outline.Block{Text: text})
		}
		_, err := e.read()
		return sight, err
	})
	locate := func(context.Context, wire.None) (wire.Location, error) { return e.location(), nil }
	wire.Settle.Handle(e.Gate, locate)
	wire.AwaitLanding.Handle(e.Gate, locate)
	wire.AwaitChange.Handle(e.Gate, func(_ context.Context, limit time.Duration) (wire.None, error) {
		time.Sleep(min(limit, time.Millisecond))
		return wire.None{}, nil
	})
	wire.Capture.Handle(e.Gate, func(context.Context, wire.Framing) (wire.Picture, error) {
		e.update(func(state *State) { state.Pictures++ })
		return wire.Picture{Data: []byte("\xff\xd8\xff a JPEG"), Scale: 1}, nil
	})
	keep(e, wire.Locate, func(*State, string) {})
	keep(e, wire.Logs, func(*State, int) {})
}

func (e *Engine) act(ctx context.Context, action wire.Action) (outcome wire.Outcome, err error) {
	if e.State().Outside && !action.Unconfined {
		return outcome, errOutside
	}
	e.update(func(state *State) { state.Actions = append(state.Actions, action) })
	before, _ := e.read()
	outcome.Control = before.Control(action.Index)
	if action.Kind == wire.ActNavigate {
		e.Change(func(state *State) {
			state.URL = action.Text
			state.Outside = false
		})
	}
	if onAct := e.State().OnAct; onAct != nil {
		err = onAct(ctx, action)
	}
	if page, err := e.read(); err == nil {
		outcome.Page = &page
		outcome.Unchanged = page.Serial == before.Serial
	}
	outcome.Location = e.location()
	outcome.Tabs = 1
	return outcome, err
}

var errOutside = wire.Faultf(wire.FaultOutside, "the page is outside the boundary")

func (e *Engine) location() wire.Location {
	state := e.State()
	return wire.Location{URL: state.URL, Inside: !state.Outside}
}

func (e *Engine) read() (outline.Page, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.state.Outside {
		return outline.Page{}, errOutside
	}
	page := outline.Page{URL: e.state.URL, Serial: e.serial, Document: 1, Controls: slices.Clone(e.state.Controls)}
	for _, text := range e.state.Text {
		page.Lines = append(page.Lines, outline.Line{Parts: []outline.Part{{Text: text}}})
	}
	for _, control := range page.Controls {
		page.Lines = append(page.Lines, outline.Line{Parts: []outline.Part{{Control: control.Index}}})
	}
	return page, nil
}

// RunOutOfMemory has the sandbox hit its memory limit.
func (e *Engine) RunOutOfMemory() { close(e.outOfMemory) }

// Link is the host's end of the link.
func (e *Engine) Link() *wire.Link { return e.host }

// Gaps returns none.
func (e *Engine) Gaps() []string { return nil }

// DroppedLimits returns none.
func (e *Engine) DroppedLimits() []string { return nil }

// OutOfMemory is closed by [Engine.RunOutOfMemory].
func (e *Engine) OutOfMemory() <-chan struct{} { return e.outOfMemory }

// Err says that the engine stopped.
func (e *Engine) Err() error { return errors.New("the fake engine stopped") }

// Close cuts the link.
func (e *Engine) Close() error { return e.host.Close() }
