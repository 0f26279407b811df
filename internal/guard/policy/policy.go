// Package policy decides whether a request passes, is sent or is held. Start at
// [Policy.Judge]. Host and engine share it, and it does no I/O.
package policy

import (
	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// A Policy is all the gate needs to judge requests. The zero value holds every write.
type Policy struct {
	// Live sends every write, and LiveOrigins the writes to those origins.
	Live        bool            `json:"live,omitempty"`
	LiveOrigins []weburl.Origin `json:"live_origins,omitempty"`
	// Wary also holds the GETs that the rule is unsure of, for a run that opens links nobody chose.
	Wary bool `json:"wary,omitempty"`
	// Allow sends the writes that match.
	Allow []Allowance `json:"allow,omitempty"`
	// Block holds the requests that match, reads too, whatever else allows them.
	Block []weburl.Pattern `json:"block,omitempty"`
	// GraphQL are the endpoints whose queries are sent and whose mutations are held.
	GraphQL []weburl.Pattern `json:"graphql,omitempty"`
	// Replies replace the faked answer; the first that matches is used.
	Replies []Reply      `json:"replies,omitempty"`
	Egress  egress.Rules `json:"egress,omitzero"`
	// RecordFields are the only fields whose values a record may hold.
	RecordFields []string `json:"record_fields,omitempty"`
}

// A Reply is the faked answer to the held requests that match.
type Reply struct {
	To     Allowance `json:"to"`
	Status int       `json:"status"`
	Type   string    `json:"type"`
	Body   string    `json:"body,omitempty"`
	// Location goes with a redirect status.
	Location string `json:"location,omitempty"`
}
