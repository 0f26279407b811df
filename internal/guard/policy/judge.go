package policy

import (
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/graphql"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// Judge decides what happens to a request. Each hop of a redirect is a request of its own.
func (p Policy) Judge(request Request) Decision {
	d := p.judge(request)
	d.Fate = d.Action
	return d
}

func (p Policy) judge(request Request) Decision {
	u, err := weburl.Parse(request.URL)
	if err != nil {
		return Decision{Why: "its address cannot be read"}
	}
	r := parse(request, u)
	if method := r.Header.Get("Access-Control-Request-Method"); r.Method == http.MethodOptions && method != "" && len(r.Body) == 0 {
		return Decision{Action: p.preflight(r, method)}
	}
	d := Decision{Blocked: p.blocks(u), Operation: r.named()}
	isWrite, why := r.isWrite()
	isGuess := false
	operation, atEndpoint := r.operation(), p.isGraphQL(u)
	switch {
	case !atEndpoint || operation.Type == "":
	case !operation.Reads():
		isWrite, why = true, "it is a GraphQL mutation"
		if operation.Type == graphql.Unknown {
			why = "it is a GraphQL request whose operation cannot be seen, such as a persisted one"
		}
	case r.Method == http.MethodPost && len(r.overrides) == 0 && slices.ContainsFunc(p.GraphQL, func(endpoint weburl.Pattern) bool { return endpoint.MatchURL(u) }):
		isWrite = false
	}
	if !isWrite && isSafe(r.Method) {
		why = r.commandSign(p.Wary)
		isWrite, isGuess = why != "", true
	}
	switch {
	case d.Blocked:
		d.Why = "the site profile's block list names it"
	case !isWrite:
		return Decision{Action: Pass, Operation: d.Operation}
	case !p.Sealed && (p.isLive(u) || p.allows(r, atEndpoint)):
		d.Action = Send
	default:
		d.Why, d.Guess = why, isGuess
	}
	if at := slices.IndexFunc(p.Replies, func(reply Reply) bool { return reply.To.matches(r) }); at >= 0 && d.Action == Hold {
		d.Reply = &p.Replies[at]
	}
	d.Query, d.Fields = exported(r.query), exported(r.body)
	if atEndpoint || operation.Type != graphql.Unknown || operation.Name != "" {
		d.OperationType, d.OperationName = operation.Type, operation.Name
	}
	return d
}

// JudgeMessage decides what happens to a message that the page sends on the WebSocket at socketURL.
func (p Policy) JudgeMessage(socketURL string) Decision {
	u, err := weburl.Parse(socketURL)
	if err != nil {
		return Decision{}
	}
	r := parse(Request{Method: "WS", URL: socketURL}, u)
	d := Decision{Blocked: p.blocks(u), Query: exported(r.query)}
	if !d.Blocked && !p.Sealed && (p.isLive(u) || p.allows(r, false)) {
		d.Action, d.Fate = Send, Send
	}
	return d
}

func exported(f form.Form) []Field {
	fields := make([]Field, len(f.Fields))
	for i, field := range f.Fields {
		fields[i] = Field(field)
	}
	return fields
}

func (p Policy) isLive(u weburl.URL) bool {
	return p.Live || slices.Contains(p.LiveOrigins, u.Origin())
}

func (p Policy) blocks(u weburl.URL) bool {
	handshake := u
	handshake.Scheme = u.Origin().Scheme
	return slices.ContainsFunc(p.Block, func(pattern weburl.Pattern) bool {
		return pattern.Resembles(u) || u.IsSocket() && pattern.Resembles(handshake)
	})
}

// isGraphQL is generous, since it decides what is held. Sending a query takes an exact match.
func (p Policy) isGraphQL(u weburl.URL) bool {
	return slices.ContainsFunc(p.GraphQL, func(pattern weburl.Pattern) bool { return pattern.Resembles(u) })
}

// allows takes only entries that name fields at a GraphQL endpoint, so that a wide pattern does not undo its listing.
func (p Policy) allows(r parsed, atEndpoint bool) bool {
	return slices.ContainsFunc(p.Allow, func(a Allowance) bool { return (!atEndpoint || a.namesFields()) && a.matches(r) })
}

// preflight asks the real server unless the request to come is sure to be held.
func (p Policy) preflight(r parsed, method string) Action {
	r.Method = strings.ToUpper(method)
	isWrite, _ := r.isWrite()
	isWrite = isWrite || r.commandSign(p.Wary) != ""
	isWrite = isWrite || strings.Contains(strings.ToLower(r.Header.Get("Access-Control-Request-Headers")), "method")
	maySend := p.isLive(r.url) || p.isGraphQL(r.url) || slices.ContainsFunc(p.Allow, func(a Allowance) bool {
		return a.URL.MatchURL(r.url) && (len(a.Methods) == 0 || slices.Contains(a.Methods, r.Method))
	})
	if p.blocks(r.url) || isWrite && !maySend {
		return GrantPreflight
	}
	return Pass
}
