// Package egress decides which hosts and addresses a session may connect to. It does no I/O.
package egress

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
)

// An AddressClass says how near to the user an address is. A session reaches
// its start address's class and those before it.
type AddressClass int

// The classes, from farthest to nearest.
const (
	ClassPublic AddressClass = iota
	ClassPrivate
	ClassLoopback
	// ClassForbidden is link-local, cloud metadata and the like, which no session reaches.
	ClassForbidden
)

func (c AddressClass) String() string {
	return [...]string{"public", "private", "loopback", "link-local, metadata or reserved"}[c]
}

// addressRanges is searched in order, so a metadata address stands before the range around it.
var addressRanges = []struct {
	prefix netip.Prefix
	class  AddressClass
}{
	{netip.MustParsePrefix("169.254.0.0/16"), ClassForbidden},     // RFC 3927, and most clouds' metadata
	{netip.MustParsePrefix("100.100.100.200/32"), ClassForbidden}, // Alibaba Cloud metadata
	{netip.MustParsePrefix("168.63.129.16/32"), ClassForbidden},   // Azure's host agent
	{netip.MustParsePrefix("192.0.0.0/24"), ClassForbidden},       // RFC 6890, and Oracle Cloud metadata
	{netip.MustParsePrefix("224.0.0.0/3"), ClassForbidden},        // RFC 5771 multicast, RFC 1112 reserved
	{netip.MustParsePrefix("fd00:ec2::/32"), ClassForbidden},      // AWS metadata
	{netip.MustParsePrefix("fd20:ce::254/128"), ClassForbidden},   // Google Cloud metadata
	{netip.MustParsePrefix("fe80::/10"), ClassForbidden},          // RFC 4291 link-local
	{netip.MustParsePrefix("ff00::/8"), ClassForbidden},           // RFC 4291 multicast
	{netip.MustParsePrefix("2001::/32"), ClassForbidden},          // RFC 4380 Teredo hides an IPv4 address
	{netip.MustParsePrefix("64:ff9b:1::/48"), ClassForbidden},     // RFC 8215 does too, at no fixed place
	{netip.MustParsePrefix("127.0.0.0/8"), ClassLoopback},         // RFC 1122
	{netip.MustParsePrefix("0.0.0.0/32"), ClassLoopback},          // dialling it reaches this machine
	{netip.MustParsePrefix("::/127"), ClassLoopback},              // RFC 4291 :: and ::1
	{netip.MustParsePrefix("0.0.0.0/8"), ClassForbidden},          // RFC 1122
	{netip.MustParsePrefix("::/64"), ClassForbidden},              // RFC 4291 and RFC 2765 retired IPv4 forms
	{netip.MustParsePrefix("10.0.0.0/8"), ClassPrivate},           // RFC 1918
	{netip.MustParsePrefix("172.16.0.0/12"), ClassPrivate},        // RFC 1918
	{netip.MustParsePrefix("192.168.0.0/16"), ClassPrivate},       // RFC 1918
	{netip.MustParsePrefix("100.64.0.0/10"), ClassPrivate},        // RFC 6598
	{netip.MustParsePrefix("198.18.0.0/15"), ClassPrivate},        // RFC 2544
	{netip.MustParsePrefix("fc00::/7"), ClassPrivate},             // RFC 4193
	{netip.MustParsePrefix("fec0::/10"), ClassPrivate},            // RFC 3879
}

var (
	nat64     = netip.MustParsePrefix("64:ff9b::/96") // RFC 6052
	sixToFour = netip.MustParsePrefix("2002::/16")    // RFC 3056

	metadataNames = []string{
		"metadata", "metadata.google.internal", "metadata.goog",
		"instance-data", "instance-data.ec2.internal", "metadata.tencentyun.com",
	}
)

// ClassOf returns an address's class. An IPv6 address that wraps an IPv4 one has that one's class.
func ClassOf(addr netip.Addr) AddressClass {
	addr = addr.WithZone("").Unmap()
	switch raw := addr.As16(); {
	case !addr.IsValid():
		return ClassForbidden
	case nat64.Contains(addr):
		return ClassOf(netip.AddrFrom4([4]byte(raw[12:])))
	case sixToFour.Contains(addr):
		return ClassOf(netip.AddrFrom4([4]byte(raw[2:6])))
	}
	for _, known := range addressRanges {
		if known.prefix.Contains(addr) {
			return known.class
		}
	}
	return ClassPublic
}

