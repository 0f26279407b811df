package liveview

import (
	"crypto/subtle"
	"net"
	"net/http"

	"github.com/theseus/theseus/internal/access/login"
)

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
}

// guard lets a request through only if it comes from the view's own page, in the browser that spent the token.
func (v *View) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case !isLocalHost(r.Host):
			http.Error(w, "The live view answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case !fromOwnPage(r):
			http.Error(w, "The live view answers only its own page.", http.StatusForbidden)
		case r.Method == http.MethodGet && r.URL.Path == v.base && equal(r.URL.Query().Get("token"), v.token):
			v.admit(w, r)
		case !v.admitted(r):
			http.Error(w, "Open the live view with the link that Theseus gave.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// admit exchanges the token for the cookie.
func (v *View) admit(w http.ResponseWriter, r *http.Request) {
	if v.tokenSpent.Swap(true) && !v.admitted(r) {
		http.Error(w, "This link works once, and it has been used. If that was not you, end the session.", http.StatusForbidden)
		return
	}
	http.SetCookie(w, &http.Cookie{Name: login.ViewCookie, Value: v.key, Path: v.base, HttpOnly: true, SameSite: http.SameSiteStrictMode})
	// Not a redirect: if the link was clicked on another site, a redirect would not carry a strict cookie.
	w.Header().Set("Refresh", "0; url="+v.base)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write([]byte("<!doctype html><title>Theseus</title>"))
}

func (v *View) admitted(r *http.Request) bool {
	for _, cookie := range r.CookiesNamed(login.ViewCookie) {
		if equal(cookie.Value, v.key) {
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
