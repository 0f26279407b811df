package policy

import (
	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// socketMethod stands for the method of a socket's messages.
const socketMethod = "WS"

// A Socket is one WebSocket that the server has accepted. It is safe for concurrent use.
type Socket struct {
	handshake parsed
	// protocol is nil when the address cannot be read.
	protocol *effect.Socket
}

// NewSocket describes the socket of this handshake. subprotocol is the one that the server chose, or "".
func NewSocket(handshake Request, subprotocol string) *Socket {
	address, err := weburl.Parse(handshake.URL)
	if err != nil {
		return &Socket{}
	}
	handshake.Method = socketMethod
	return &Socket{parse(handshake, address), effect.NewSocket(address, subprotocol)}
}

// Hear takes the beginning of the server's first message, which may show the
// protocol. Call it before the page gets that message. Later calls do nothing.
func (s *Socket) Hear(message []byte) {
	if s.protocol != nil {
		s.protocol.Hear(message)
	}
}

// A Message is what a page sends on a socket, with its frames joined and unmasked.
type Message struct {
	// Data is the whole message, or its beginning when Cut is true.
	Data        []byte
	Cut, Binary bool
	Cause       Cause
}

// JudgeSocket decides what happens to a message.
func (p Policy) JudgeSocket(socket *Socket, message Message) Decision {
	if socket.protocol == nil {
		return Decision{Why: "its address cannot be read"}
	}
	var result effect.Result
	if !message.Cut {
		result = socket.protocol.Classify(effect.Message{Data: message.Data, Binary: message.Binary})
	}
	s := newSubject(socket.handshake, result)
	s.Cause = message.Cause
	s.signsOut = !s.finding.IsProved() && s.namesSignOut()
	text := message.Data
	if message.Binary {
		text = nil
	}
	s.operation = s.named(text)
	d := p.decide(s)
	d.Challenge = nil // it is an answer to a request
	return d
}
