// Package traffic describes what the gate saw of a request. A [Write] has no values and is safe to keep: the
// gate makes it, the link carries it and the record stores it. [Values] are the rest, and are never stored.
package traffic

import (
	"strings"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
)

// A Kind says what carried a [Write].
type Kind string

// The kinds of [Write].
const (
	Request  Kind = "request"  // a script's request, a beacon or a resource
	Document Kind = "document" // a form or link; when held, its tab or frame shows our page
	Socket   Kind = "socket"   // one WebSocket message
	Report   Kind = "report"   // a report or link ping that the browser made itself
)

// A Write is a request or socket message that could change data, with its values left out.
// Its JSON is part of captured_writes.jsonl, so a key never changes its meaning.
type Write struct {
	Kind Kind `json:"kind"`
	// Method is "WS" for a socket message.
	Method string `json:"method"`
	Scheme string `json:"scheme"`
	// Host has its port, unless that is the scheme's default.
	Host string `json:"host"`
	// Path has ":param" for each segment that is not shaped like a route word.
	Path string `json:"path"`

	// Query and Fields are the names that look like field names; the others are only counted.
	Query         []string `json:"query_params,omitempty"`
	QueryUnnamed  int      `json:"query_unnamed,omitempty"`
	QueryMore     int      `json:"query_params_more,omitempty"`
	BodyType      string   `json:"body_type,omitempty"`
	BodySize      int64    `json:"body_size"`
	Fields        []string `json:"body_fields,omitempty"`
	UnnamedFields int      `json:"unnamed_fields,omitempty"`
	FieldsMore    int      `json:"body_fields_more,omitempty"`
	// Values holds only the fields named in THESEUS_RECORD_FIELDS.
	Values map[string]string `json:"values,omitempty"`

	// Action is the route word that the field ActionField gave as the action to take.
	Action      string `json:"action,omitempty"`
	ActionField string `json:"action_field,omitempty"`
	// OperationType and OperationName describe a GraphQL request. The type is
	// "query", "mutation", "subscription" or "unknown".
	OperationType string `json:"graphql_type,omitempty"`
	OperationName string `json:"graphql_name,omitempty"`

	// Effect, Protocol and Operation are the guard's finding. Operation is left out unless it is shaped like a name.
	Effect    effect.Effect `json:"effect,omitzero"`
	Protocol  string        `json:"protocol,omitempty"`
	Operation string        `json:"operation,omitempty"`

	Cause policy.Cause `json:"cause,omitzero"`

	// Sent is true when it went to the server, and Approved when that was a person's choice and not a rule's.
	Sent     bool `json:"sent,omitempty"`
	Approved bool `json:"approved,omitempty"`
	// Why is set where the method alone does not explain the hold, as for a GET.
	Why string `json:"why,omitempty"`
	// Guess is true for a GET that is held only because it looks like a command.
	Guess bool `json:"guess,omitempty"`
	// Blocked is true when a profile's block list held it.
	Blocked bool `json:"block_listed,omitempty"`
	// Replied is true when a profile's replies chose the faked answer, and Shadowed when the shadow did.
	Replied  bool `json:"custom_reply,omitempty"`
	Shadowed bool `json:"shadow_reply,omitempty"`

	// Entry is the narrowest profile entry that would send a held write. It is nil where no narrow one exists.
	Entry *policy.Allowance `json:"entry,omitempty"`
	// NearMiss says which condition failed, of an entry that nearly matched. It quotes no value of the request.
	NearMiss string `json:"near_miss,omitempty"`
}

// String names the write in one line, such as "POST shop.test/ajax (action=save)".
func (w Write) String() string {
	text := w.Method + " " + w.Host + w.Path
	switch {
	case w.OperationType != "":
		text += " (" + strings.TrimSpace("GraphQL "+w.OperationType+" "+w.OperationName) + ")"
	case strings.HasSuffix(w.ActionField, "]"):
		text += " (" + w.ActionField + ")"
	case w.Action != "":
		text += " (" + w.ActionField + "=" + w.Action + ")"
	case w.Operation != "" && !strings.Contains(w.Path, w.Operation):
		text += " (" + w.Operation + ")"
	}
	return text
}

// IsLikelyRead reports whether only a proof is missing: the request's name says that it reads.
func (w Write) IsLikelyRead() bool { return w.Effect == effect.LikelyRead }

// LooksBackground reports whether the write looks like traffic that a page sends by itself.
func (w Write) LooksBackground() bool {
	if w.Kind == Report {
		return true
	}
	return w.Kind != Document && policy.LooksBackground(w.Path, w.Action+w.OperationName)
}
