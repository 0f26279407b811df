package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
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

// A tracer keeps what THESEUS_TRACE asks for until the host copies it. Browser.mu guards it.
type tracer struct {
	frames      []wire.TraceEntry
	frameBytes  int
	frameWindow time.Time

	// lines are the encoded requests and console messages.
	lines     [][]byte
	lineBytes int
	full      bool

	exchanges map[network.RequestID]*tracedRequest
	// fetching counts the requests whose bodies are being read.
	fetching int
}

// startTrace must run before the first tab is attached.
func (b *Browser) startTrace() {
	t := &tracer{exchanges: map[network.RequestID]*tracedRequest{}}
	b.update(func() { b.trace = t })
	ctx, stop := context.WithCancel(context.Background())
	go b.film(ctx, t)
	wire.TraceCopy.Handle(b.link, func(ctx context.Context, _ wire.None, accept func() net.Conn) error {
		conn := accept()
		_ = json.NewEncoder(conn).Encode(wire.TraceEntry{At: time.Now(), Clock: true}) // a failure shows on the next write
		_, _ = b.waitFor(ctx, bodyPatience, func() bool { return t.fetching == 0 })    // a late body is left out
		stop()
		b.update(func() {
			for _, r := range t.exchanges {
				t.addRequestLocked(r)
			}
			b.trace = nil
		})
		return locked(b, func() tracer { return *t }).writeTo(conn)
	})
}

// film adds the screen's frames until ctx ends.
func (b *Browser) film(ctx context.Context, t *tracer) {
	if ok, _ := b.waitFor(ctx, launchTimeout, func() bool { return b.current != nil }); !ok {
		return
	}
	_ = b.watchScreen(ctx, func(screen wire.Screen) error { // it fails only with the browser
		b.mu.Lock()
		defer b.mu.Unlock()
		gap := idleFrameGap
		if b.action != nil {
			gap = 0
		}
		if screen.Frame != nil && b.trace != nil {
			t.addFrameLocked(screen.Frame.JPEG, gap)
		}
		return nil
	})
}

// traceScreen adds a frame of what an action left, since the screencast skips frames and lags.
func (b *Browser) traceScreen(ctx context.Context) {
	t := locked(b, func() *tracer { return b.trace })
	if t == nil {
		return
	}
	if picture, err := b.capture(ctx, wire.Framing{Small: true}); err == nil {
		b.update(func() {
			t.addFrameLocked(picture.Data, 0)
			t.frameWindow = time.Time{} // no later frame replaces it
		})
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

// addLocked does nothing on a nil tracer.
func (t *tracer) addLocked(entry wire.TraceEntry) {
	if t == nil || t.full {
		return
	}
	line, err := json.Marshal(entry)
	if t.full = t.lineBytes+len(line) > maxTracedTextBytes; err == nil && !t.full {
		t.lines, t.lineBytes = append(t.lines, line), t.lineBytes+len(line)
	}
}

func (t tracer) writeTo(conn net.Conn) error {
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
