package gate

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// tlsHandshake is the first byte of every TLS connection.
	tlsHandshake = 0x16

	// retireAfterBytes is how much of one response makes us ask the browser to
	// open a new connection. HTTP/2 shares one window among all responses, so a
	// few large ones that the page never reads would stall the whole origin.
	// Requests already on the connection stay there.
	retireAfterBytes = 4 << 20
)

// newIdentity makes the session's key. The browser trusts it by its hash, whatever
// the name, so one certificate serves every site.
func newIdentity(now time.Time) (config *tls.Config, spki string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, "", err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Theseus gate"},
		NotBefore:   now.AddDate(0, 0, -1),
		NotAfter:    now.AddDate(0, 3, 0),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, "", err
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, "", err
	}
	hash := sha256.Sum256(leaf.RawSubjectPublicKeyInfo)
	return &tls.Config{
		Certificates:     []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}},
		NextProtos:       []string{"h2", "http/1.1"},
		MinVersion:       tls.VersionTLS13,
		CurvePreferences: []tls.CurveID{tls.X25519},
	}, base64.StdEncoding.EncodeToString(hash[:]), nil
}

// tunnel answers CONNECT by serving the tunnel itself. No byte of it is passed
// on as it is, and nothing is dialled until a request arrives.
func (g *Gate) tunnel(w http.ResponseWriter, connect *http.Request) {
	raw, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	conn := &tunnelConn{Conn: raw, reader: buffered.Reader, closed: make(chan struct{})}
	defer conn.Close()
	defer context.AfterFunc(g.ctx, func() { _ = conn.Close() })()
	if _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	first, err := conn.reader.Peek(1)
	if err != nil {
		return
	}
	inner, site := net.Conn(conn), "http://"+connect.Host
	if first[0] == tlsHandshake {
		inner, site = tls.Server(conn, g.tls), "https://"+connect.Host
	}

	var server *http.Server
	retire := sync.OnceFunc(func() { go func() { _ = server.Shutdown(g.ctx) }() })
	server = g.newServer(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 {
			w = &meteredWriter{ResponseWriter: w, whenLarge: retire}
		}
		g.handler.serve(w, r, site)
	})
	_ = server.Serve(&soleListener{conn: inner, addr: raw.LocalAddr()})
	<-conn.closed
}

// A tunnelConn reads through the buffer that looked at the first byte, and says when it is closed.
type tunnelConn struct {
	net.Conn
	reader *bufio.Reader
	once   sync.Once
	closed chan struct{}
}

func (c *tunnelConn) Read(p []byte) (int, error) {
	if c.reader.Buffered() > 0 {
		return c.reader.Read(p)
	}
	return c.Conn.Read(p)
}

func (c *tunnelConn) Close() error {
	c.once.Do(func() { close(c.closed) })
	return c.Conn.Close()
}

// A soleListener hands out one connection, which the server goes on serving after Serve returns.
type soleListener struct {
	conn net.Conn
	addr net.Addr
}

func (l *soleListener) Accept() (net.Conn, error) {
	conn := l.conn
	l.conn = nil
	if conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l *soleListener) Close() error   { return nil }
func (l *soleListener) Addr() net.Addr { return l.addr }

// A meteredWriter retires its connection when a response is, or turns out to be, large.
type meteredWriter struct {
	http.ResponseWriter
	written   int
	whenLarge func()
}

func (m *meteredWriter) WriteHeader(status int) {
	if length, _ := strconv.ParseInt(m.Header().Get("Content-Length"), 10, 64); length > retireAfterBytes {
		m.Header().Set("Connection", "close") // in HTTP/2 the server turns this into GOAWAY
	}
	m.ResponseWriter.WriteHeader(status)
}

func (m *meteredWriter) Write(p []byte) (int, error) {
	m.written += len(p)
	if m.written > retireAfterBytes {
		m.whenLarge()
	}
	return m.ResponseWriter.Write(p)
}

func (m *meteredWriter) Unwrap() http.ResponseWriter { return m.ResponseWriter }
