package gate

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/gobwas/ws"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

// maxHeardBytes is how much of the server's first message may show the protocol.
const maxHeardBytes = 4 << 10

// relaySocket connects a WebSocket. The server's bytes reach the page untouched; the page's are judged.
func (h *handler) relaySocket(w http.ResponseWriter, x *exchange) {
	out := x.in.Clone(x.in.Context())
	x.aim(out)
	h.shadow.Scrub(out.Header)
	// Compressed messages depend on earlier ones, which may have been held.
	out.Header.Del("Sec-WebSocket-Extensions")
	response, err := h.upstream.RoundTrip(out)
	if err != nil {
		h.fail(w, x, err)
		return
	}
	defer response.Body.Close()
	server, upgraded := response.Body.(io.ReadWriteCloser)
	page, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer page.Close()
	defer context.AfterFunc(h.ctx, func() { _ = page.Close() })()

	response.Header.Del(wire.OurPageHeader)
	response.Header.Del("Sec-WebSocket-Extensions")
	_, _ = fmt.Fprintf(buffered, "HTTP/1.1 %s\r\n", response.Status)
	_ = response.Header.Write(buffered)
	_, _ = buffered.WriteString("\r\n")
	if buffered.Flush() != nil || !upgraded {
		return
	}
	socket := policy.NewSocket(x.Request, response.Header.Get("Sec-WebSocket-Protocol"))
	go func() {
		_ = copyFromServer(page, bufio.NewReader(server), socket) // either side has gone
		_ = page.Close()
	}()
	filter := h.newMessageFilter(socket, x.URL, server)
	filter.run(h.ctx, buffered)
}

// copyFromServer lets the socket hear the first message before the page does, since the page will answer it.
func copyFromServer(page io.Writer, server io.Reader, socket *policy.Socket) error {
	for hasHeard := false; !hasHeard; {
		var taken bytes.Buffer
		header, err := ws.ReadHeader(io.TeeReader(server, &taken))
		if err != nil {
			return err
		}
		start := taken.Len()
		length := min(header.Length, maxHeardBytes)
		if _, err := io.CopyN(&taken, server, length); err != nil {
			return err
		}
		hasHeard = header.OpCode.IsData()
		if hasHeard {
			socket.Hear(taken.Bytes()[start:])
		}
		if _, err := io.Copy(page, io.MultiReader(&taken, io.LimitReader(server, header.Length-length))); err != nil {
			return err
		}
	}
	_, err := io.Copy(page, server)
	return err
}
