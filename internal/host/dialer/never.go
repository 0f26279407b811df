package dialer

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// dockerPorts are the registered ports of Docker's API. They are closed on every
// address that is not public, whichever daemon this session uses.
var dockerPorts = []int{2375, 2376}

// An endpoint is a listener that no session may reach.
type endpoint struct {
	origin weburl.Origin
	addrs  []netip.Addr
}

// listeners counts, by port, what this process serves.
var listeners = struct {
	sync.Mutex
	ports map[int]int
}{ports: map[int]int{}}

// Reserve keeps every session of this process, running or yet to start, from
// reaching one of Theseus's own listeners. Call release once it is closed.
func Reserve(listener net.Addr) (release func()) {
	address, _ := netip.ParseAddrPort(listener.String())
	count := func(change int) {
		listeners.Lock()
		defer listeners.Unlock()
		port := int(address.Port())
		listeners.ports[port] += change
		if listeners.ports[port] == 0 {
			delete(listeners.ports, port)
		}
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

func isReserved(port int) bool {
	listeners.Lock()
	defer listeners.Unlock()
	return listeners.ports[port] > 0
}

func (d *Dialer) endpoints(ctx context.Context, texts []string) []endpoint {
	var endpoints []endpoint
	for _, text := range texts {
		scheme, rest, hasScheme := strings.Cut(text, "://")
		switch {
		case !hasScheme:
			text = "http://" + text
		case scheme == "tcp" || scheme == "ws":
			text = "http://" + rest
		case scheme == "wss":
			text = "https://" + rest
		}
		if origin, err := weburl.OriginOf(strings.Replace(text, "://:", "://0.0.0.0:", 1)); err == nil {
			addrs, _ := d.resolve(ctx, origin.Host) // if it does not resolve, it is known by name alone
			endpoints = append(endpoints, endpoint{origin, addrs})
		}
	}
	return endpoints
}

// isNever compares addresses, so that no other name for an endpoint gets by.
func (d *Dialer) isNever(to weburl.Origin, addrs []netip.Addr) bool {
	if slices.ContainsFunc(d.never, func(never endpoint) bool { return never.is(to, addrs) }) {
		return true
	}
	if isReserved(to.Port) && slices.ContainsFunc(addrs, isThisMachine) {
		return true
	}
	isNear := func(addr netip.Addr) bool { return egress.ClassOf(addr) != egress.ClassPublic || isThisMachine(addr) }
	return slices.Contains(dockerPorts, to.Port) && slices.ContainsFunc(addrs, isNear)
}

// is reports whether a destination, which resolves to addrs, is the endpoint.
func (e endpoint) is(to weburl.Origin, addrs []netip.Addr) bool {
	if e.origin.Port != to.Port {
		return false
	}
	sharesAddress := slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return slices.Contains(e.addrs, addr) })
	if e.origin.Host == to.Host || sharesAddress {
		return true
	}
	return slices.ContainsFunc(e.addrs, isThisMachine) && slices.ContainsFunc(addrs, isThisMachine)
}

// isThisMachine takes in every interface, since a listener on one is often on all. In doubt it says yes.
func isThisMachine(addr netip.Addr) bool {
	if egress.ClassOf(addr) == egress.ClassLoopback {
		return true
	}
	own, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(own, func(candidate net.Addr) bool {
		prefix, err := netip.ParsePrefix(candidate.String())
		return err == nil && prefix.Addr().Unmap() == addr.WithZone("")
	})
}
