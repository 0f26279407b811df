package session

import (
	"context"

	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/sandbox"
)

// A Sandbox is a running engine that no session has used. See [sandbox.Sandbox] for the methods.
type Sandbox interface {
	Link() *wire.Link
	Gaps() []string
	DroppedLimits() []string
	OutOfMemory() <-chan struct{}
	Err() error
	Close() error
}

// A SandboxSource gives a session its sandbox, which the session then owns.
type SandboxSource func(context.Context, sandbox.Config) (Sandbox, error)

// NewSandbox is the usual [SandboxSource]: it starts a container or a confined process.
func NewSandbox(ctx context.Context, config sandbox.Config) (Sandbox, error) {
	started, err := sandbox.Start(ctx, config)
	if err != nil {
		return nil, err
	}
	return started, nil
}
