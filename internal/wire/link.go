// Package wire is the language the host and the engine share: one link that
// carries calls, events and byte streams, and the messages sent over it.
// Start at [Link], then read browser.go for what the engine can be asked.
package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// ErrClosed is returned by every operation once the other side is gone.
var ErrClosed = errors.New("the link to the browser is closed")

const (
	// maxStreams caps the streams a peer may have open, since the host does not trust the engine.
	maxStreams = 4096
	// neverTimesOut stands in for yamux's write timeout, which must outlast a host that sleeps.
	neverTimesOut = 365 * 24 * time.Hour
)

// A Link is one end of the connection between host and engine. Either end can
// serve and call. It is safe for concurrent use.
type Link struct {
	mux    *yamux.Session
	ctx    context.Context
	events eventChannel

	mu       sync.Mutex
	handlers map[string]func(context.Context, *yamux.Stream)
}

// NewHostLink starts the host's end over conn, which it then owns.
func NewHostLink(conn io.ReadWriteCloser) (*Link, error) {
	return newLink(conn, yamux.Client)
}

// NewEngineLink starts the engine's end over conn, which it then owns.
// Register handlers, then call [Link.Serve].
func NewEngineLink(conn io.ReadWriteCloser) (*Link, error) {
	return newLink(conn, yamux.Server)
}

// An opener is [yamux.Client] or [yamux.Server].
type opener func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)

func newLink(conn io.ReadWriteCloser, open opener) (*Link, error) {
	config := yamux.DefaultConfig()
	config.EnableKeepAlive = false // it ends sessions when the host sleeps
	config.ConnectionWriteTimeout = neverTimesOut
	config.StreamOpenTimeout = 0
	config.StreamCloseTimeout = 0 // its timers would keep a closed link in memory for minutes
	config.LogOutput = io.Discard
	mux, err := open(conn, config)
	if err != nil {
		return nil, fmt.Errorf("open link: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-mux.CloseChan()
		cancel()
	}()
	l := &Link{mux: mux, ctx: ctx, handlers: map[string]func(context.Context, *yamux.Stream){}}
	l.events.advanced = make(chan struct{})
	return l, nil
}

// Serve answers the other side until the link closes. A request with no
// handler is refused.
func (l *Link) Serve() {
	for {
		stream, err := l.mux.AcceptStream()
		if err != nil || l.mux.NumStreams() > maxStreams {
			_ = l.Close()
			return
		}
		go l.dispatch(stream)
	}
}

func (l *Link) dispatch(stream *yamux.Stream) {
	defer stream.Close()
	var name string
	if err := readFrame(stream, &name, maxNameBytes); err != nil {
		return
	}
	l.mu.Lock()
	handle := l.handlers[name]
	l.mu.Unlock()
	if handle == nil {
		_ = writeFrame(stream, reply[struct{}]{Fault: Faultf(FaultInternal, "nothing serves %q", name)})
		return
	}
	handle(l.ctx, stream)
}

func (l *Link) handle(name string, handler func(context.Context, *yamux.Stream)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handlers[name] = handler
}

// open starts a stream with its first frames, which begin with its name.
func (l *Link) open(frames []byte) (net.Conn, error) {
	stream, err := l.mux.OpenStream()
	if err != nil {
		return nil, ErrClosed
	}
	if _, err := stream.Write(frames); err != nil {
		_ = stream.Close()
		return nil, ErrClosed
	}
	return stream, nil
}

// Done is closed when the link is.
func (l *Link) Done() <-chan struct{} { return l.ctx.Done() }

// Close ends the link and every stream on it. The engine exits when it sees that.
func (l *Link) Close() error { return l.mux.Close() }
