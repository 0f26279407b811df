package wire

import "github.com/theseus/theseus/internal/guard/weburl"

// What the gate asks of the host, which alone has a network and a trust store.
const (
	// Dial connects to a site, if the egress rules allow it.
	Dial Stream[Destination] = "dial"
	// VerifyChain fails unless the host trusts the certificates for that name.
	VerifyChain Method[Chain, None] = "verify-chain"
)

// A Destination is a site to connect to.
type Destination struct {
	Origin weburl.Origin `json:"origin"`
	// Socket is true for a WebSocket, which a proxy must tunnel even without TLS.
	Socket bool `json:"socket,omitempty"`
}

// A Chain is the certificates a site presented, in DER, its own first.
type Chain struct {
	Host         string   `json:"host"`
	Certificates [][]byte `json:"certificates"`
}
