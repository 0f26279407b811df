package policy

import (
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/graphql"
	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/guard/words"
)

// A subject is a request or a socket message with all that was found out about it.
type subject struct {
	parsed
	operation Operation
	ground    effect.Ground
	remainder []byte
	graphQL   graphql.Operation
	// atEndpoint is true at an address that the user listed as GraphQL, and isGraphQL also where the request shows it.
	atEndpoint, isGraphQL bool
	// isGuess is true for a read that is taken for a write only because it looks like a command.
	isGuess, signsOut bool
}

func newSubject(r parsed, result effect.Result) subject {
	r.finding = result.Finding
	s := subject{parsed: r, ground: result.Ground, remainder: result.Remainder, graphQL: result.GraphQL}
	s.isGraphQL = s.graphQL.Type != "" && (s.graphQL.Type != graphql.Unknown || s.graphQL.Stored)
	return s
}

// examine finds out what a request would do.
func (p Policy) examine(r parsed) subject {
	s := newSubject(r, effect.Classify(r.forEffect()))
	p.applyEndpoints(&s)
	sign := r.intent()
	looksLikeCommand := sign.Outcome >= intent.Command || p.Wary && sign.Outcome == intent.Unsure && !r.isLoading()
	onlyHTTPVouches := s.isPlainRead() || s.finding.IsProved() && s.finding.Protocol == "http"
	if onlyHTTPVouches && looksLikeCommand {
		s.takeForCommand(sign.Why)
	}
	s.signsOut = sign.Outcome == intent.SignOut || !s.finding.IsProved() && s.namesSignOut()
	if s.signsOut {
		s.finding.Effect, s.finding.Why = effect.Write, "it signs out, which would end the real login"
	}
	s.operation = s.named(r.Body)
	if s.isPlainRead() && slices.Contains(p.Suspected, s.operation.Key) {
		s.takeForCommand("a request like it passed before, and was answered as writes are")
	}
	return s
}

func (s subject) isPlainRead() bool { return effect.IsPlainMethod(s.Method) && s.finding.IsProved() }

func (s *subject) takeForCommand(why string) {
	s.finding.Effect, s.finding.Why = effect.Write, why
	s.ground, s.isGuess = effect.InAddress, true
}

// applyEndpoints adds what the user has said of GraphQL. Holding takes a resemblance, and passing an exact match.
func (p Policy) applyEndpoints(s *subject) {
	s.atEndpoint = slices.ContainsFunc(p.GraphQL, func(pattern weburl.Pattern) bool { return pattern.Resembles(s.url) })
	if !s.atEndpoint || s.graphQL.Type == "" {
		return
	}
	s.isGraphQL = true
	isExact := slices.ContainsFunc(p.GraphQL, func(pattern weburl.Pattern) bool { return pattern.MatchURL(s.url) })
	switch {
	case s.graphQL.Reads():
		if isExact && s.Method == http.MethodPost && len(s.overrides) == 0 {
			s.finding = effect.Finding{Effect: effect.Read, Protocol: "graphql", Operation: s.graphQL.Label}
		}
	case s.finding.IsProved(), s.finding.Effect == effect.Unknown:
		s.finding.Effect = effect.Unknown
		s.finding.Why = "it is a GraphQL request whose operation cannot be seen, such as a persisted one"
	}
}

// intent returns the gravest sign of a command in the request's address and cause, however a server splits the query.
func (r parsed) intent() intent.Finding {
	destination, accepted := r.Header.Get("Sec-Fetch-Dest"), r.Header.Get("Accept")
	get := intent.Request{
		Host:     r.url.Host,
		Path:     weburl.Loosen(r.url.Path),
		Document: r.IsDocument(),
		Stream:   r.url.IsSocket() || strings.Contains(accepted, "text/event-stream"),
		Code:     destination == "script" || destination == "style" || strings.HasPrefix(accepted, "text/css"),
		Loading:  r.isLoading(),
		Own:      r.Cause.Own,
	}
	if r.Cause.Timing == OnAction {
		get.Label = r.Cause.Name
	}
	var gravest intent.Finding
	for _, query := range form.Readings(r.url.Query) {
		get.Query = query
		gravest = gravest.Or(intent.Classify(get))
	}
	return gravest
}

// isLoading reports whether no action asked for the request.
func (r parsed) isLoading() bool { return r.Cause.Timing == OnLoad || r.Cause.Timing == Unprompted }

// namesSignOut finds a sign-out that the address does not show: by its operation, or as DELETE /session.
func (s subject) namesSignOut() bool {
	_, force := words.PhraseOf(s.finding.Operation).Verb()
	deletes := s.Method == http.MethodDelete || slices.Contains(s.overrides, http.MethodDelete)
	return force == words.SignsOut || deletes && strings.HasSuffix(weburl.Loosen(s.url.Path), "/session")
}

// isBackground reports whether a page seems to send this by itself, so that a question would only be a nuisance.
func (s subject) isBackground() bool {
	media, _, _ := mime.ParseMediaType(s.Header.Get("Content-Type"))
	if slices.Contains([]string{"text/ping", "application/csp-report", "application/reports+json"}, media) {
		return true
	}
	return s.Cause.Timing != OnAction && !s.IsDocument() && LooksBackground(s.url.Path, s.finding.Operation)
}
