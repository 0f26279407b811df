package warm

import (
	"context"
	"sync"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/sandbox"
)

// A Spare is the sandbox of one session that is known to come, which can be started while others still run.
// It is safe for concurrent use.
type Spare struct {
	start  session.SandboxSource
	config sandbox.Config

	once sync.Once
	// started gets the sandbox, or nil if there is none, and is then closed.
	started chan session.Sandbox
}

// NewSpare returns a spare that has not started.
func NewSpare(env settings.Settings) *Spare {
	return newSpare(session.NewSandbox, sandbox.ConfigFrom(env))
}

func newSpare(start session.SandboxSource, config sandbox.Config) *Spare {
	return &Spare{start: start, config: config, started: make(chan session.Sandbox, 1)}
}

// Start begins to start the sandbox. It does nothing after Take or Close.
func (s *Spare) Start(ctx context.Context) {
	s.once.Do(func() {
		go func() {
			defer close(s.started)
			// After a failure Take tries again, and so reports the cause to the session.
			if started, err := s.start(ctx, s.config); err == nil {
				s.started <- started
			}
		}()
	})
}

// Take is a [session.SandboxSource]. It starts a sandbox as usual if the spare never started, or has died.
func (s *Spare) Take(ctx context.Context, config sandbox.Config) (session.Sandbox, error) {
	if ready := s.await(); ready != nil {
		select {
		case <-ready.Link().Done():
		case <-ready.OutOfMemory():
		default:
			return ready, nil
		}
		_ = ready.Close() // it is of no use, whatever closing says
	}
	return s.start(ctx, config)
}

// Close ends the sandbox unless it was taken. It is safe to repeat.
func (s *Spare) Close() {
	if ready := s.await(); ready != nil {
		_ = ready.Close() // nothing has used it
	}
}

// await waits for a start that is under way, which the context given to Start can cut short.
func (s *Spare) await() session.Sandbox {
	s.once.Do(func() { close(s.started) })
	return <-s.started
}
