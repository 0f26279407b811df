// Package upstream carries requests to their sites, over connections that the host dials. It gets along with
// the servers that Chromium gets along with, and answers HTTP authentication. It judges nothing. Start at [Client].
package upstream

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

const (
	idleTimeout = 90 * time.Second
	// maxConnsPerSite spares a site without HTTP/2, which the browser takes for one with it.
	maxConnsPerSite = 32
	maxIdleConns    = 128
	maxHeadBytes    = 1 << 20
	readBufferBytes = 32 << 10
)

// A Client is an [http.RoundTripper] for one session. It is safe for concurrent use.
type Client struct {
	link *wire.Link
	// Sockets have their own pool: they need HTTP/1.1, and a tunnel through the user's proxy.
	requests, sockets *http.Transport
	keyring           keyring
}

// New returns a client that has the host at the other end of link make its connections.
func New(link *wire.Link) *Client {
	c := &Client{link: link}
	c.requests = c.newTransport(false)
	c.requests.ForceAttemptHTTP2 = true
	c.requests.MaxConnsPerHost = maxConnsPerSite
	c.sockets = c.newTransport(true)
	c.sockets.DisableKeepAlives = true
	return c
}

func (c *Client) newTransport(socket bool) *http.Transport {
	dialer := func(scheme string) func(context.Context, string, string) (net.Conn, error) {
		return func(ctx context.Context, _, address string) (net.Conn, error) {
			origin, err := weburl.OriginOf(scheme + "://" + address)
			if err != nil {
				return nil, err
			}
			return c.dial(ctx, wire.Destination{Origin: origin, Socket: socket})
		}
	}
	return &http.Transport{
		DialContext:            dialer("http"),
		DialTLSContext:         dialer("https"),
		DisableCompression:     true, // the browser's own Accept-Encoding passes, and the bytes with it
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    maxConnsPerSite,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: 2 * maxHeadBytes, // a head that was mended may have grown
		ReadBufferSize:         readBufferBytes,
	}
}

// Close ends the idle connections.
func (c *Client) Close() { c.requests.CloseIdleConnections() }

func (c *Client) dial(ctx context.Context, to wire.Destination) (net.Conn, error) {
	stream, err := wire.Dial.Open(ctx, c.link, to)
	if err != nil {
		return nil, err
	}
	conn := &hostConn{Conn: stream}
	if to.Origin.Scheme == "http" {
		return newMendingConn(conn), nil
	}
	secured, err := c.secure(ctx, conn, to)
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	if secured.ConnectionState().NegotiatedProtocol == "h2" {
		return secured, nil
	}
	return newMendingConn(secured), nil
}

// RoundTrip sends a request, and sends it again with a credential if the site asks for one and GetBody allows it.
// A request with an Upgrade header gets a connection of its own. Pass an error to [Explain].
func (c *Client) RoundTrip(r *http.Request) (*http.Response, error) {
	return c.keyring.authenticate(r, c.send)
}

func (c *Client) send(r *http.Request) (*http.Response, error) {
	header := asBrowserSpells(r.Header)
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if conn, isHTTP1 := got.Conn.(*mendingConn); isHTTP1 {
			conn.expectResponse()
			header.Del("Priority") // the browser added it because it speaks HTTP/2 with the gate
		}
	}}
	r = r.WithContext(httptrace.WithClientTrace(r.Context(), trace))
	r.Header = header
	if r.Header.Get("Upgrade") != "" {
		return c.sockets.RoundTrip(r)
	}
	header.Set("Connection", "keep-alive") // HTTP/2 leaves it out
	return c.requests.RoundTrip(r)
}

// spellings are the names that Go would capitalise otherwise than a browser does. Some servers mind.
var spellings = []string{
	"Sec-WebSocket-Key", "Sec-WebSocket-Version", "Sec-WebSocket-Protocol", "SOAPAction", "DNT",
	"sec-ch-ua", "sec-ch-ua-mobile", "sec-ch-ua-platform",
}

func asBrowserSpells(header http.Header) http.Header {
	spelled := header.Clone()
	for _, name := range spellings {
		if values := spelled.Values(name); len(values) > 0 {
			spelled.Del(name)
			spelled[name] = values
		}
	}
	return spelled
}

// Explain turns an error of [Client.RoundTrip], or of reading a response, into a fault that names host and the
// cause. It quotes nothing that the server sent, as the transport's own words might.
func Explain(host string, err error) *wire.Fault {
	if fault, ok := errors.AsType[*wire.Fault](err); ok {
		return fault
	}
	if flaw, ok := errors.AsType[flawError](err); ok {
		return wire.Faultf(wire.FaultNetwork, "%s sent %v", host, flaw)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return wire.Faultf(wire.FaultNetwork, "%s closed the connection in the middle of its response", host)
	}
	return wire.Faultf(wire.FaultNetwork, "%s closed the connection or sent no valid HTTP response; "+
		"check the server, and whether it wants https://", host)
}

// A hostConn closes as a TCP connection does. A stream's own Close only ends the
// sending half, which would leave readers waiting on a server that never hangs up.
type hostConn struct {
	net.Conn
}

func (c *hostConn) Close() error {
	_ = c.SetDeadline(time.Now())
	return c.Conn.Close()
}
