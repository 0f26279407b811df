package gate

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/theseus/theseus/engine/internal/cause"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

const patience = 60 * time.Second

// A rig is a gate between an HTTP client, in the browser's place, and a site, joined to a real dialer by a real link.
type rig struct {
	*Gate
	t      testing.TB
	site   *httptest.Server
	client *http.Client
	host   *wire.Link

	mu       sync.Mutex
	arrived  []string
	writes   []traffic.Write
	failures []wire.Failure
	// others are the events that are neither writes nor failures, and values those of each write.
	others []wire.Event
	values []traffic.Values

	causes        cause.Tracker
	waiting       atomic.Bool
	cachesCleared atomic.Int32
}

func (r *rig) SetWaiting(waiting bool) { r.waiting.Store(waiting) }

func (r *rig) ClearCache(context.Context) error {
	r.cachesCleared.Add(1)
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// overBoth runs a test over plain HTTP, and over TLS with HTTP/2.
func overBoth(t *testing.T, handler http.HandlerFunc, test func(*testing.T, *rig)) {
	for name, secure := range map[string]bool{"http": false, "https": true} {
		t.Run(name, func(t *testing.T) { test(t, newRig(t, secure, handler)) })
	}
}

func newRig(t testing.TB, secure bool, handler http.HandlerFunc) *rig {
	r := &rig{t: t}
	r.site = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.arrived = append(r.arrived, request.Method+" "+request.RequestURI)
		r.mu.Unlock()
		if handler != nil {
			handler(w, request)
		}
	}))
	r.site.Config.ErrorLog = silent
	var settings settings.Settings
	if r.site.EnableHTTP2 = secure; secure {
		r.site.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
		r.site.StartTLS()
		settings.CAFile = filepath.Join(t.TempDir(), "ca.pem")
		must(t, os.WriteFile(settings.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.site.Certificate().Raw}), 0o600))
	} else {
		r.site.Start()
	}
	t.Cleanup(r.site.Close)
	start, _ := weburl.OriginOf(r.site.URL)
	d, err := dialer.New(t.Context(), dialer.Config{Settings: settings, Start: start})
	must(t, err)

	hostEnd, engineEnd := net.Pipe()
	r.host, err = wire.NewHostLink(hostEnd)
	must(t, err)
	engine, err := wire.NewEngineLink(engineEnd)
	must(t, err)
	d.Serve(r.host)
	r.host.OnEvent(r.note)
	flush.Handle(engine, func(context.Context, wire.None) (wire.None, error) { return wire.None{}, nil })
	wire.RecordWrite.Handle(r.host, func(_ context.Context, sent wire.Attempt) (wire.None, error) {
		r.flush()
		r.note(wire.Event{Write: &sent.Write, Values: &sent.Values})
		return wire.None{}, nil
	})
	wire.Visit.Handle(r.host, func(context.Context, weburl.Origin) (*policy.Policy, error) { return nil, nil })
	go r.host.Serve()
	go engine.Serve()
	r.Gate, err = Listen(engine)
	must(t, err)
	r.Serve(r, &r.causes)
	r.SetPolicy(policy.Policy{})

	transport := &http.Transport{
		Proxy:           http.ProxyURL(&url.URL{Scheme: "http", Host: r.Addr()}),
		TLSClientConfig: r.trust(), ForceAttemptHTTP2: true, DisableCompression: true,
		// Chromium's own windows.
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerConnection: 15 << 20, MaxReceiveBufferPerStream: 6 << 20},
	}
	r.client = &http.Client{Transport: transport, Timeout: patience}
	t.Cleanup(func() {
		must(t, r.Close())
		_ = r.host.Close()
		transport.CloseIdleConnections()
	})
	return r
}

// trust accepts only the gate's key, as the browser does.
func (r *rig) trust() *tls.Config {
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		hash := sha256.Sum256(state.PeerCertificates[0].RawSubjectPublicKeyInfo)
		if base64.StdEncoding.EncodeToString(hash[:]) != r.SPKI() {
			return errors.New("not the gate's key")
		}
		return nil
	}}
}

func (r *rig) note(event wire.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case event.Write != nil:
		r.writes = append(r.writes, *event.Write)
		r.values = append(r.values, *event.Values)
	case event.Failure != nil:
		r.failures = append(r.failures, *event.Failure)
	default:
		r.others = append(r.others, event)
	}
}

// flush returns once every earlier event has been handled.
const flush wire.Method[wire.None, wire.None] = "flush"

func (r *rig) flush() { _, _ = flush.Call(r.t.Context(), r.host, wire.None{}) }

// news returns the events that are neither writes nor failures.
func (r *rig) news() []wire.Event {
	r.flush()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.others)
}

// seen returns the site's log and the gate's events.
func (r *rig) seen() (arrived []string, writes []traffic.Write, failures []wire.Failure) {
	r.flush()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.arrived), slices.Clone(r.writes), slices.Clone(r.failures)
}

type answered struct {
	status int
	header http.Header
	body   string
}

func (r *rig) try(method, target, body string, header ...string) (answered, error) {
	if strings.HasPrefix(target, "/") {
		target = r.site.URL + target
	}
	request, err := http.NewRequestWithContext(r.t.Context(), method, target, strings.NewReader(body))
	must(r.t, err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := r.client.Do(request)
	if err != nil {
		return answered{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return answered{response.StatusCode, response.Header, string(text)}, err
}

func (r *rig) do(method, target, body string, header ...string) answered {
	r.t.Helper()
	got, err := r.try(method, target, body, header...)
	must(r.t, err)
	return got
}

func (r *rig) allow(patterns ...string) {
	var rules policy.Policy
	for _, text := range patterns {
		pattern, err := weburl.ParsePattern(text)
		must(r.t, err)
		rules.Allow = append(rules.Allow, policy.Allowance{URL: pattern})
	}
	r.SetPolicy(rules)
}

// open asks the gate for a tunnel to the site.
func (r *rig) open() net.Conn {
	conn, err := net.Dial("tcp", r.Addr())
	must(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	must(r.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(conn, "CONNECT "+r.site.Listener.Addr().String()+" HTTP/1.1\r\nHost: x\r\n\r\n")
	must(r.t, err)
	_, err = io.ReadFull(conn, make([]byte, len("HTTP/1.1 200 OK\r\n\r\n")))
	must(r.t, err)
	return conn
}
