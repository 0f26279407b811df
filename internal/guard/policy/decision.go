package policy

import (
	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/intent"
)

// A Fate is what the gate does with a request.
type Fate int

// The fates. The zero value is the safe one.
const (
	// Hold fakes the answer, and records the request.
	Hold Fate = iota
	// Send records a write, and lets it through.
	Send
	// Pass lets a read through.
	Pass
	// Ask keeps the request waiting for a person, who sends or holds it.
	Ask
	// GrantPreflight answers a CORS preflight in the server's place.
	GrantPreflight
)

// A Basis is what lets a request leave.
type Basis string

// The bases.
const (
	// ByProof is HTTP's word for a plain GET, or another protocol's for a read.
	ByProof Basis = ""
	// ByName is a likely read under [ReadsNamed].
	ByName Basis = "name"
	// ByEntry is a reads entry when the fate is Pass, and an allow entry when it is Send.
	ByEntry Basis = "entry"
	// ByPerson is an operation in [Policy.Approved].
	ByPerson Basis = "person"
	// ByLiveWrites is a session or an origin whose writes are all sent.
	ByLiveWrites Basis = "live"
)

// A Decision is the verdict on one request or socket message.
type Decision struct {
	Fate Fate
	// Basis is set when the fate is Pass or Send.
	Basis   Basis
	Finding effect.Finding
	// Operation names what the request asks for.
	Operation Operation

	// Why is set where the method alone does not explain a hold. It never quotes the request.
	Why string
	// Guess is true for a GET that is held only because it looks like a command. It may be a read.
	Guess bool
	// Blocked is true when the block list decided.
	Blocked bool
	// Reply is the profile's faked answer, or nil.
	Reply *Reply

	// Hash is that of a persisted GraphQL query, whether or not its document came with it.
	Hash string
	// Challenge is set when only the hash came. It is the answer on which a client
	// sends the request again with its document, if it has one.
	Challenge *Reply
	// Remainder is the upkeep that was packed together with what is held. It may
	// leave in place of the whole body or message, so that the connection lives on.
	Remainder []byte

	// Query and Fields are the request's own, not redacted. They are left out for a proved read that passes.
	Query, Fields []Field
	// OperationType and OperationName are set for a GraphQL request.
	OperationType, OperationName string
}

// A Field is a parameter of a query or a field of a body.
type Field struct {
	Name, Value string
	// Opaque is true for a value that is no plain text: a file, a JSON object or list, or one cut short.
	Opaque bool
}

// NamesAction reports whether the field says what the server is to do, as action and do[save] do.
func (f Field) NamesAction() bool { return intent.NamesAction(f.Name) }
