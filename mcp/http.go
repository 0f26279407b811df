package mcp

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/session/warm"
	"github.com/theseus/theseus/sandbox"
)

const (
	// These keep a stalled or forgotten client from holding a connection.
	headerTimeout = 10 * time.Second
	bodyTimeout   = 30 * time.Second
	idleTimeout   = 2 * time.Minute
	// farewell lets a client whose run ended during a drain collect its summary.
	farewell = time.Second
	// flushTimeout is for the last answers to reach their clients.
	flushTimeout = 2 * time.Second
)

// An HTTPConfig describes a server for many users.
type HTTPConfig struct {
	Config
	// Address is where to listen, such as "127.0.0.1:8931".
	Address string
	// TokensFile has a line "user token" for each user. It is read again when it changes.
	TokensFile string
	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
	// Origins may call from a web page. Clients that are no browser send no origin.
	Origins []string
	// MaxSessions and MaxSessionsPerUser cap the browsers running at once. Zero means 10 and 3.
	MaxSessions, MaxSessionsPerUser int
	// Warm is how many clean, unused containers are kept ready, besides those that run sessions.
	Warm int
	// Lockout is how long a user starts nothing after a guard stopped their session. Zero means 15 minutes.
	Lockout time.Duration
	// Drain is how long running sessions may go on once the server is told to stop. Zero ends them at once.
	Drain time.Duration
}

// ServeHTTP serves MCP's streamable HTTP at /mcp, and /healthz, until ctx is done and the
// sessions have drained. Every session has its summary by the time it returns.
func ServeHTTP(ctx context.Context, config HTTPConfig) error {
	settings, err := config.load()
	if err != nil {
		return err
	}
	settings.RunsDir, err = filepath.Abs(settings.RunsDir)
	if err != nil {
		return err
	}
	h := &hub{
		config: config, settings: settings,
		tokens: &tokensFile{path: config.TokensFile, log: config.Logger},
		seats:  newSeats(cmp.Or(config.MaxSessionsPerUser, 3), cmp.Or(config.MaxSessions, 10)),
	}
	h.accounts.create, h.accounts.lockoutFor = h.newAccount, cmp.Or(config.Lockout, 15*time.Minute)
	if _, err := h.tokens.current(); err != nil {
		return err
	}
	for _, text := range config.Origins {
		origin, err := weburl.OriginOf(text)
		if err != nil {
			return fmt.Errorf("allow the origin %q: %w", text, err)
		}
		h.origins = append(h.origins, origin)
	}
	listener, err := config.listen()
	if err != nil {
		return err
	}
	defer dialer.Reserve(listener.Addr())()
	sandbox.Prepare(sandbox.ConfigFrom(settings))
	if config.Warm > 0 {
		pool := warm.NewPool(settings, config.Warm, config.Logger)
		defer pool.Close()
		h.sandbox = pool.Take
	}
	return h.serve(ctx, listener)
}

func (c HTTPConfig) listen() (net.Listener, error) {
	var secure *tls.Config
	if c.CertFile != "" || c.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("load the TLS certificate and key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := net.Listen("tcp", c.Address)
	if err != nil {
		return nil, fmt.Errorf("%w\nhint: give a free address such as 127.0.0.1:8931, or :8931 for every interface", err)
	}
	scheme := "http"
	if secure != nil {
		scheme, listener = "https", tls.NewListener(listener, secure)
	} else if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
		c.Logger.Warn("tokens cross the network in clear text unless a proxy in front ends TLS")
	}
	c.Logger.Info("listening", "url", scheme+"://"+listener.Addr().String()+"/mcp")
	return listener, nil
}

func (h *hub) serve(ctx context.Context, listener net.Listener) error {
	log, detached := h.config.Logger, context.WithoutCancel(ctx)
	var stop context.CancelFunc
	h.stopping, stop = context.WithCancel(detached)
	defer stop()
	server := &http.Server{
		Handler: h.routes(), ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	go h.accounts.closeRevoked(h.stopping, h.tokens)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
		log.Info("draining", "limit", h.config.Drain)
		draining, cancel := context.WithTimeout(detached, h.config.Drain)
		defer cancel()
		if h.seats.drain(draining) > 0 && draining.Err() == nil {
			time.Sleep(farewell)
		}
	}
	stop()
	h.accounts.closeAll()
	flushing, cancel := context.WithTimeout(detached, flushTimeout)
	defer cancel()
	if server.Shutdown(flushing) != nil {
		_ = server.Close()
	}
	log.Info("stopped")
	return err
}
