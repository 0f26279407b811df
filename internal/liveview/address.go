package liveview

import (
	"net/netip"
	"net/url"
	"strings"
)

// CompleteAddress adds the scheme that a person left out, as a browser's address bar does: http for this
// machine, an IP address or a port other than 443, and otherwise https. A path is returned as it is.
func CompleteAddress(typed string) string {
	typed = strings.TrimSpace(typed)
	parsed, err := url.Parse("//" + typed)
	if err != nil || strings.HasSuffix(parsed.Host, ":") || strings.HasPrefix(typed, ".") {
		return typed // it has a scheme, or it is a path
	}
	host, port := strings.ToLower(parsed.Hostname()), parsed.Port()
	_, notIP := netip.ParseAddr(host)
	local := host == "localhost" || strings.HasSuffix(host, ".localhost") || notIP == nil
	switch {
	case port == "443":
		return "https://" + typed
	case local || port != "":
		return "http://" + typed
	case strings.Contains(host, "."):
		return "https://" + typed
	}
	return typed
}
