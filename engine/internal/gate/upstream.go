package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// handshakeTimeout ends a connection to a server that accepts and then says nothing.
	handshakeTimeout = 20 * time.Second
	idleTimeout      = 90 * time.Second
	// maxConnsPerSite spares a site without HTTP/2, which the browser takes for one with it.
	maxConnsPerSite  = 32
	maxIdleConns     = 128
	maxResponseHead  = 1 << 20
	copyBufferLength = 32 << 10
)

// upstream sends requests to their sites, over connections that the host dials.
type upstream struct {
	link *wire.Link
	// Sockets have their own pool: they need HTTP/1.1, and a tunnel through the user's proxy.
	requests, sockets *http.Transport
	fail              func(http.ResponseWriter, *exchange, error)
	buffers           bufferPool
}

func newUpstream(link *wire.Link, fail func(http.ResponseWriter, *exchange, error)) *upstream {
	u := &upstream{link: link, fail: fail}
	u.requests, u.sockets = u.newTransport(false), u.newTransport(true)
	u.requests.ForceAttemptHTTP2, u.requests.MaxConnsPerHost = true, maxConnsPerSite
	u.sockets.DisableKeepAlives = true
	return u
}

func (u *upstream) newTransport(socket bool) *http.Transport {
	dialer := func(scheme string) func(context.Context, string, string) (net.Conn, error) {
		return func(ctx context.Context, _, address string) (net.Conn, error) {
			origin, err := weburl.OriginOf(scheme + "://" + address)
			if err != nil {
				return nil, err
			}
			return u.dial(ctx, wire.Destination{Origin: origin, Socket: socket})
		}
	}
	return &http.Transport{
		DialContext:            dialer("http"),
		DialTLSContext:         dialer("https"),
		DisableCompression:     true, // the browser's own Accept-Encoding passes, and the bytes with it
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    maxConnsPerSite,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxResponseHead,
		ReadBufferSize:         copyBufferLength,
	}
}

func (u *upstream) close() { u.requests.CloseIdleConnections() }

func (u *upstream) dial(ctx context.Context, to wire.Destination) (net.Conn, error) {
	stream, err := wire.Dial.Open(ctx, u.link, to)
	if err != nil {
		return nil, err
	}
	conn := &hostConn{Conn: stream}
	if to.Origin.Scheme == "http" {
		return conn, nil
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	config := &tls.Config{
		ServerName:         to.Origin.Host,
		NextProtos:         []string{"h2", "http/1.1"},
		InsecureSkipVerify: true, // VerifyConnection has the host do it, with the host's roots
		VerifyConnection: func(state tls.ConnectionState) error {
			chain := wire.Chain{Host: to.Origin.Host}
			for _, certificate := range state.PeerCertificates {
				chain.Certificates = append(chain.Certificates, certificate.Raw)
			}
			_, err := wire.VerifyChain.Call(ctx, u.link, chain)
			return err
		},
	}
	if to.Socket {
		config.NextProtos = []string{"http/1.1"}
	}
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, explainHandshake(to.Origin, err)
	}
	return secured, nil
}

func explainHandshake(to weburl.Origin, err error) error {
	if _, fromHost := errors.AsType[*wire.Fault](err); fromHost {
		return err
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain || strings.Contains(err.Error(), "HTTP response to HTTPS") {
		return wire.Faultf(wire.FaultNetwork, "%s does not speak TLS; try http:// in place of https://", to.Authority())
	}
	return wire.Faultf(wire.FaultNetwork, "the TLS handshake with %s failed: %v", to.Authority(), err)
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

// aim points an outgoing request at the very URL that was judged, byte for byte.
func aim(out, in *http.Request, x *exchange) {
	out.URL.Scheme, out.URL.Host, out.URL.User = x.origin.Scheme, x.origin.Authority(), nil
	out.URL.RawQuery = in.URL.RawQuery
	if !strings.HasPrefix(x.path, "//") { // Opaque would read that as a host
		out.URL.Opaque = x.path
	}
}

// forward passes a request on and streams the answer back.
func (u *upstream) forward(w http.ResponseWriter, r *http.Request, x *exchange) {
	w.Header()["Content-Type"] = nil // a response without one must not get a guess
	r.Header.Del("Upgrade")          // no protocol but HTTP leaves through here
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			aim(p.Out, p.In, x)
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values, sent := p.In.Header[name]; sent {
					p.Out.Header[name] = values
				}
			}
		},
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode == http.StatusSwitchingProtocols {
				return io.ErrUnexpectedEOF
			}
			response.Header.Del(wire.OurPageHeader)
			return nil
		},
		Transport:     u.requests,
		FlushInterval: -1,
		BufferPool:    &u.buffers,
		ErrorLog:      silent,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if r.Context().Err() != nil {
				panic(http.ErrAbortHandler) // the browser gave up first
			}
			u.fail(w, x, err)
		},
	}
	proxy.ServeHTTP(w, r)
}

type bufferPool struct{ pool sync.Pool }

func (b *bufferPool) Get() []byte {
	if buffer, ok := b.pool.Get().(*[copyBufferLength]byte); ok {
		return buffer[:]
	}
	return make([]byte, copyBufferLength)
}

func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*[copyBufferLength]byte)(buffer)) }
