package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"weak"
)

const (
	testEcho Method[string, string] = "echo"
	testPipe Stream[string]         = "pipe"
)

func linkedPair(t *testing.T) (host, engine *Link) {
	t.Helper()
	near, far := net.Pipe()
	host, hostErr := NewHostLink(near)
	engine, engineErr := NewEngineLink(far)
	if err := errors.Join(hostErr, engineErr); err != nil {
		t.Fatal(err)
	}
	go host.Serve()
	go engine.Serve()
	t.Cleanup(func() { _ = host.Close() })
	return host, engine
}

func TestAReplyComesAfterTheEventsBeforeIt(t *testing.T) {
	host, engine := linkedPair(t)
	const events = 500
	var handled atomic.Int32
	host.OnEvent(func(Event) { handled.Add(1) })
	testEcho.Handle(engine, func(_ context.Context, text string) (string, error) {
		for range events {
			if err := engine.Emit(Event{Notice: &Notice{Text: text}}); err != nil {
				return "", err
			}
		}
		return text, nil
	})
	if got, err := testEcho.Call(t.Context(), host, "ahoy"); got != "ahoy" || err != nil || handled.Load() != events {
		t.Errorf("got %q, %v after %d events, want the echo after %d", got, err, handled.Load(), events)
	}
}

func TestAFailedCallLeavesTheLinkUsable(t *testing.T) {
	host, engine := linkedPair(t)
	if _, err := testEcho.Call(t.Context(), host, ""); err == nil || !strings.Contains(err.Error(), "nothing serves") {
		t.Errorf("with no handler: %v", err)
	}
	testEcho.Handle(engine, func(_ context.Context, text string) (string, error) {
		if text == "panic" {
			panic("adrift")
		}
		return "partial", Faultf(FaultTarget, "no %s", text)
	})
	if _, err := testEcho.Call(t.Context(), host, "panic"); KindOf(err) != FaultInternal || !strings.Contains(err.Error(), "adrift") {
		t.Errorf("after a panic: %v", err)
	}
	if got, err := testEcho.Call(t.Context(), host, "rope"); got != "partial" || KindOf(err) != FaultTarget {
		t.Errorf("got %q, %v, want the result with its fault", got, err)
	}
}

func TestCancellingACallCancelsItsHandler(t *testing.T) {
	host, engine := linkedPair(t)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	testEcho.Handle(engine, func(ctx context.Context, _ string) (string, error) {
		cancel()
		<-ctx.Done()
		close(ended)
		return "", nil
	})
	if _, err := testEcho.Call(ctx, host, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	<-ended
}

func TestACallToAFrozenPeerEndsWithItsContext(t *testing.T) {
	near, far := net.Pipe()
	host, err := NewHostLink(near)
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = far.Read(make([]byte, 1)) // the rest of the first write now blocks for ever
		cancel()
	}()
	if _, err := testEcho.Call(ctx, host, "ahoy"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestAStreamCarriesBytesOnceAccepted(t *testing.T) {
	host, engine := linkedPair(t)
	testPipe.Handle(host, func(_ context.Context, name string, accept func() net.Conn) error {
		if name != "open" {
			return Faultf(FaultEgress, "refused")
		}
		conn := accept()
		_, err := io.Copy(conn, conn)
		return err
	})
	if _, err := testPipe.Open(t.Context(), engine, "shut"); KindOf(err) != FaultEgress {
		t.Errorf("got %v, want the refusal", err)
	}
	conn, err := testPipe.Open(t.Context(), engine, "open")
	if err != nil {
		t.Fatal(err)
	}
	_, _ = conn.Write([]byte("ahoy"))
	_ = conn.Close()
	if got, err := io.ReadAll(conn); string(got) != "ahoy" || err != nil {
		t.Errorf("read back %q, %v", got, err)
	}
}

func TestAnOversizedEventClosesTheLink(t *testing.T) {
	host, engine := linkedPair(t)
	host.OnEvent(func(Event) { t.Error("the event was handled") })
	_ = engine.Emit(Event{Notice: &Notice{Text: strings.Repeat("x", maxEventBytes)}})
	<-host.Done()
}

func FuzzReadFrame(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x02{}"))
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Add([]byte("\x00\x00\x00\x0e{\"write\":null}rest"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 64
		input := bytes.NewReader(data)
		_ = readFrame(input, new(Event), limit)
		if taken := len(data) - input.Len(); taken > limit+4 {
			t.Errorf("%d bytes were read, past the limit", taken)
		}
	})
}

func TestAClosedLinkIsFreedAtOnce(t *testing.T) {
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	host, err := NewHostLink(near)
	if err != nil {
		t.Fatal(err)
	}
	stream, err := host.open([]byte("never answered"))
	if err = errors.Join(err, stream.Close(), host.Close()); err != nil {
		t.Fatal(err)
	}
	mux := weak.Make(host.mux)
	for range 1000 { // its goroutines may not have ended yet
		if runtime.GC(); mux.Value() == nil {
			return
		}
	}
	t.Error("something still holds the link")
}
