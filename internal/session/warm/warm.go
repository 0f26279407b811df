// Package warm keeps clean sandboxes running, so that a session need not wait for one to start.
// Each still serves one session only. Start at [NewPool].
package warm

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/sandbox"
)

const (
	// refillDelay leaves the processor to the session that took a sandbox, while that loads its first page.
	refillDelay = time.Second
	// retryDelay keeps a daemon that is down from being asked without pause.
	retryDelay = 10 * time.Second
)

// A Pool holds sandboxes whose browser is up and has had no policy, login or page.
// It is safe for concurrent use.
type Pool struct {
	start  session.SandboxSource
	config sandbox.Config
	log    *slog.Logger

	// ready has no buffer: each keeper offers its own sandbox, and watches it meanwhile.
	ready   chan session.Sandbox
	stop    context.CancelFunc
	keepers sync.WaitGroup
}

// NewPool starts size sandboxes in the background, and replaces each one that is taken or dies.
func NewPool(env settings.Settings, size int, log *slog.Logger) *Pool {
	return newPool(session.NewSandbox, sandbox.ConfigFrom(env), size, log)
}

func newPool(start session.SandboxSource, config sandbox.Config, size int, log *slog.Logger) *Pool {
	ctx, stop := context.WithCancel(context.Background())
	p := &Pool{start: start, config: config, log: log, ready: make(chan session.Sandbox), stop: stop}
	for range size {
		p.keepers.Go(func() { p.keepOne(ctx) })
	}
	return p
}

// Take is a [session.SandboxSource] for sessions with the pool's settings.
// With no sandbox ready, it starts one as usual.
func (p *Pool) Take(ctx context.Context, config sandbox.Config) (session.Sandbox, error) {
	select {
	case ready := <-p.ready:
		return ready, nil
	default:
		return p.start(ctx, config)
	}
}

// Close ends the sandboxes that were not taken. It is safe to repeat.
func (p *Pool) Close() {
	p.stop()
	p.keepers.Wait()
}

// keepOne keeps one sandbox on offer until ctx ends.
func (p *Pool) keepOne(ctx context.Context) {
	for ctx.Err() == nil {
		delay := refillDelay
		if err := p.offer(ctx); err != nil && ctx.Err() == nil {
			p.log.Warn("a warm sandbox was lost", "error", err)
			delay = retryDelay
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// offer starts a sandbox, and returns nil once a session has taken it.
func (p *Pool) offer(ctx context.Context) error {
	started, err := p.start(ctx, p.config)
	if err != nil {
		return err
	}
	select {
	case p.ready <- started:
		return nil
	case <-started.Link().Done():
		err = started.Err()
	case <-started.OutOfMemory():
		err = sandbox.ErrMemoryLimit
	case <-ctx.Done():
		err = ctx.Err()
	}
	_ = started.Close() // err says why it is given up
	return err
}
