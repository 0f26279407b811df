package warm

import (
	"context"
	"log/slog"
	"runtime"
	"testing"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/enginetest"
	"github.com/theseus/theseus/sandbox"
)

// cold marks the sandboxes that were started for a session that found none ready.
var cold = sandbox.Config{Image: "cold"}

// poolOf returns a pool of fake engines, and each of those that it starts ahead.
func poolOf(t *testing.T, size int) (*Pool, chan *enginetest.Engine) {
	started := make(chan *enginetest.Engine, 10)
	start := func(_ context.Context, config sandbox.Config) (session.Sandbox, error) {
		if config.Image == cold.Image {
			return nil, nil
		}
		engine := enginetest.New(t)
		started <- engine
		return engine, nil
	}
	p := newPool(start, sandbox.Config{}, size, slog.New(slog.DiscardHandler))
	t.Cleanup(p.Close)
	return p, started
}

func takeWarm(t *testing.T, p *Pool) session.Sandbox {
	for {
		if taken, _ := p.Take(t.Context(), cold); taken != nil {
			return taken
		}
		runtime.Gosched()
	}
}

func TestASandboxIsGivenOnceAndReplaced(t *testing.T) {
	t.Parallel()
	p, started := poolOf(t, 1)
	first := takeWarm(t, p)
	if first != <-started {
		t.Fatal("it gave another sandbox than it started")
	}
	spare := <-started
	p.Close()
	<-spare.Link().Done()
	select {
	case <-first.Link().Done():
		t.Error("closing the pool ended a session's sandbox")
	default:
	}
	if taken, _ := p.Take(t.Context(), cold); taken != nil {
		t.Error("a closed pool gave a sandbox")
	}
}

func TestASandboxThatFailsIsNotGiven(t *testing.T) {
	t.Parallel()
	p, started := poolOf(t, 1)
	failing := <-started
	failing.RunOutOfMemory()
	<-failing.Link().Done()
	if taken, _ := p.Take(t.Context(), cold); taken == failing {
		t.Error("it was given")
	}
}
