// Package gate is the browser's only way out: a proxy that reads every request
// in clear text, fakes and records the writes, and passes the rest to the host.
// Start at [Listen], then follow a request through exchange.go and decide.go.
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
	"time"

	"github.com/theseus/theseus/engine/internal/cause"
	"github.com/theseus/theseus/engine/internal/gate/upstream"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

// maxHeaderBytes has room for the longest URL Chromium sends, 2 MB.
const maxHeaderBytes = 3 << 20

// A Browser is what the gate needs of the browser behind it.
type Browser interface {
	// SetWaiting is told whether a request is waiting for a person. It must not block.
	SetWaiting(waiting bool)
	// ClearCache empties the HTTP cache. It is called during actions.
	ClearCache(ctx context.Context) error
}

// A Gate is a running proxy. It is safe for concurrent use.
type Gate struct {
	listener net.Listener
	upstream *upstream.Client
	decider  *decider
	handler  *handler

	tls  *tls.Config
	spki string

	// ctx ends when the gate closes, and takes every connection with it.
	ctx    context.Context
	cancel context.CancelFunc
}

// Listen opens a gate on loopback. The browser's connections wait until [Gate.Serve] is called.
func Listen(link *wire.Link) (*Gate, error) {
	identity, spki, err := newIdentity(time.Now())
	if err != nil {
		return nil, fmt.Errorf("make the gate's key: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the gate: %w", err)
	}
	g := &Gate{listener: listener, upstream: upstream.New(link), tls: identity, spki: spki}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	g.decider = newDecider(g.ctx, link)
	return g, nil
}

// Serve begins to take the requests of a browser that reports to causes, and to answer the host's calls.
// It refuses every request until [Gate.SetPolicy] is called.
func (g *Gate) Serve(browser Browser, causes *cause.Tracker) {
	g.decider.askThrough(browser, causes)
	g.handler = &handler{decider: g.decider, upstream: g.upstream, browser: browser, causes: causes, ctx: g.ctx}
	link := g.decider.link
	wire.SetPolicy.Handle(link, func(_ context.Context, rules policy.Policy) (wire.None, error) {
		g.SetPolicy(rules)
		return wire.None{}, nil
	})
	wire.SetCredentials.Handle(link, func(_ context.Context, credentials []wire.Credential) (wire.None, error) {
		g.upstream.SetCredentials(credentials)
		return wire.None{}, nil
	})
	wire.Drain.Handle(link, func(context.Context, wire.None) (wire.None, error) {
		g.handler.hashes.giveUp()
		g.decider.drain()
		return wire.None{}, nil
	})
	server := g.newServer(g.serveProxy)
	context.AfterFunc(g.ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(g.listener) }()
}

// Addr is the host and port to give the browser as its proxy.
func (g *Gate) Addr() string { return g.listener.Addr().String() }

// SPKI is the base64 SHA-256 of the gate's public key, which the browser must trust.
func (g *Gate) SPKI() string { return g.spki }

// SetPolicy applies to every request and socket message from now on. What the session has taught still holds.
func (g *Gate) SetPolicy(rules policy.Policy) { g.decider.rules.set(rules) }

// Close ends every connection. It is safe to repeat.
func (g *Gate) Close() error {
	g.cancel()
	g.upstream.Close()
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
		g.handler.serve(w, r, "http://"+r.URL.Host)
	default:
		refuse(w, http.StatusBadRequest)
	}
}
