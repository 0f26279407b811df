package weburl

import (
	"errors"
	"slices"
	"strings"
)

// An Origin is a scheme, host and port in canonical form, so origins compare with ==.
// In JSON it is its string.
type Origin struct {
	// Scheme is "http" or "https".
	Scheme string
	// Host is lower-case ASCII with no final dot, or an IP address with no brackets.
	Host string
	// Port is never zero.
	Port int
}

// OriginOf returns the origin of an absolute http or https URL, read as a
// browser reads it. The error does not quote the URL.
func OriginOf(rawURL string) (Origin, error) {
	u, err := Parse(rawURL)
	if err != nil {
		return Origin{}, err
	}
	if u.IsSocket() {
		return Origin{}, errors.New("the address must start with http:// or https://")
	}
	return u.Origin(), nil
}

// IsSocket reports whether the scheme is ws or wss.
func (u URL) IsSocket() bool { return strings.HasPrefix(u.Scheme, "ws") }

// Origin gives a socket the origin of its handshake.
func (u URL) Origin() Origin {
	return Origin{Scheme: strings.Replace(u.Scheme, "ws", "http", 1), Host: u.Host, Port: u.Port}
}

// Authority is the host as a URL has it, with the port unless that is the scheme's default.
func (o Origin) Authority() string {
	return URL{Scheme: o.Scheme, Host: o.Host, Port: o.Port}.Authority()
}

// String gives a form such as "https://example.com:8443", and "" for the zero origin.
func (o Origin) String() string {
	if o == (Origin{}) {
		return ""
	}
	return o.Scheme + "://" + o.Authority()
}

// MarshalText implements [encoding.TextMarshaler].
func (o Origin) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (o *Origin) UnmarshalText(text []byte) (err error) {
	if *o = (Origin{}); len(text) > 0 {
		*o, err = OriginOf(string(text))
	}
	return err
}

// A Boundary is where a session may navigate. The zero value contains nothing.
type Boundary struct {
	Origins  []Origin  `json:"origins,omitempty"`
	Patterns []Pattern `json:"patterns,omitempty"`
}

// Contains reports whether rawURL is an http or https address inside the boundary.
func (b Boundary) Contains(rawURL string) bool {
	u, err := Parse(rawURL)
	if err != nil || u.IsSocket() {
		return false
	}
	return slices.Contains(b.Origins, u.Origin()) ||
		slices.ContainsFunc(b.Patterns, func(p Pattern) bool { return p.MatchURL(u) || p.coversSiteOf(u) })
}

// String lists the origins and patterns, for a message.
func (b Boundary) String() string {
	var names []string
	for _, origin := range b.Origins {
		names = append(names, origin.String())
	}
	for _, pattern := range b.Patterns {
		names = append(names, pattern.String())
	}
	return strings.Join(names, ", ")
}
