// Package effect says what a request or a socket message would do, as far as it
// shows. Start at [Classify] for a request, and at [Socket] for a message. Each
// protocol has a file of its own. Nothing here decides what is sent.
package effect

import (
	"net/http"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// An Effect is what a request would do. The zero value is held.
type Effect string

// The effects.
const (
	// Unknown shows nothing either way.
	Unknown Effect = ""
	// Write changes something, by its protocol or by its name.
	Write Effect = "write"
	// LikelyRead has a name that only reads, which is no proof.
	LikelyRead Effect = "likely_read"
	// Read is proved by its protocol to change nothing.
	Read Effect = "read"
	// Upkeep only opens, keeps or ends a connection or a subscription.
	Upkeep Effect = "upkeep"
)

// A Finding is an effect with what it rests on.
type Finding struct {
	Effect Effect `json:"effect,omitempty"`
	// Protocol is one of our own words, such as "graphql" or "engine.io".
	Protocol string `json:"protocol,omitempty"`
	// Operation is the name by which a rule or a person can pick the request out,
	// such as "ListOrders". The page chose it, and it is not redacted.
	Operation string `json:"operation,omitempty"`
	// Why never quotes the request.
	Why string `json:"why,omitempty"`
}

// IsProved reports whether the protocol itself vouches that nothing changes.
func (f Finding) IsProved() bool { return f.Effect == Read || f.Effect == Upkeep }

// BringsData reports whether the request seems to read, so that a page may lack its data if it is held.
func (f Finding) BringsData() bool { return f.Effect == Read || f.Effect == LikelyRead }

// A Request is an HTTP request with its parts read once.
type Request struct {
	Method string
	URL    weburl.URL
	Header http.Header
	// Body is the whole body, or its beginning when BodyCut is true.
	Body    []byte
	BodyCut bool
	// Query and Form are the fields of the address and of the body.
	Query, Form form.Form
	// Overrides are the methods that the request asks to be taken for, in upper case.
	Overrides []string
	// Document is true for a form or link that loads a tab or frame.
	Document bool
}

// isBodySeen reports whether Body is all that the server would read.
func (r *Request) isBodySeen() bool { return !r.BodyCut && r.Header.Get("Content-Encoding") == "" }

// peer describes the server by the request's address, for a protocol that can poll in place of a socket.
func (r *Request) peer() peer { return peer{path: r.URL.Path, query: r.Query} }
