package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

// handshakeTimeout ends a connection to a server that accepts and then says nothing.
const handshakeTimeout = 20 * time.Second

// cipherSuites are those that Chromium offers for TLS 1.2. Go's own list lacks the last four, and it still
// prefers the others.
var cipherSuites = []uint16{
	tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
	tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
	tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
	tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA,
	tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
	tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
}

func (c *Client) secure(ctx context.Context, conn net.Conn, to wire.Destination) (*tls.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	config := &tls.Config{
		ServerName:   to.Origin.Host,
		NextProtos:   []string{"h2", "http/1.1"},
		CipherSuites: cipherSuites,
		// Go refuses a renegotiation in which the certificate changes, so the first check holds.
		Renegotiation:      tls.RenegotiateFreelyAsClient,
		InsecureSkipVerify: true, // VerifyConnection has the host do it, with the host's roots
		VerifyConnection: func(state tls.ConnectionState) error {
			chain := wire.Chain{Host: to.Origin.Host}
			for _, certificate := range state.PeerCertificates {
				chain.Certificates = append(chain.Certificates, certificate.Raw)
			}
			_, err := wire.VerifyChain.Call(ctx, c.link, chain)
			return err
		},
	}
	if to.Socket {
		config.NextProtos = []string{"http/1.1"}
	}
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, explainHandshake(to.Origin, err)
	}
	return secured, nil
}

func explainHandshake(to weburl.Origin, err error) error {
	if _, fromHost := errors.AsType[*wire.Fault](err); fromHost {
		return err
	}
	host := to.Authority()
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		return wire.Faultf(wire.FaultNetwork, "%s does not speak TLS; try http:// in place of https://", host)
	}
	if _, alerted := errors.AsType[*net.OpError](err); alerted {
		return wire.Faultf(wire.FaultNetwork, "the TLS handshake with %s failed: %v; it may want a client "+
			"certificate, or offer only versions and ciphers that Chromium has dropped too", host, err)
	}
	return wire.Faultf(wire.FaultNetwork, "the TLS handshake with %s failed: %v", host, err)
}
