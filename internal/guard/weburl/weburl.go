// Package weburl reads a URL as a browser does, where net/url would differ:
// it takes a stray %, ends the host at a backslash, and knows every spelling
// of an IPv4 address.
package weburl

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// A URL has a canonical scheme, host and port, and its path and query as written.
type URL struct {
	Scheme string
	// Host has no brackets.
	Host        string
	Port        int
	Path, Query string
}

const maxHostBytes = 253

var defaultPorts = map[string]int{"http": 80, "https": 443, "ws": 80, "wss": 443}

// DefaultPort returns the port a scheme implies, or 0 for a scheme that is not the web's.
func DefaultPort(scheme string) int { return defaultPorts[scheme] }

// Parse reads an absolute http, https, ws or wss URL, dropping credentials and
// the fragment. Errors do not quote the URL, which may hold a secret.
func Parse(raw string) (URL, error) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(raw), "://")
	u := URL{Scheme: strings.ToLower(scheme), Path: "/"}
	if u.Port = DefaultPort(u.Scheme); !found || u.Port == 0 {
		return URL{}, errors.New("the address must start with http:// or https://")
	}
	rest, _, _ = strings.Cut(rest, "#")
	authority, query, _ := strings.Cut(rest, "?")
	u.Query = query
	if end := strings.IndexAny(authority, `/\`); end >= 0 {
		authority, u.Path = authority[:end], authority[end:]
	}
	host, port, err := SplitAuthority(authority[strings.LastIndexByte(authority, '@')+1:])
	if err != nil {
		return URL{}, err
	}
	if u.Host = host; port != 0 {
		u.Port = port
	}
	return u, nil
}

// SplitAuthority reads "host" or "host:port". The port is 0 when there is none.
func SplitAuthority(authority string) (host string, port int, err error) {
	host = authority
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		host = authority[:colon]
		if digits := authority[colon+1:]; digits != "" {
			n, err := strconv.ParseUint(digits, 10, 16)
			if err != nil || n == 0 {
				return "", 0, errors.New("the port must be a number from 1 to 65535")
			}
			port = int(n)
		}
	}
	host, err = canonicalHost(host)
	return host, port, err
}

// Authority is the host, with its port unless the scheme implies it.
func (u URL) Authority() string {
	host := u.Host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if u.Port == DefaultPort(u.Scheme) {
		return host
	}
	return host + ":" + strconv.Itoa(u.Port)
}

var (
	errHost   = errors.New("the address has no valid host name")
	hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
)

func canonicalHost(host string) (string, error) {
	if inner, bracketed := strings.CutPrefix(host, "["); bracketed {
		inner, closed := strings.CutSuffix(inner, "]")
		addr, err := netip.ParseAddr(inner)
		if !closed || err != nil || !addr.Is6() || addr.Zone() != "" {
			return "", errHost
		}
		return addr.String(), nil
	}
	if host = Unescape(host); !isPlainName(host) || strings.Contains(host, "xn--") {
		var err error
		if host, err = hostNames.ToASCII(strings.ToValidUTF8(host, " ")); err != nil {
			return "", errHost
		}
	}
	host = strings.TrimSuffix(host, ".")
	if !isPlainName(host) || len(host) > maxHostBytes || strings.Contains("."+host+".", "..") {
		return "", errHost
	}
	labels := strings.Split(host, ".")
	last := labels[len(labels)-1]
	if _, numeric := parseNumber(last); numeric || strings.Trim(last, "0123456789") == "" {
		return parseIPv4(labels)
	}
	return host, nil
}

func isPlainName(host string) bool {
	return !strings.ContainsFunc(host, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
	})
}

// parseIPv4 follows the URL standard: the last number fills all remaining bytes.
func parseIPv4(labels []string) (string, error) {
	if len(labels) > 4 {
		return "", errHost
	}
	var address uint64
	for i, label := range labels {
		bits := 8
		if i == len(labels)-1 {
			bits = 32 - 8*i
		}
		n, ok := parseNumber(label)
		if !ok || n>>bits != 0 {
			return "", errHost
		}
		address = address<<bits | n
	}
	return fmt.Sprintf("%d.%d.%d.%d", address>>24, address>>16&0xff, address>>8&0xff, address&0xff), nil
}

func parseNumber(label string) (uint64, bool) {
	base := 10
	if hex, ok := strings.CutPrefix(label, "0x"); ok {
		label, base = "0"+hex, 16
	} else if strings.HasPrefix(label, "0") {
		base = 8
	}
	n, err := strconv.ParseUint(label, base, 64)
	return n, err == nil
}