// Rules says which hosts the browser may connect to. An entry is a name or an
// address, with an optional port; "*.example.com" stands for the names below one.
// The zero value leaves the choice to the address classes.
type Rules struct {
	// Allow is reached whatever its class, short of [ClassForbidden].
	Allow []string `json:"allow,omitempty"`
	// Deny wins over Allow.
	Deny []string `json:"deny,omitempty"`
	// Only, when not empty, denies all but these origins and Allow.
	Only []weburl.Origin `json:"only,omitempty"`
	// Also are the rules of other sites that the session has been on. They can refuse a destination, and open none.
	Also []Rules `json:"also,omitempty"`
	// PublicStart refuses a start URL on a private or loopback address.
	PublicStart bool `json:"public_start,omitempty"`
}

// CheckName judges a destination before its name is resolved.
func (e Rules) CheckName(to weburl.Origin) error {
	addr, err := netip.ParseAddr(to.Host)
	switch {
	case slices.Contains(metadataNames, to.Host), err == nil && ClassOf(addr) == ClassForbidden:
		return errNeverReachable(to)
	case listsHost(e.Deny, to.Host, to.Port):
		return errDenied(to)
	case len(e.Only) > 0 && !slices.Contains(e.Only, to) && !listsHost(e.Allow, to.Host, to.Port):
		return fmt.Errorf("%s is refused: the site profile denies every host it does not list; "+
			"add it under egress.allow", to.Authority())
	}
	for _, other := range e.Also {
		if err := other.CheckName(to); err != nil {
			return err
		}
	}
	return nil
}

// CheckAddress judges an address that to's name resolved to, for a session that started in the given class.
func (e Rules) CheckAddress(to weburl.Origin, addr netip.Addr, start AddressClass) error {
	switch class := ClassOf(addr); {
	case class == ClassForbidden:
		return errNeverReachable(to)
	case e.deniesAddress(addr, to.Port):
		return errDenied(to)
	case class > start && !listsHost(e.Allow, to.Host, to.Port):
		return fmt.Errorf("%s is refused: it is a %v address and the session started on a %v one; "+
			"a site profile's egress.allow can list it", to.Authority(), class, start)
	}
	return nil
}

func (e Rules) deniesAddress(addr netip.Addr, port int) bool {
	return listsHost(e.Deny, addr.WithZone("").Unmap().String(), port) ||
		slices.ContainsFunc(e.Also, func(other Rules) bool { return other.deniesAddress(addr, port) })
}

func errNeverReachable(to weburl.Origin) error {
	return fmt.Errorf("%s is refused: a %v address is never reachable", to.Authority(), ClassForbidden)
}

func errDenied(to weburl.Origin) error {
	return fmt.Errorf("%s is refused: the site profile lists it under egress.deny", to.Authority())
}

type hostRule struct {
	host  string
	port  int
	below bool
}

func parseHostRule(text string) (hostRule, error) {
	authority, below := strings.CutPrefix(text, "*.")
	if addr, err := netip.ParseAddr(authority); err == nil && addr.Is6() {
		authority = "[" + authority + "]"
	}
	host, port, err := weburl.SplitAuthority(authority)
	if err != nil {
		return hostRule{}, errors.New("write a host such as api.example.com, *.example.com or 10.0.0.5:8080, " +
			"with no scheme or path")
	}
	return hostRule{host: unmapped(host), port: port, below: below}, nil
}

func unmapped(host string) string {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Unmap().String()
	}
	return host
}

func listsHost(entries []string, host string, port int) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		rule, err := parseHostRule(entry)
		if err != nil || rule.port != 0 && rule.port != port {
			return false
		}
		if rule.below {
			return strings.HasSuffix(host, "."+rule.host)
		}
		return unmapped(host) == rule.host
	})
}

// CheckEntry says why text cannot stand in a list of hosts, or returns nil.
func CheckEntry(text string) error {
	_, err := parseHostRule(text)
	return err
}
