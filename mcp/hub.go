package mcp

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/settings"
)

// A hub lets a request in, or not, and hands it to its user's account.
type hub struct {
	config   HTTPConfig
	settings settings.Settings
	origins  []weburl.Origin
	tokens   *tokensFile
	seats    *seats
	// stopping is done when the drain is over.
	stopping context.Context
	// sandbox is nil where each session starts its own.
	sandbox  session.SandboxSource
	accounts accounts
}

func (h *hub) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", h.health)
	routes.HandleFunc("/mcp", h.admit)
	routes.HandleFunc("/mcp/{$}", h.admit)
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "MCP is served at /mcp", http.StatusNotFound)
	})
	return routes
}

func (h *hub) health(w http.ResponseWriter, _ *http.Request) {
	if h.seats.isDraining() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (h *hub) admit(w http.ResponseWriter, r *http.Request) {
	// The server lifts this deadline itself once the body has been read.
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout))
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if !h.trusts(origin, r.Host) {
			h.refuse(w, r, http.StatusForbidden, "this origin is not allowed; the operator can add it with --allow-origin")
			return
		}
		allowCrossOrigin(w, r, origin)
		if r.Method == http.MethodOptions {
			w.WriteHeader(http.StatusNoContent)
			return
		}
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	user, err := h.tokens.userOf(token)
	if err != nil {
		h.config.Logger.Error("refusing everyone until the tokens file is mended", "error", err)
		http.Error(w, "the server cannot read its tokens; tell its operator", http.StatusServiceUnavailable)
		return
	}
	if user == "" || len(token) < minTokenLength || !strings.EqualFold(scheme, "Bearer") {
		w.Header().Set("WWW-Authenticate", `Bearer realm="theseus"`)
		h.refuse(w, r, http.StatusUnauthorized,
			"send the header 'Authorization: Bearer TOKEN' with a token from the server's operator")
		return
	}
	h.accounts.of(login{user, digestOf(token)}).ServeHTTP(w, r)
}

// trusts takes a page's own origin only on loopback: any other name may have been rebound to this server.
func (h *hub) trusts(text, host string) bool {
	origin, err := weburl.OriginOf(text)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(origin.Host)
	isLoopback := origin.Host == "localhost" || address.IsLoopback()
	return slices.Contains(h.origins, origin) || isLoopback && origin.Authority() == host
}

func allowCrossOrigin(w http.ResponseWriter, r *http.Request, origin string) {
	header := w.Header()
	header.Set("Vary", "Origin")
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
	if r.Method == http.MethodOptions {
		header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	}
}

func (h *hub) refuse(w http.ResponseWriter, r *http.Request, status int, why string) {
	h.config.Logger.Warn("request refused", "status", status, "from", r.RemoteAddr)
	http.Error(w, why, status)
}
