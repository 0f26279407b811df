package gate

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/gobwas/ws"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

// closeCodeBytes is the length of a close frame that gives no reason.
const closeCodeBytes = 2

// relaySocket connects a WebSocket. The server's bytes reach the page untouched; the page's are judged.
func (g *Gate) relaySocket(w http.ResponseWriter, r *http.Request, x *exchange) {
	out := r.Clone(r.Context())
	out.RequestURI, out.Body, out.ContentLength = "", nil, 0
	aim(out, r, x)
	// Compressed messages depend on earlier ones, which may have been dropped.
	out.Header.Del("Sec-WebSocket-Extensions")
	response, err := g.upstream.sockets.RoundTrip(out)
	if err != nil {
		g.fail(w, x, err)
		return
	}
	defer response.Body.Close()
	server, upgraded := response.Body.(io.ReadWriteCloser)
	page, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer page.Close()
	defer context.AfterFunc(g.ctx, func() { _ = page.Close() })()

	response.Header.Del(wire.OurPageHeader)
	_, _ = fmt.Fprintf(buffered, "HTTP/1.1 %s\r\n", response.Status)
	_ = response.Header.Write(buffered)
	_, _ = buffered.WriteString("\r\n")
	if buffered.Flush() != nil || !upgraded {
		return
	}
	go func() {
		_, _ = io.Copy(page, server)
		_ = page.Close()
	}()
	g.filterFrames(server, buffered, x)
}

// filterFrames passes the page's frames to the server as the policy allows, until either side is gone.
func (g *Gate) filterFrames(conn io.Writer, page io.Reader, x *exchange) {
	var (
		server   = bufio.NewWriter(conn) // so that a frame's header and payload leave together
		decision policy.Decision
		size     int64
	)
	for server.Flush() == nil {
		header, err := ws.ReadHeader(page)
		if err != nil {
			return
		}
		rules := g.policy.Load()
		if header.OpCode.IsData() && header.OpCode != ws.OpContinuation {
			decision, size = rules.JudgeMessage(x.URL), 0
		}
		send := decision.Action == policy.Send
		switch header.OpCode {
		case ws.OpPing, ws.OpPong:
			send = true // the browser's own: a page cannot make them
		case ws.OpClose:
			if send = rules.JudgeMessage(x.URL).Action == policy.Send; !send {
				// The page chooses the code and reason, so they are a message too.
				neutral := ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusNormalClosure, ""))
				if _, err := server.Write(ws.MustCompileFrame(ws.MaskFrameInPlace(neutral))); err != nil {
					return
				}
			} else if header.Length > closeCodeBytes {
				g.recordMessage(x, policy.Decision{Action: policy.Send}, header.Length) // a reason really leaves
			}
		default:
			// A sent message is recorded before its first frame leaves, a held one when its size is known.
			if size += header.Length; send && header.OpCode != ws.OpContinuation || !send && header.Fin {
				g.recordMessage(x, decision, size)
			}
		}
		to := io.Discard
		if send {
			to = server
		}
		if ws.WriteHeader(to, header) != nil {
			return
		}
		if _, err := io.CopyN(to, page, header.Length); err != nil {
			return
		}
	}
}

func (g *Gate) recordMessage(x *exchange, decision policy.Decision, size int64) {
	write := describe(x, decision, size, g.policy.Load().RecordFields)
	write.Kind, write.Method = wire.WriteSocket, "WS"
	g.record(write)
}
