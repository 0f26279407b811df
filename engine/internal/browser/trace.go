package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/network"

	"github.com/theseus/theseus/internal/wire"
)

const (
	// Frames get a third of the trace, which base64 makes nearly half, and the rest gets half.
	maxTracedFrameBytes = wire.MaxTraceBytes / 3
	maxTracedTextBytes  = wire.MaxTraceBytes / 2
	// idleFrameGap: between actions, only the last of the frames this close together is kept.
	idleFrameGap = time.Second
)

// A tracer keeps what THESEUS_TRACE asks for until the host copies it. Unless it is started it keeps nothing.
type tracer struct {
	*core

	mu      sync.Mutex
	running bool

	frames      []wire.TraceEntry
	frameBytes  int
	frameWindow time.Time

	// lines are the encoded requests and console messages.
	lines     [][]byte
	lineBytes int
	full      bool

	exchanges map[network.RequestID]*tracedRequest
	// fetching counts the requests whose bodies are being read.
	fetching atomic.Int32
}

func newTracer(c *core) *tracer {
	return &tracer{core: c, exchanges: map[network.RequestID]*tracedRequest{}}
}

// start must run before the first tab is attached.
func (t *tracer) start(s *screen) {
	t.mu.Lock()
	t.running = true
	t.mu.Unlock()
	filming, stop := context.WithCancel(context.Background())
	go t.film(filming, s)
	wire.TraceCopy.Handle(t.link, func(ctx context.Context, _ wire.None, accept func() net.Conn) error {
		conn := accept()
		// A failed write shows on the next one, and a late body is left out.
		_ = json.NewEncoder(conn).Encode(wire.TraceEntry{At: time.Now(), Clock: true})
		_, _ = t.waits.until(ctx, bodyPatience, func() bool { return t.fetching.Load() == 0 })
		stop()
		t.end()
		return t.writeTo(conn)
	})
}

// end adds the requests that are still open. Nothing in the tracer changes afterwards.
func (t *tracer) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.exchanges {
		t.addRequestLocked(r)
	}
	t.running = false
}

func (t *tracer) isRunning() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running
}

// film adds the screen's frames until ctx ends.
func (t *tracer) film(ctx context.Context, s *screen) {
	if ok, _ := t.waits.until(ctx, launchTimeout, func() bool { return s.tabs.current() != nil }); !ok {
		return
	}
	_ = s.watch(ctx, func(news wire.Screen) error { // it fails only with the browser
		gap := idleFrameGap
		if t.effects.get().underWay {
			gap = 0
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		if news.Frame != nil && t.running {
			t.addFrameLocked(news.Frame.JPEG, gap)
		}
		return nil
	})
}

// addStill adds a frame of what an action left, since the screencast skips frames and lags.
func (t *tracer) addStill(ctx context.Context, s *screen) {
	if !t.isRunning() {
		return
	}
	picture, err := s.capture(ctx, wire.Framing{Small: true})
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && t.running {
		t.addFrameLocked(picture.Data, 0)
		t.frameWindow = time.Time{} // no later frame replaces it
	}
}

func (t *tracer) addFrameLocked(jpeg []byte, gap time.Duration) {
	at := time.Now()
	if last := len(t.frames) - 1; last >= 0 && at.Sub(t.frameWindow) < gap {
		t.frameBytes -= len(t.frames[last].Frame.JPEG)
		t.frames = t.frames[:last]
	} else {
		t.frameWindow = at
	}
	t.frames = append(t.frames, wire.TraceEntry{At: at, Frame: &wire.TraceFrame{JPEG: jpeg}})
	t.frameBytes += len(jpeg)
	// A long session loses every other frame, and not its end.
	for t.frameBytes > maxTracedFrameBytes && len(t.frames) > 1 {
		var kept []wire.TraceEntry
		t.frameBytes = 0
		for i := (len(t.frames) + 1) % 2; i < len(t.frames); i += 2 {
			kept = append(kept, t.frames[i])
			t.frameBytes += len(t.frames[i].Frame.JPEG)
		}
		t.frames = kept
	}
}

func (t *tracer) add(entry wire.TraceEntry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.addLocked(entry)
}

func (t *tracer) addLocked(entry wire.TraceEntry) {
	if !t.running || t.full {
		return
	}
	line, err := json.Marshal(entry)
	t.full = t.lineBytes+len(line) > maxTracedTextBytes
	if err == nil && !t.full {
		t.lines = append(t.lines, line)
		t.lineBytes += len(line)
	}
}

// writeTo writes a trace that has ended.
func (t *tracer) writeTo(conn net.Conn) error {
	out := bufio.NewWriter(conn) // it keeps its first error for Flush
	encoder := json.NewEncoder(out)
	for _, frame := range t.frames {
		_ = encoder.Encode(frame)
	}
	for _, line := range t.lines {
		_, _ = out.Write(append(line, '\n'))
	}
	_ = encoder.Encode(wire.TraceEntry{At: time.Now(), End: true, Full: t.full})
	return out.Flush()
}
