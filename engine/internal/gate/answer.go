package gate

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"strings"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

const (
	htmlType = "text/html; charset=utf-8"

	pageLayout = `<!doctype html><html lang="en"><meta charset="utf-8"><title>%[1]s</title><link rel="icon" href="data:,">` +
		`<body style="font:16px/1.5 system-ui,sans-serif;max-width:40em;margin:4em auto;padding:0 1em"><h1>%[1]s</h1><p>%[2]s</p></html>`
)

func page(title, text string) string { return fmt.Sprintf(pageLayout, title, html.EscapeString(text)) }

// answer sends a response of our own, which no cache may keep.
func answer(w http.ResponseWriter, mark string, status int, contentType, body string) {
	w.Header().Set(wire.OurPageHeader, mark)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func refuse(w http.ResponseWriter, status int) {
	answer(w, wire.OurPageFailure, status, "text/plain; charset=utf-8", "")
}

// fake answers a held write with a success, in the type the page expects.
func fake(w http.ResponseWriter, x *exchange, write wire.Write, reply *policy.Reply) {
	allowOrigin(w, x.Header)
	accept := x.Header.Get("Accept")
	switch {
	case reply != nil:
		if reply.Location != "" {
			w.Header().Set("Location", reply.Location)
		}
		answer(w, wire.OurPageFaked, reply.Status, reply.Type, reply.Body)
	case x.IsDocument():
		text := fmt.Sprintf("%v was recorded and not sent: %s.", write, write.Explain())
		answer(w, wire.OurPageFaked, http.StatusOK, htmlType, page("Blocked by Theseus", text))
	case strings.HasPrefix(accept, "image/"):
		answer(w, wire.OurPageFaked, http.StatusOK, "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>`)
	case strings.HasPrefix(accept, "text/") && !strings.Contains(accept, "json"):
		// The page will show or run what it gets, and {} would look like its own bug.
		wanted, _, _ := strings.Cut(accept, ",")
		answer(w, wire.OurPageFaked, http.StatusOK, wanted, "")
	default:
		answer(w, wire.OurPageFaked, http.StatusOK, "application/json", "{}")
	}
}

func allowOrigin(w http.ResponseWriter, request http.Header) {
	origin := cmp.Or(request.Get("Origin"), "*")
	if origin == "null" && request.Get("Cookie") == "" {
		origin = "*" // after a redirect Chromium sends null, yet checks the answer against the page's origin
	}
	w.Header().Set("Access-Control-Allow-Origin", origin)
	w.Header().Set("Access-Control-Allow-Credentials", "true")
	w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
}

func grantPreflight(w http.ResponseWriter, r *http.Request) {
	allowOrigin(w, r.Header)
	w.Header().Set("Access-Control-Allow-Methods", r.Header.Get("Access-Control-Request-Method"))
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.Header().Set("Access-Control-Allow-Private-Network", "true")
	w.Header().Set("Access-Control-Max-Age", "0") // the grant must not cover a later request that is really sent
	answer(w, wire.OurPageFaked, http.StatusNoContent, "text/plain", "")
}

// fail reports a request that could not be passed on. A document gets a page that
// says why; anything else gets a network error, as it would without the gate.
func (g *Gate) fail(w http.ResponseWriter, x *exchange, err error) {
	failure := wire.Failure{Kind: wire.FaultNetwork, Host: x.origin.Authority(), Document: x.IsDocument()}
	if fault, ok := errors.AsType[*wire.Fault](err); ok {
		failure.Kind, failure.Message = fault.Kind, fault.Message
	} else {
		// The transport's own words may quote what the server sent.
		failure.Message = failure.Host + " closed the connection or sent no valid HTTP response; check the server, and whether it wants https://"
	}
	failure = failure.Clamp()
	_ = g.link.Emit(wire.Event{Failure: &failure}) // with the link gone there is nobody to tell
	if failure.Document {
		answer(w, wire.OurPageFailure, http.StatusBadGateway, htmlType, page("Theseus could not load this page", failure.Message+"."))
		return
	}
	if x.isWrite {
		// A browser repeats a request whose connection just closes; after a broken reply it does not.
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nContent-Length: 1\r\n\r\n")
			_ = conn.Close()
			return
		}
	}
	panic(http.ErrAbortHandler)
}
