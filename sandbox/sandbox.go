// Package sandbox starts the engine where it has no network, in a container or
// in Linux namespaces, and holds the link to it. Start at [Start].
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/host/docker"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

const (
	defaultMemoryMB = 2048
	// startTimeout bounds a start on a busy daemon, within the minute that clients allow a call.
	startTimeout = 40 * time.Second
	// exitTimeout is how long an engine may take to leave by itself before it is killed.
	exitTimeout = 3 * time.Second
)

// ErrMemoryLimit says that the sandbox ran into its memory limit.
var ErrMemoryLimit = errors.New("the browser went over its memory limit")

// A Config describes a sandbox. Its zero value is a container with every protection on.
type Config struct {
	Runtime        string // "docker", also when empty, or "process"
	Image          string // a ready image; empty means the one built for this binary
	BaseImage      string // the Debian image to build from; empty means the official one
	Link           string // "auto", also when empty, "socket" or "attach"
	BrowserChannel string // the installed browser of the process runtime; empty means the first found
	MemoryMB       int    // zero means 2,048
	NoSandbox      bool   // turns Chromium's own sandbox off
	NoNamespaces   bool   // lets the process runtime start, with a network, where namespaces are denied

	// ImageWait is how long Start waits for a missing image before it returns
	// [ErrImageNotReady]. Zero waits for as long as the context does.
	ImageWait time.Duration
	// Progress, if set, is told what a slow start is doing.
	Progress func(string)
}

// ConfigFrom returns the sandbox that the user's settings ask for.
func ConfigFrom(settings settings.Settings) Config {
	return Config{
		Runtime: settings.Runtime, Image: settings.Image, BaseImage: settings.BaseImage, Link: settings.Link,
		BrowserChannel: settings.BrowserChannel, MemoryMB: settings.MaxMemoryMB,
		NoSandbox: settings.NoSandbox, NoNamespaces: settings.NoNamespaces,
	}
}

func (c Config) memoryBytes() int64 { return int64(cmp.Or(c.MemoryMB, defaultMemoryMB)) << 20 }

// A Sandbox is one running engine. It is safe for concurrent use.
type Sandbox struct {
	link     *wire.Link
	linkKind string
	gaps     []string
	dropped  []docker.Limit
	stderr   tail
	kill     func()

	exitStatus  string // set before exited fires
	exited      signal
	gone        signal
	outOfMemory signal
}

func newSandbox(linkKind string) *Sandbox {
	return &Sandbox{linkKind: linkKind, exited: newSignal(), gone: newSignal(), outOfMemory: newSignal()}
}

// Start returns once the engine runs and has greeted; ctx bounds only that.
// On failure nothing is left behind, and the error carries its fix.
func Start(ctx context.Context, config Config) (*Sandbox, error) {
	switch config.Runtime {
	case "", "docker":
		return startContainer(ctx, config)
	case "process":
		return startProcess(ctx, config)
	}
	return nil, fmt.Errorf("unknown runtime %q\nhint: THESEUS_RUNTIME is docker or process", config.Runtime)
}

// connect waits for the engine's greeting and starts the link, or ends the sandbox.
func (s *Sandbox) connect(ctx context.Context, conn io.ReadWriteCloser) error {
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err := wire.AwaitGreeting(conn)
	if !stop() {
		err = context.Cause(ctx)
	} else if errors.Is(err, wire.ErrClosed) {
		err = s.Err()
	}
	if err == nil {
		s.link, err = wire.NewHostLink(conn)
	}
	if err != nil {
		_ = conn.Close()
		s.kill()
		return err
	}
	go func() {
		s.link.Serve()
		if !s.gone.await(exitTimeout) {
			s.kill()
		}
	}()
	return nil
}

func withStartTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	late := fmt.Errorf("the sandbox did not start within %v\n"+
		"hint: the machine or Docker is overloaded; try again", startTimeout)
	return context.WithTimeoutCause(ctx, startTimeout, late)
}

// Link returns the link to the engine, already serving. The engine opens no
// stream before the first call, so handlers can still be added.
func (s *Sandbox) Link() *wire.Link { return s.link }

// LinkKind says what carries the link: "socket", "attach" or, for a process, "pipe".
func (s *Sandbox) LinkKind() string { return s.linkKind }

// Gaps returns a sentence for each way in which this sandbox guards less than a container.
func (s *Sandbox) Gaps() []string { return s.gaps }

// DroppedLimits names the limits that the daemon does not apply: "memory", "swap", "processes" or "CPU".
func (s *Sandbox) DroppedLimits() []string {
	var names []string
	for _, limit := range s.dropped {
		names = append(names, string(limit))
	}
	return names
}

// OutOfMemory is closed when the memory limit is hit. The engine may outlive
// that, since the kernel kills the largest process, usually a tab.
func (s *Sandbox) OutOfMemory() <-chan struct{} { return s.outOfMemory.fired }

// Err says why the link closed by itself: [ErrMemoryLimit], or how the engine
// exited and its last words. It may wait a few seconds to find out.
func (s *Sandbox) Err() error {
	exited := s.exited.await(exitTimeout)
	if s.outOfMemory.await(0) {
		return ErrMemoryLimit
	}
	status := "it no longer answers"
	if exited {
		status = s.exitStatus
	}
	if words := s.stderr.String(); words != "" {
		return fmt.Errorf("the sandbox stopped (%s): %s", status, words)
	}
	return fmt.Errorf("the sandbox stopped (%s)", status)
}

// Close cuts the link, after which nothing can leave the sandbox, and returns
// at once. The engine then exits, or is killed. Close may be repeated.
func (s *Sandbox) Close() error { return s.link.Close() }

func (s *Sandbox) markExited(status string) {
	s.exited.once.Do(func() {
		s.exitStatus = status
		close(s.exited.fired)
	})
}

// A signal is something that happens once.
type signal struct {
	once  *sync.Once
	fired chan struct{}
}

func newSignal() signal { return signal{new(sync.Once), make(chan struct{})} }

func (s signal) fire() { s.once.Do(func() { close(s.fired) }) }

func (s signal) await(timeout time.Duration) bool {
	select {
	case <-s.fired:
		return true
	default:
	}
	select {
	case <-s.fired:
		return true
	case <-time.After(timeout):
		return false
	}
}
