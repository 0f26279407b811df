package gate

import (
	"context"
	"io"
	"sync"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/theseus/theseus/engine/internal/cause"
	"github.com/theseus/theseus/engine/internal/gate/describe"
	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
)

const (
	// closeCodeBytes is the length of a close frame that gives no reason.
	closeCodeBytes = 2
	// maxQueuedMessages is how many messages may wait behind a question. The page's next ones stay unread.
	maxQueuedMessages = 32
)

// A messageFilter passes a page's messages to the server as the policy allows. They leave in their order, but for
// the upkeep that keeps a socket alive while an earlier message waits for a person.
type messageFilter struct {
	*decider
	causes *cause.Tracker
	socket *policy.Socket
	url    string

	// queued has a token for each message that waits, and last is closed when the latest of them is done.
	queued chan struct{}
	last   chan struct{}

	// mu is held while a frame is written.
	mu     sync.Mutex
	server io.Writer
}

func (h *handler) newMessageFilter(socket *policy.Socket, url string, server io.Writer) *messageFilter {
	f := &messageFilter{decider: h.decider, causes: h.causes, socket: socket, url: url, server: server}
	f.queued = make(chan struct{}, maxQueuedMessages)
	f.last = make(chan struct{})
	close(f.last)
	return f
}

// run returns when the page is gone, and its messages that were still waiting have been held.
func (f *messageFilter) run(ctx context.Context, page io.Reader) {
	ctx, cancel := context.WithCancel(ctx)
	frames := &wsutil.Reader{Source: page, State: ws.StateServerSide}
	frames.OnIntermediate = f.takeControl
	for {
		header, err := frames.NextFrame()
		if err == nil && header.OpCode.IsControl() {
			err = f.takeControl(header, frames)
		} else if err == nil {
			err = f.takeMessage(ctx, header.OpCode, frames)
		}
		if err != nil {
			break
		}
	}
	cancel()
	<-f.last
}

func (f *messageFilter) newMessage() *candidate {
	message := &candidate{socket: f.socket}
	message.Request = policy.Request{Method: describe.SocketMethod, URL: f.url}
	message.Cause = f.causes.Of(cause.Request{URL: f.url})
	return message
}

func (f *messageFilter) takeControl(header ws.Header, frame io.Reader) error {
	payload := make([]byte, header.Length) // the reader refuses a control frame of more than 125 bytes
	if _, err := io.ReadFull(frame, payload); err != nil {
		return err
	}
	if header.OpCode != ws.OpClose {
		return f.write(header.OpCode, true, payload) // the browser's own: a page cannot make a ping or a pong
	}
	// The page chooses the code and the reason, so they are a message too. Only a reason is worth a record.
	closing := f.newMessage()
	closing.BodyCut, closing.size = true, header.Length
	closing.decision = f.judge(closing)
	mayLeave := closing.decision.Fate == policy.Send && !f.shadow.Mentions("", payload)
	if !mayLeave || len(payload) > closeCodeBytes && !f.admit(closing) {
		payload = ws.NewCloseFrameBody(ws.StatusNormalClosure, "")
	}
	f.inOrder(func() {}, func() { _ = f.write(ws.OpClose, true, payload) })
	return nil
}

func (f *messageFilter) takeMessage(ctx context.Context, op ws.OpCode, frames io.Reader) error {
	data, isCut, err := readBeginning(frames)
	if err != nil {
		return err
	}
	message := f.newMessage()
	message.Body, message.BodyCut = data, isCut
	message.size, message.binary = int64(len(data)), op == ws.OpBinary
	message.decision = f.judge(message)
	ask := func() {
		if message.decision.Fate == policy.Ask {
			f.ask(ctx, message)
		}
	}
	isUpkeep := message.decision.Fate == policy.Pass && message.decision.Finding.Effect == effect.Upkeep
	mustWait := message.decision.Fate == policy.Ask || message.decision.Fate != policy.Hold && len(f.queued) > 0
	switch {
	case isCut:
		<-f.last
		ask()
		return f.deliverLong(op, message, frames)
	case mustWait && !isUpkeep:
		// A failed write shows on the server's side too, which then closes the page's.
		f.inOrder(ask, func() { _ = f.deliver(op, message) })
		return nil
	}
	return f.deliver(op, message)
}

// inOrder runs prepare at once, and finish after the messages before it are done. It waits for neither.
func (f *messageFilter) inOrder(prepare, finish func()) {
	f.queued <- struct{}{}
	previous, done := f.last, make(chan struct{})
	f.last = done
	reported := f.expectReport()
	go func() {
		prepare()
		<-previous
		finish()
		reported()
		<-f.queued
		close(done)
	}()
}

func (f *messageFilter) deliver(op ws.OpCode, message *candidate) error {
	if f.admit(message) {
		return f.write(op, true, message.Body)
	}
	if err := f.reportHeld(f.attempt(message, nil)); err != nil {
		return err
	}
	if message.decision.Remainder == nil {
		return nil
	}
	return f.write(op, true, message.decision.Remainder)
}

// deliverLong streams a message that is too long to keep.
func (f *messageFilter) deliverLong(op ws.OpCode, message *candidate, rest io.Reader) error {
	if !f.admit(message) {
		more, _ := io.Copy(io.Discard, rest) // an error comes again with the next frame
		message.size += more
		return f.reportHeld(f.attempt(message, nil))
	}
	rest = f.shadow.Guard(message.Body, rest)
	if err := f.write(op, false, message.Body); err != nil {
		return err
	}
	piece := make([]byte, copyBufferLength)
	for {
		n, err := rest.Read(piece)
		isLast := err == io.EOF
		if err != nil && !isLast {
			return err
		}
		if err := f.write(ws.OpContinuation, isLast, piece[:n]); err != nil || isLast {
			return err
		}
	}
}

// write sends one frame in one piece.
func (f *messageFilter) write(op ws.OpCode, isLast bool, payload []byte) error {
	frame, err := ws.CompileFrame(ws.MaskFrame(ws.NewFrame(op, isLast, payload)))
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	_, err = f.server.Write(frame)
	return err
}
