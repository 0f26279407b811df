package effect

import "github.com/theseus/theseus/internal/guard/graphql"

// A Result is a finding, with what a policy needs beside it.
type Result struct {
	Finding
	// Ground says what a finding of [Write] rests on.
	Ground Ground
	// Remainder is the upkeep that was packed together with something else, packed again without it.
	Remainder []byte
	// GraphQL is the operation of a request that names a GraphQL document, whatever else it carries.
	GraphQL graphql.Operation
}

// A Ground is the part of a request that shows it to be a write.
type Ground int

// The grounds.
const (
	// InAddress is a guess from the words of the address.
	InAddress Ground = iota
	// InMethod is the method, or one that overrides it.
	InMethod
	// InOperation is the operation that a field, a header or a GraphQL document names.
	InOperation
	// InStatement is a statement that the body carries.
	InStatement
)

// requestProtocols are asked in this order, and the first that knows a request
// has the last word. So each must refuse whatever it cannot account for in full.
var requestProtocols = []func(*Request) (Result, bool){
	changingMethod,
	graphQLRequest,
	safeMethod,
	engineIOPoll,
	phoenixPoll,
	signalRRequest,
	pageEvent,
}

// socketProtocols are asked in the same way.
var socketProtocols = []func(peer, Message) (Result, bool){
	graphQLMessage,
	engineIOMessage,
	actionCableMessage,
	phoenixMessage,
	signalRMessage,
	tRPCMessage,
	jsonRPCMessage,
}

// Classify says what a request would do. It takes HTTP's word for a plain GET, which package intent may still doubt.
func Classify(r *Request) Result {
	for _, classify := range requestProtocols {
		if result, known := classify(r); known {
			return result
		}
	}
	return byName(r)
}

func found(effect Effect, protocol, operation string) Result {
	return Result{Finding: Finding{Effect: effect, Protocol: protocol, Operation: operation}}
}

// write returns the result for a write, keeping the protocol and the operation.
func (r Result) write(ground Ground, why string) Result {
	r.Effect, r.Ground, r.Why = Write, ground, why
	return r
}
