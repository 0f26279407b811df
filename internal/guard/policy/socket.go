package policy

import (
	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// A Socket is one WebSocket that the server has accepted. It is safe for concurrent use.
type Socket struct {
	handshake Request
	protocol  *effect.Socket
}

// NewSocket describes the socket of this handshake. subprotocol is the one that the server chose, or "".
func NewSocket(handshake Request, subprotocol string) *Socket {
	address, _ := weburl.Parse(handshake.URL) // no message leaves for an address that cannot be read
	return &Socket{handshake, effect.NewSocket(address, subprotocol)}
}

// Hear takes the beginning of the server's first message, which may show the
// protocol. Call it before the page gets that message. Later calls do nothing.
func (s *Socket) Hear(message []byte) { s.protocol.Hear(message) }

// A Message is what a page sends on a socket, with its frames joined and unmasked.
type Message struct {
	// Data is the whole message, or its beginning when Cut is true.
	Data        []byte
	Cut, Binary bool
	Cause       Cause
}

// JudgeSocket decides what happens to a message.
func (p Policy) JudgeSocket(socket *Socket, message Message) Decision {
	return p.JudgeMessage(socket.handshake.URL)
}
