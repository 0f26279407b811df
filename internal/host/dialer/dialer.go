// Package dialer makes the browser's connections on the host, where names,
// proxies and certificates mean what they mean to the user. It trusts nothing
// the engine says: every destination is judged here, by the address then dialled.
package dialer

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// connectTimeout is shorter than a navigation's, so that the agent learns the cause.
	connectTimeout = 20 * time.Second
	// hintTimeout bounds a lookup that may well fail, of a name that only the proxy knows.
	hintTimeout = 2 * time.Second
	// drainTimeout bounds the wait for the engine to close a connection that the site closed.
	drainTimeout = 10 * time.Second
)

// Config says where one session may connect.
type Config struct {
	// Settings supply the proxies, THESEUS_CA_FILE, and THESEUS_CDP_URL, which is never reachable.
	Settings settings.Settings
	// Start is the start URL's origin. Its first resolution fixes the session's address class.
	Start  weburl.Origin
	Egress egress.Rules
	// Never lists more endpoints that are never reachable, such as Docker's, each
	// as host:port or a URL. One that is no TCP address is skipped.
	Never []string

	// Resolve and Connect are the system's when nil.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	Connect func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
}

// A Dialer connects for one session. It is safe for concurrent use.
type Dialer struct {
	config     Config
	class      egress.AddressClass
	never      []endpoint
	proxyFor   func(*url.URL) (*url.URL, error)
	extraRoots *x509.CertPool

	mu      sync.Mutex
	known   map[string]resolution
	proxied bool
	egress  egress.Rules
}

// New resolves the start address and fixes the session's class. The error is a
// [*wire.Fault] when the session could not reach its own start.
func New(ctx context.Context, config Config) (*Dialer, error) {
	if config.Resolve == nil {
		config.Resolve = systemResolve
	}
	if config.Connect == nil {
		config.Connect = systemConnect
	}
	proxies := httpproxy.Config{
		HTTPProxy:  config.Settings.HTTPProxy,
		HTTPSProxy: config.Settings.HTTPSProxy,
		NoProxy:    config.Settings.NoProxy,
	}
	extraRoots, err := LoadRoots(config.Settings.CAFile)
	if err != nil {
		return nil, err
	}
	d := &Dialer{
		config: config, proxyFor: proxies.ProxyFunc(), extraRoots: extraRoots,
		known: map[string]resolution{}, egress: config.Egress,
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	d.never = d.endpoints(ctx, append(slices.Clone(config.Never), config.Settings.CDPURL))
	if err := d.fixClass(ctx); err != nil {
		return nil, err
	}
	if config.Egress.PublicStart && d.class != egress.ClassPublic {
		return nil, wire.Faultf(wire.FaultEgress, "%s is a %v address, where this server starts "+
			"sessions only if THESEUS_START_ALLOW lists it", config.Start.Authority(), d.class)
	}
	if _, _, err := d.route(ctx, config.Start); err != nil {
		return nil, err
	}
	return d, nil
}

// fixClass takes the farthest class among the start's addresses, so that one private record
// does not open the private network.
func (d *Dialer) fixClass(ctx context.Context) error {
	start := d.config.Start
	if err := d.config.Egress.CheckName(start); err != nil {
		return refusal(err)
	}
	proxy, err := d.proxy(start)
	if err != nil {
		return err
	}
	if proxy != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, hintTimeout)
		defer cancel()
	}
	addrs, err := d.resolve(ctx, start.Host)
	if err != nil {
		if proxy != nil {
			return nil
		}
		return err
	}
	d.class = egress.ClassLoopback
	for _, addr := range addrs {
		d.class = min(d.class, egress.ClassOf(addr))
	}
	return nil
}

// Gap returns a sentence for the summary once a request has been routed through
// the user's proxy, where the rules see less, and "" before that.
func (d *Dialer) Gap() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.proxied {
		return ""
	}
	return "requests went through the host's proxy, where egress rules judge only names and literal addresses"
}

// SetEgress replaces the rules for the connections made from now on. The session's address class stays.
func (d *Dialer) SetEgress(rules egress.Rules) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.egress = rules
}

func (d *Dialer) rules() egress.Rules {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.egress
}

// Serve answers the gate's requests on the host's end of the link.
func (d *Dialer) Serve(link *wire.Link) {
	wire.Dial.Handle(link, d.carry)
	wire.VerifyChain.Handle(link, func(_ context.Context, chain wire.Chain) (wire.None, error) {
		return wire.None{}, d.verify(chain)
	})
}

func refusal(err error) error { return wire.Faultf(wire.FaultEgress, "%v", err) }

func failure(format string, args ...any) error {
	return wire.Faultf(wire.FaultNetwork, format, args...)
}

// route judges a destination, and returns either the proxy to ask or the addresses that may be dialled.
func (d *Dialer) route(ctx context.Context, to weburl.Origin) (*url.URL, []netip.Addr, error) {
	if to.Host == "" {
		return nil, nil, refusal(errors.New("a connection with no host is refused"))
	}
	rules := d.rules()
	if err := rules.CheckName(to); err != nil {
		return nil, nil, refusal(err)
	}
	proxy, err := d.proxy(to)
	if err != nil {
		return nil, nil, err
	}
	var addrs []netip.Addr
	_, err = netip.ParseAddr(to.Host)
	isAddress := err == nil
	if proxy == nil || isAddress { // a proxy resolves a name itself
		addrs, err = d.resolve(ctx, to.Host)
		if err != nil {
			return nil, nil, err
		}
	}
	if d.isNever(to, addrs) {
		return nil, nil, wire.Faultf(wire.FaultEgress, "%s is refused: Docker's API, the borrowed Chrome's "+
			"DevTools port and Theseus's own listeners are never reachable", to.Authority())
	}
	var allowed []netip.Addr
	var refused error
	for _, addr := range addrs {
		if err := rules.CheckAddress(to, addr, d.class); err != nil {
			refused = err
		} else {
			allowed = append(allowed, addr)
		}
	}
	if refused != nil && len(allowed) == 0 {
		return nil, nil, refusal(refused)
	}
	if proxy != nil {
		d.mu.Lock()
		d.proxied = true
		d.mu.Unlock()
	}
	return proxy, allowed, nil
}

// A sender carries the engine's bytes into a connection.
type sender func(site io.Writer, engine io.Reader)

func (d *Dialer) dial(ctx context.Context, to wire.Destination) (net.Conn, sender, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	proxy, addrs, err := d.route(ctx, to.Origin)
	if err != nil {
		return nil, nil, err
	}
	if proxy != nil {
		return d.throughProxy(ctx, proxy, to)
	}
	conn, err := d.connect(ctx, to.Origin, addrs)
	return conn, copyBytes, err
}

func copyBytes(to io.Writer, from io.Reader) { _, _ = io.Copy(to, from) }

func (d *Dialer) carry(ctx context.Context, to wire.Destination, accept func() net.Conn) error {
	site, send, err := d.dial(ctx, to)
	if err != nil {
		return err
	}
	engine := accept()
	defer context.AfterFunc(ctx, func() { _ = site.Close() })()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		send(site, engine)
		// The gate never half-closes: it is done with the connection, and may have stopped reading.
		_, _ = io.Copy(io.Discard, engine)
		_ = site.Close()
		_ = engine.SetWriteDeadline(time.Now())
	}()
	copyBytes(engine, site)
	_ = site.Close()
	_ = engine.Close()
	_ = engine.SetReadDeadline(time.Now().Add(drainTimeout))
	<-sent
	return nil
}
