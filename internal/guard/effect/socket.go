package effect

import "github.com/theseus/theseus/internal/guard/weburl"

// A Socket is what is known of one WebSocket. It is safe for concurrent use.
type Socket struct {
	address weburl.URL
}

// NewSocket describes a socket that the server has accepted, with the subprotocol that it chose, or "".
func NewSocket(address weburl.URL, subprotocol string) *Socket { return &Socket{address: address} }

// Hear takes the server's first message, which may show the protocol. Later calls do nothing.
func (s *Socket) Hear(message []byte) {}
