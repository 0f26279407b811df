package wire

import (
	"context"
	"net"
	"time"

	"github.com/hashicorp/yamux"
)

// None is the argument or result of a method that has none.
type None struct{}

// A Method is a request with one reply. Its value is its name on the link.
type Method[In, Out any] string

type reply[Out any] struct {
	Result Out    `json:"result,omitzero"`
	Fault  *Fault `json:"fault,omitempty"`
	// Events counts the events sent before this reply.
	Events uint64 `json:"events,omitempty"`
}

// Call runs the method on the other side. It returns only after every event
// sent before the reply has been handled. The error is a [*Fault], [ErrClosed]
// or the context's; cancelling ctx cancels the handler too.
func (m Method[In, Out]) Call(ctx context.Context, l *Link, in In) (Out, error) {
	stream, out, err := exchange[Out](ctx, l, string(m), in)
	if err == nil {
		go stream.Close()
	}
	return out, err
}

// Handle serves the method. Calls run concurrently, and a panic fails only its own call.
func (m Method[In, Out]) Handle(l *Link, handler func(context.Context, In) (Out, error)) {
	l.handle(string(m), func(ctx context.Context, stream *yamux.Stream) {
		var in In
		if readFrame(stream, &in, maxMessageBytes) != nil {
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			_, _ = stream.Read(make([]byte, 1)) // the caller closes its end to cancel
			cancel()
		}()
		var out Out
		fault := guarded(func() (err error) {
			out, err = handler(ctx, in)
			return err
		})
		if err := writeFrame(stream, reply[Out]{out, fault, l.events.sent.Load()}); err != nil {
			_ = writeFrame(stream, reply[None]{Fault: asFault(err)})
		}
	})
}

// A Stream is a request that, once accepted, becomes a connection carrying raw bytes.
type Stream[In any] string

// Open asks the other side for the stream; ctx bounds only the opening.
// Closing the connection closes its sending half, as TCP's CloseWrite does.
func (s Stream[In]) Open(ctx context.Context, l *Link, in In) (net.Conn, error) {
	stream, _, err := exchange[None](ctx, l, string(s), in)
	return stream, err
}

// Handle serves the stream. The handler refuses by returning an error before
// it calls accept. The connection is closed when the handler returns.
func (s Stream[In]) Handle(l *Link, handler func(ctx context.Context, in In, accept func() net.Conn) error) {
	l.handle(string(s), func(ctx context.Context, stream *yamux.Stream) {
		var in In
		if readFrame(stream, &in, maxEventBytes) != nil {
			return
		}
		accepted := false
		fault := guarded(func() error {
			return handler(ctx, in, func() net.Conn {
				accepted = true
				_ = writeFrame(stream, reply[None]{}) // a failure shows on the first read
				return stream
			})
		})
		if !accepted {
			_ = writeFrame(stream, reply[None]{Fault: fault})
		}
	})
}

// exchange sends a request and reads its reply, leaving the stream open on success. The work is another
// goroutine's, because every write to a frozen peer blocks, a close included, and ctx must end the wait all the same.
func exchange[Out any](ctx context.Context, l *Link, name string, in any) (net.Conn, Out, error) {
	var none Out
	request, err := encodeFrames(name, in)
	if err != nil {
		return nil, none, err
	}
	type ending struct {
		stream net.Conn
		result Out
		err    error
	}
	ended := make(chan ending)
	go func() {
		var e ending
		e.stream, e.err = l.open(request)
		if e.err == nil {
			e.result, e.err = awaitReply[Out](ctx, l, e.stream)
		}
		select {
		case ended <- e:
			if e.err == nil {
				return
			}
		case <-ctx.Done():
		}
		if e.stream != nil {
			_ = e.stream.Close()
		}
	}()
	select {
	case e := <-ended:
		if e.err != nil {
			return nil, e.result, e.err
		}
		return e.stream, e.result, nil
	case <-ctx.Done():
		return nil, none, ctx.Err()
	}
}

func awaitReply[Out any](ctx context.Context, l *Link, stream net.Conn) (Out, error) {
	var answer reply[Out]
	stop := context.AfterFunc(ctx, func() { _ = stream.SetReadDeadline(time.Now()) })
	err := readFrame(stream, &answer, maxMessageBytes)
	if !stop() {
		err = ctx.Err()
	}
	if err == nil {
		err = l.awaitEvents(ctx, answer.Events)
	}
	if err == nil && answer.Fault != nil {
		err = answer.Fault
	}
	return answer.Result, err
}

func guarded(work func() error) (fault *Fault) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = Faultf(FaultInternal, "internal error: %v", cause)
		}
	}()
	return asFault(work())
}
