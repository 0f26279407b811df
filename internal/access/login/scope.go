package login

import (
	"math"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/theseus/theseus/internal/wire"
)

// ViewCookie names the live view's own cookie. Cookies ignore ports, so without
// this exception it would be borrowed along with the login of any local site.
const ViewCookie = "theseus_view"

// sentTo reports whether a browser showing origin would send it the cookie, on some path.
func sentTo(cookie wire.Cookie, origin string) bool {
	host := hostOf(origin)
	domain, coversSubdomains := strings.CutPrefix(strings.ToLower(cookie.Domain), ".")
	domain = strings.Trim(domain, "[]")
	matches := host == domain || coversSubdomains && !isAddress(host) && strings.HasSuffix(host, "."+domain)
	secure := strings.HasPrefix(origin, "https:") || isLoopback(host) || strings.HasSuffix(host, ".localhost")
	inPartition := cookie.Partition == "" || siteOf(hostOf(cookie.Partition)) == siteOf(host)
	return matches && inPartition && (secure || !cookie.Secure) && cookie.Name != ViewCookie
}

// partOf returns what belongs to the site of origin: its registered domain, with all subdomains.
func partOf(login wire.Login, origin string) wire.Login {
	site := siteOf(hostOf(origin))
	var part wire.Login
	for _, cookie := range login.Cookies {
		owner := strings.Trim(strings.ToLower(cookie.Domain), ".[]")
		if cookie.Partition != "" {
			owner = hostOf(cookie.Partition)
		}
		if siteOf(owner) == site {
			part.Cookies = append(part.Cookies, cookie)
		}
	}
	for _, storage := range login.Origins {
		if siteOf(hostOf(storage.Origin)) == site {
			part.Origins = append(part.Origins, storage)
		}
	}
	return part
}

// dropExpired returns the login without its expired cookies, how many those
// were, and when the last of them ran out.
func dropExpired(login wire.Login, now time.Time) (fresh wire.Login, dropped int, last time.Time) {
	fresh.Origins = login.Origins
	fresh.Cookies = slices.DeleteFunc(slices.Clone(login.Cookies), func(cookie wire.Cookie) bool {
		if cookie.Expires <= 0 || cookie.Expires > float64(now.Unix()) {
			return false
		}
		if end := time.Unix(int64(math.Ceil(cookie.Expires)), 0); end.After(last) {
			last = end
		}
		return true
	})
	return fresh, len(login.Cookies) - len(fresh.Cookies), last
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

func siteOf(host string) string {
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && !isAddress(host) {
		return site
	}
	return host
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
