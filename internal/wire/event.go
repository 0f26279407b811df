package wire

import (
	"context"
	"net"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/yamux"
)

// An Event is something that happened in the engine. Exactly one field is set.
type Event struct {
	Write   *Write   `json:"write,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
	Notice  *Notice  `json:"notice,omitempty"`
}

const eventStream = "events"

// eventChannel keeps events in order and lets a reply wait for those sent before it.
type eventChannel struct {
	sendMu sync.Mutex
	stream net.Conn
	sent   atomic.Uint64

	mu       sync.Mutex
	handled  uint64
	advanced chan struct{}
}

// Emit sends an event to the host, and blocks while the host is behind.
func (l *Link) Emit(event Event) error {
	e := &l.events
	e.sendMu.Lock()
	defer e.sendMu.Unlock()
	if e.stream == nil {
		name, err := encodeFrames(eventStream)
		if err == nil {
			e.stream, err = l.open(name)
		}
		if err != nil {
			return err
		}
	}
	if err := writeFrame(e.stream, event); err != nil {
		return err
	}
	e.sent.Add(1)
	return nil
}

// OnEvent hands each event to handler, one at a time and in order. The handler
// must not call a [Method]. A malformed or oversized event closes the link.
func (l *Link) OnEvent(handler func(Event)) {
	l.handle(eventStream, func(_ context.Context, stream *yamux.Stream) {
		defer l.Close()
		for {
			var event Event
			if readFrame(stream, &event, maxEventBytes) != nil {
				return
			}
			if guarded(func() error { handler(event); return nil }) != nil {
				return
			}
			e := &l.events
			e.mu.Lock()
			e.handled++
			close(e.advanced)
			e.advanced = make(chan struct{})
			e.mu.Unlock()
		}
	})
}

func (l *Link) awaitEvents(ctx context.Context, count uint64) error {
	for {
		l.events.mu.Lock()
		handled, advanced := l.events.handled, l.events.advanced
		l.events.mu.Unlock()
		if handled >= count {
			return nil
		}
		select {
		case <-advanced:
		case <-l.Done():
			return ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
