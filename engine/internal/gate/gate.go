// Package gate is the browser's only way out: a proxy that reads every request
// in clear text, fakes and records the writes, and passes the rest to the host.
// Start at [Listen], then follow a request through judge.go.
package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

// maxHeaderBytes has room for the longest URL Chromium sends, 2 MB.
const maxHeaderBytes = 3 << 20

// A Gate is a running proxy. It is safe for concurrent use.
type Gate struct {
	link     *wire.Link
	listener net.Listener
	upstream *upstream
	policy   atomic.Pointer[policy.Policy]

	tls  *tls.Config
	spki string

	// ctx ends when the gate closes, and takes every connection with it.
	ctx    context.Context
	cancel context.CancelFunc
}

// Listen starts a gate on loopback. It refuses everything until [Gate.SetPolicy] is called.
func Listen(link *wire.Link) (*Gate, error) {
	g := &Gate{link: link}
	var err error
	if g.tls, g.spki, err = newIdentity(time.Now()); err != nil {
		return nil, fmt.Errorf("make the gate's key: %w", err)
	}
	if g.listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0"); err != nil {
		return nil, fmt.Errorf("start the gate: %w", err)
	}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	g.upstream = newUpstream(link, g.fail)
	server := g.newServer(g.serveProxy)
	context.AfterFunc(g.ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(g.listener) }()
	return g, nil
}

// Addr is the host and port to give the browser as its proxy.
func (g *Gate) Addr() string { return g.listener.Addr().String() }

// SPKI is the base64 SHA-256 of the gate's public key, which the browser must trust.
func (g *Gate) SPKI() string { return g.spki }

// SetPolicy applies to every request and socket message from now on.
func (g *Gate) SetPolicy(policy policy.Policy) { g.policy.Store(&policy) }

// Close ends every connection. It is safe to repeat.
func (g *Gate) Close() error {
	g.cancel()
	g.upstream.close()
	if err := g.listener.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// silent drops the standard library's log lines, which would quote URLs.
var silent = log.New(io.Discard, "", 0)

func (g *Gate) newServer(handler http.HandlerFunc) *http.Server {
	return &http.Server{ // the only client is our browser, whose preconnects wait without limit
		Handler:                      handler,
		BaseContext:                  func(net.Listener) context.Context { return g.ctx },
		MaxHeaderBytes:               maxHeaderBytes,
		ErrorLog:                     silent,
		DisableGeneralOptionsHandler: true,
	}
}

// serveProxy takes what a browser sends to a proxy: a tunnel, or a plain request with its whole URL.
func (g *Gate) serveProxy(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		g.tunnel(w, r)
	case r.URL.Scheme == "http":
		g.serve(w, r, "http://"+r.URL.Host)
	default:
		refuse(w, http.StatusBadRequest)
	}
}
