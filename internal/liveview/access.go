package liveview

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/theseus/theseus/internal/access/login"
)

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
		"require-trusted-types-for 'script'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
}

// A door admits the one browser that brings the token, and knows it by a cookie from then on.
type door struct {
	// base is a random path, so that the cookie is not sent to other servers on this machine.
	base       string
	token      string
	cookie     string
	tokenSpent atomic.Bool
}

func newDoor() *door {
	return &door{base: "/" + rand.Text() + "/", token: rand.Text(), cookie: rand.Text()}
}

// link lets one browser in, once. It must reach the person, and never a model, a record or a command line.
func (d *door) link(address net.Addr) string {
	return "http://" + address.String() + d.base + "?token=" + d.token
}

// guard lets a request through only if it comes from the view's own page, in the browser that spent the token.
func (d *door) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case !isLocalHost(r.Host):
			http.Error(w, "The live view answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case !fromOwnPage(r):
			http.Error(w, "The live view answers only its own page.", http.StatusForbidden)
		case d.bringsToken(r):
			d.admit(w, r)
		case !d.admitted(r):
			http.Error(w, "Open the live view with the link that Theseus gave.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (d *door) bringsToken(r *http.Request) bool {
	return r.Method == http.MethodGet && r.URL.Path == d.base && equal(r.URL.Query().Get("token"), d.token)
}

// admit exchanges the token for the cookie.
func (d *door) admit(w http.ResponseWriter, r *http.Request) {
	if d.tokenSpent.Swap(true) && !d.admitted(r) {
		const spent = "This link works once, and it has been used. If that was not you, end the session."
		http.Error(w, spent, http.StatusForbidden)
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: login.ViewCookie, Value: d.cookie, Path: d.base, HttpOnly: true, SameSite: http.SameSiteStrictMode,
	})
	// Not a redirect: when the link is followed from a file or another site, that would not carry a strict cookie.
	w.Header().Set("Refresh", "0; url="+d.base)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write([]byte("<!doctype html><title>Theseus</title>"))
}

func (d *door) admitted(r *http.Request) bool {
	for _, cookie := range r.CookiesNamed(login.ViewCookie) {
		if equal(cookie.Value, d.cookie) {
			return true
		}
	}
	return false
}

// isLocalHost stops DNS rebinding. Any port will do, as a tunnel may change it.
func isLocalHost(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	return err == nil && (host == "127.0.0.1" || host == "localhost")
}

// fromOwnPage demands our Origin on anything but a GET, where browsers leave it out.
func fromOwnPage(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "http://"+r.Host || origin == "" && r.Method == http.MethodGet
}

func equal(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
