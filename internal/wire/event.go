package wire

import (
	"context"
	"net"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/yamux"

	"github.com/theseus/theseus/internal/guard/traffic"
)

// An Event is something that happened in the engine. One field is set, or Write with its Values.
type Event struct {
	// Write is a write that was held. One that is sent comes through [RecordWrite].
	Write *traffic.Write `json:"write,omitempty"`
	// Values are those of Write, and must never be stored.
	Values *traffic.Values `json:"values,omitempty"`
	// Suspected is a GET that passed and was answered as writes are. The gate holds its operation from now on.
	Suspected *traffic.Write `json:"suspected,omitempty"`
	// NamedRead is a likely read that was sent, on the strength of its name or of a person's answer.
	NamedRead *traffic.Write `json:"named_read,omitempty"`
	// Shadowed is a read whose answer the shadow changed or made, so that it shows a held write.
	Shadowed *traffic.Write `json:"shadowed,omitempty"`
	// ShadowFull comes once, when the shadow has reached its cap and later reads no longer show held writes.
	ShadowFull bool `json:"shadow_full,omitempty"`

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
		if err != nil {
			return err
		}
		stream, err := l.open(name)
		if err != nil {
			return err
		}
		e.stream = stream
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
