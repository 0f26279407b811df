package wire

import (
	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// What the host can tell the gate, at any time, even during an action.
const (
	// SetPolicy replaces the policy. What a person has answered in this session still holds.
	SetPolicy Method[policy.Policy, None] = "set-policy"
	// SetCredentials replaces the credentials with which the gate answers HTTP authentication.
	SetCredentials Method[[]Credential, None] = "set-credentials"
	// Drain ends a session's writes: none is sent from then on, and those still waiting are reported as held.
	Drain Method[None, None] = "drain"
)

// What the gate asks of the host before a request may leave. None waits for earlier events to be handled.
const (
	// Visit comes before the first document of each origin is judged. A policy in the reply replaces the present
	// one, and an error refuses the document. Over plain HTTP a frame's document cannot be told from a tab's.
	Visit Method[weburl.Origin, *policy.Policy] = "visit"
	// RecordWrite returns once a write that is about to be sent is on the host's disk. On an error it is held.
	RecordWrite Method[Attempt, None] = "record-write"
	// Ask returns once a person has answered and the answer is on the host's disk. The gate asks one question at a
	// time. It holds the requests on an error, which is also the reply when there is nobody to ask.
	Ask Method[Question, approval.Answer] = "ask"
)

// A Question asks whether requests of one kind, each of another operation, may be sent.
// Each is then reported as any other is: as held, as a named read, or through [RecordWrite].
type Question struct {
	Kind     approval.Kind `json:"kind"`
	Requests []Attempt     `json:"requests"`
}

// An Attempt is a write with the values that it carries. Only Write may be stored.
type Attempt struct {
	Write  traffic.Write  `json:"write"`
	Values traffic.Values `json:"values"`
}

// A Credential answers the HTTP authentication of one origin, and of no other. The browser never sees it.
type Credential struct {
	Origin   weburl.Origin `json:"origin"`
	User     string        `json:"user"`
	Password string        `json:"password"`
}

// A Challenge is a site's demand for HTTP authentication that the gate could not meet.
type Challenge struct {
	Origin weburl.Origin `json:"origin"`
	// Scheme and Realm are the server's own words. The gate can answer "basic" and "digest".
	Scheme string `json:"scheme"`
	Realm  string `json:"realm,omitempty"`
	// Refused is true when the gate had a credential, and the site did not take it.
	Refused bool `json:"refused,omitempty"`
}

// A Failure is a request the gate could not or would not pass on.
type Failure struct {
	// Kind is [FaultEgress] or [FaultNetwork].
	Kind FaultKind `json:"kind"`
	Host string    `json:"host"`
	// Message names the host, the cause and the fix, and never a path or query.
	Message string `json:"message"`
	// Document is true when a tab or frame now shows our page about it.
	Document bool `json:"document,omitempty"`
	// Partial is true when a tab or frame shows only the beginning of a page, because the rest did not come.
	Partial bool `json:"partial,omitempty"`
	// Challenge is set when a document was answered with 401.
	Challenge *Challenge `json:"challenge,omitempty"`
}

// Clamp returns the failure within its caps, with printable text only.
func (f Failure) Clamp() Failure {
	if f.Kind != FaultEgress {
		f.Kind = FaultNetwork
	}
	f.Host = traffic.Line(f.Host)
	f.Message = traffic.Line(f.Message)
	if f.Challenge != nil {
		challenge := *f.Challenge
		challenge.Scheme = traffic.Line(challenge.Scheme)
		challenge.Realm = traffic.Line(challenge.Realm)
		f.Challenge = &challenge
	}
	return f
}

// OurPageHeader marks a response the gate made itself. A site cannot set it.
const OurPageHeader = "X-Theseus"

// The values of [OurPageHeader].
const (
	OurPageFaked   = "faked"   // a faked reply to a write, the "Blocked by Theseus" page included
	OurPageFailure = "failure" // the page that explains a [Failure]
)
