package policy

import (
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/weburl"
)

const requestedMethod = "Access-Control-Request-Method"

func (r parsed) isPreflight() bool {
	return r.Method == http.MethodOptions && r.Header.Get(requestedMethod) != "" && len(r.Body) == 0
}

// preflight asks the real server if the request to come is a plain read, or may
// be sent without a proof. Otherwise it grants it: what follows is held or harmless.
func (p Policy) preflight(r parsed) Fate {
	r.Method = strings.ToUpper(r.Header.Get(requestedMethod))
	mayOverride := strings.Contains(strings.ToLower(r.Header.Get("Access-Control-Request-Headers")), "method")
	isRead := !mayOverride && p.examine(r).finding.Effect == effect.Read
	if !p.blocks(r.url) && (isRead || p.maySend(r)) {
		return Pass
	}
	return GrantPreflight
}

// maySend reports whether some body or header could get a request of this method and address sent.
func (p Policy) maySend(r parsed) bool {
	covers := func(entry Allowance) bool {
		return entry.URL.MatchURL(r.url) && (len(entry.Methods) == 0 || slices.Contains(entry.Methods, r.Method))
	}
	isEndpoint := slices.ContainsFunc(p.GraphQL, func(pattern weburl.Pattern) bool { return pattern.Resembles(r.url) })
	mayBeNamed := p.Reads == ReadsNamed && r.Method == http.MethodPost
	asRead := isEndpoint || mayBeNamed || slices.ContainsFunc(p.ReadEntries, covers)
	asWrite := p.isLive(r.url) || p.Ask == AskWrites || slices.ContainsFunc(p.Allow, covers)
	return asRead || asWrite && !p.Sealed
}
