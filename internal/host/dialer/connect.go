package dialer

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
)

const (
	// resolutionLife spares a page's many connections a lookup each.
	resolutionLife = 30 * time.Second
	maxResolutions = 512
	// headStart is how long one address is tried alone (RFC 8305).
	headStart = 250 * time.Millisecond
	// refusedOnWindows is WSAECONNREFUSED, which Go does not map to ECONNREFUSED.
	refusedOnWindows = syscall.Errno(10061)
)

type resolution struct {
	addrs   []netip.Addr
	expires time.Time
}

func systemResolve(ctx context.Context, host string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func systemConnect(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", to.String())
}

// isLocalName reports whether a name means this machine whatever DNS says (RFC 6761).
func isLocalName(host string) bool { return strings.HasSuffix("."+host, ".localhost") }

// resolve returns at least one address, or a fault.
func (d *Dialer) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr.Unmap()}, nil
	}
	if isLocalName(host) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	d.mu.Lock()
	known := d.known[host]
	d.mu.Unlock()
	if time.Now().Before(known.expires) {
		return known.addrs, nil
	}
	found, err := d.config.Resolve(ctx, host)
	if err != nil || len(found) == 0 {
		return nil, failure("unknown host %s: its name does not resolve; "+
			"check the spelling, and the VPN if it needs one", host)
	}
	addrs := make([]netip.Addr, len(found))
	for i, addr := range found {
		addrs[i] = addr.Unmap()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.known) >= maxResolutions {
		clear(d.known)
	}
	d.known[host] = resolution{addrs, time.Now().Add(resolutionLife)}
	return addrs, nil
}

// connect races the addresses in order, each starting when the one before fails or has had its head start.
func (d *Dialer) connect(ctx context.Context, to weburl.Origin, addrs []netip.Addr) (net.Conn, error) {
	type attempt struct {
		conn net.Conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attempts, decided := make(chan attempt), make(chan struct{})
	defer close(decided)
	try := func(addr netip.Addr) {
		conn, err := d.config.Connect(ctx, netip.AddrPortFrom(addr, uint16(to.Port))) // an origin's port fits
		select {
		case attempts <- attempt{conn, err}:
		case <-decided:
			if err == nil {
				_ = conn.Close()
			}
		}
	}
	var failures []error
	for started := 0; len(failures) < len(addrs); {
		var next <-chan time.Time
		if started < len(addrs) {
			go try(addrs[started])
			started++
			next = time.After(headStart)
		}
		select {
		case <-next:
		case result := <-attempts:
			if result.err == nil {
				return result.conn, nil
			}
			failures = append(failures, result.err)
		}
	}
	return nil, explainConnect(to, errors.Join(failures...))
}

func explainConnect(to weburl.Origin, err error) error {
	host := to.Authority()
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, refusedOnWindows):
		return failure("connection refused by %s: nothing listens there; "+
			"check that the server is running, and the port", host)
	case timeout != nil && timeout.Timeout():
		return failure("the connection to %s timed out; check the address, the firewall and the VPN", host)
	}
	return failure("%s cannot be reached from this machine; check its network", host)
}
