package policy

import (
	"net/http"
	"slices"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/graphql"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// Judge decides what happens to a request. Each hop of a redirect is a request of its own.
func (p Policy) Judge(request Request) Decision {
	u, err := weburl.Parse(request.URL)
	if err != nil {
		return Decision{Why: "its address cannot be read"}
	}
	r := parse(request, u)
	if r.isPreflight() {
		return Decision{Fate: p.preflight(r)}
	}
	return p.decide(p.examine(r))
}

// decide goes through the rules in their order. The first that applies has the last word.
func (p Policy) decide(s subject) Decision {
	d := Decision{Finding: s.finding, Operation: s.operation, Hash: s.graphQL.Hash}
	readBasis, isRead := p.passesAsRead(s)
	writeBasis, isSent := p.sendsAsWrite(s)
	switch {
	case p.blocks(s.url):
		d.Blocked, d.Why = true, "the site profile's block list names it"
	case isRead:
		d.Fate, d.Basis = Pass, readBasis
	case isSent:
		d.Fate, d.Basis = Send, writeBasis
	default:
		if p.asksAbout(s) {
			d.Fate = Ask
		}
		d.Why, d.Guess = p.whyHeld(s), s.isGuess
		d.Remainder, d.Challenge = p.remainderOf(s), p.challengeFor(s)
	}
	if d.Fate == Pass && d.Basis == ByProof {
		return d
	}
	if d.Fate == Hold || d.Fate == Ask {
		d.Reply = p.replyTo(s)
	}
	d.Query, d.Fields = exported(s.query), exported(s.body)
	if s.isGraphQL {
		d.OperationType, d.OperationName = s.graphQL.Type, s.graphQL.Name
	}
	return d
}

func (p Policy) passesAsRead(s subject) (basis Basis, passes bool) {
	mayRead := p.Reads != ReadsNone || effect.IsPlainMethod(s.Method)
	switch {
	case s.signsOut:
		return "", false
	case mayRead && s.finding.IsProved():
		return ByProof, true
	case mayRead && slices.ContainsFunc(p.ReadEntries, s.isReadBy):
		return ByEntry, true
	case p.Reads == ReadsNamed && s.finding.Effect == effect.LikelyRead:
		return ByName, true
	}
	return ByPerson, s.finding.BringsData() && slices.Contains(p.Approved, s.operation.Key)
}

// isReadBy reports whether a reads entry covers the request. Where the request
// shows that it writes, the entry must name the very part that shows it.
func (s subject) isReadBy(entry Allowance) bool {
	if !s.isAllowedBy(entry) {
		return false
	}
	if s.finding.Effect != effect.Write {
		return true
	}
	switch s.ground {
	case effect.InAddress:
		return true
	case effect.InMethod:
		return len(entry.Methods) > 0
	case effect.InOperation:
		return entry.namesFields()
	case effect.InStatement:
	}
	return false
}

// isAllowedBy reports whether an entry covers the request. At a listed GraphQL
// endpoint it must name fields, so that a wide pattern does not undo the listing.
func (s subject) isAllowedBy(entry Allowance) bool {
	return (!s.atEndpoint || entry.namesFields()) && entry.matches(s.parsed)
}

func (p Policy) sendsAsWrite(s subject) (basis Basis, sends bool) {
	switch {
	case p.Sealed:
		return "", false
	case p.isLive(s.url):
		return ByLiveWrites, true
	case slices.ContainsFunc(p.Allow, s.isAllowedBy):
		return ByEntry, true
	}
	return ByPerson, !s.signsOut && slices.Contains(p.Approved, s.operation.Key)
}

func (p Policy) asksAbout(s subject) bool {
	switch {
	case p.Ask != AskReads && p.Ask != AskWrites, s.signsOut, slices.Contains(p.Declined, s.operation.Key):
		return false
	case s.finding.BringsData():
		return true
	case p.Sealed:
		return false
	case s.isGuess:
		return true
	}
	return p.Ask == AskWrites && !s.isBackground()
}

func (p Policy) whyHeld(s subject) string {
	if s.finding.IsProved() && p.Reads == ReadsNone {
		return "THESEUS_READS is none, so only GET, HEAD and OPTIONS pass"
	}
	return s.finding.Why
}

func (p Policy) replyTo(s subject) *Reply {
	for i, reply := range p.Replies {
		if reply.To.matches(s.parsed) {
			return &p.Replies[i]
		}
	}
	return nil
}

func (p Policy) remainderOf(s subject) []byte {
	if p.Reads == ReadsNone {
		return nil
	}
	return s.remainder
}

// challengeFor returns the answer that makes an Apollo client send the document of a persisted query.
func (p Policy) challengeFor(s subject) *Reply {
	if !s.graphQL.Stored || s.graphQL.Hash == "" || p.Reads == ReadsNone {
		return nil
	}
	return &Reply{Status: http.StatusOK, Type: "application/json", Body: graphql.NotFound(s.graphQL)}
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

func exported(f form.Form) []Field {
	fields := make([]Field, len(f.Fields))
	for i, field := range f.Fields {
		fields[i] = Field(field)
	}
	return fields
}
