// Package policy decides whether a request passes, is sent, is held or is asked
// about. Start at [Policy.Judge]. Host and engine share it, and it does no I/O.
package policy

import (
	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// A Policy is all the gate needs to judge requests. The zero value passes
// proved reads, holds all else and asks nobody.
type Policy struct {
	// Sealed holds every write and asks about none, whatever else says so. Reads pass as they would without it.
	Sealed bool `json:"sealed,omitempty"`
	// Block holds the requests that match, reads too, whatever else allows them.
	Block []weburl.Pattern `json:"block,omitempty"`
	// Wary also holds the GETs that the rule is unsure of, for a run that opens links nobody chose.
	Wary bool `json:"wary,omitempty"`

	// Live sends every write, and LiveOrigins the writes to those origins.
	Live        bool            `json:"live,omitempty"`
	LiveOrigins []weburl.Origin `json:"live_origins,omitempty"`
	// Allow sends the writes that match.
	Allow []Allowance `json:"allow,omitempty"`

	Reads ReadMode `json:"reads,omitempty"`
	// ReadEntries pass the requests that match, as reads.
	ReadEntries []Allowance `json:"read_entries,omitempty"`
	// GraphQL are the endpoints that the user knows to speak GraphQL. A query
	// there may carry other fields too, and a wide entry sends no mutation there.
	GraphQL []weburl.Pattern `json:"graphql,omitempty"`

	Ask AskMode `json:"ask,omitempty"`
	// Approved are the operations that a person let through for the session,
	// and Declined those that are not asked about again.
	Approved []Key `json:"approved,omitempty"`
	Declined []Key `json:"declined,omitempty"`
	// Suspected are the GETs that passed once and were answered as writes are. They are held from then on.
	Suspected []Key `json:"suspected,omitempty"`

	// Replies replace the faked answer; the first that matches is used.
	Replies []Reply      `json:"replies,omitempty"`
	Egress  egress.Rules `json:"egress,omitzero"`
	// RecordFields are the only fields whose values a record may hold.
	RecordFields []string `json:"record_fields,omitempty"`
}

// A ReadMode says which requests other than GET, HEAD and OPTIONS pass as reads.
type ReadMode string

// The values of THESEUS_READS.
const (
	// ReadsProved passes those that their protocol proves.
	ReadsProved ReadMode = ""
	// ReadsNone passes none.
	ReadsNone ReadMode = "none"
	// ReadsNamed also passes those whose name says that they read.
	ReadsNamed ReadMode = "named"
)

// An AskMode says what a person is asked about.
type AskMode string

// The values of THESEUS_ASK.
const (
	// AskNever is also the mode of a session with nobody to ask.
	AskNever AskMode = ""
	// AskReads asks about likely reads, and about GETs that are held on a guess.
	AskReads AskMode = "reads"
	// AskWrites also asks about writes and unknown requests.
	AskWrites AskMode = "writes"
)

// A Reply is the faked answer to the held requests that match.
type Reply struct {
	To     Allowance `json:"to"`
	Status int       `json:"status"`
	Type   string    `json:"type"`
	Body   string    `json:"body,omitempty"`
	// Location goes with a redirect status.
	Location string `json:"location,omitempty"`
}
