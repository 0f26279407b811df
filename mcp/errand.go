package mcp

import (
	"context"
	"crypto/rand"
	"reflect"
	"slices"
	"sync"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
)

// An errand is a call that is running. It outlives its MCP request while a person is asked,
// so that a later request can collect its result and nothing is done twice.
type errand struct {
	id     string
	call   tools.Call
	cancel context.CancelFunc
	// done is closed once result is set.
	done   chan struct{}
	result session.Result
}

func startErrand(ctx context.Context, call tools.Call, run func(context.Context) session.Result) *errand {
	ctx, cancel := context.WithCancel(ctx)
	e := &errand{id: rand.Text(), call: call, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(e.done)
		defer cancel()
		e.result = run(ctx)
	}()
	return e
}

// pausedErrands are those that no request is waiting for.
type pausedErrands struct {
	mu      sync.Mutex
	errands []*errand
}

func (p *pausedErrands) add(e *errand) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.errands = append(p.errands, e)
}

func (p *pausedErrands) has(id string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.errands, func(e *errand) bool { return e.id == id })
}

func (p *pausedErrands) isEmpty() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.errands) == 0
}

// takeByID, like takeSame and takeAll, hands an errand to one caller only.
func (p *pausedErrands) takeByID(id string) *errand {
	return p.take(func(e *errand) bool { return e.id == id })
}

func (p *pausedErrands) takeSame(call tools.Call) *errand {
	return p.take(func(e *errand) bool { return reflect.DeepEqual(e.call, call) })
}

func (p *pausedErrands) take(matches func(*errand) bool) *errand {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.errands, matches)
	if at < 0 {
		return nil
	}
	e := p.errands[at]
	p.errands = slices.Delete(p.errands, at, at+1)
	return e
}

func (p *pausedErrands) takeAll() []*errand {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := p.errands
	p.errands = nil
	return all
}
