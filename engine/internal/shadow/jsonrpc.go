package shadow

import (
	"iter"
	"net/http"
	"slices"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// An rpcCall is one JSON-RPC call. A notification has no id, and gets no answer.
type rpcCall struct {
	operation
	request *tree.Object
}

// parseJSONRPC returns no calls unless the body is JSON-RPC.
func parseJSONRPC(r Request) (calls []rpcCall, isBatch bool) {
	requests, isBatch := batchOf(jsonOf(r))
	for _, request := range requests {
		if !request.Has("method") || !request.Has("jsonrpc") && !request.Has("params") {
			return nil, false
		}
		arguments := request.Object("params")
		if list, _ := request.Get("params").([]any); len(list) == 1 {
			arguments = argumentsIn(list[0])
		}
		calls = append(calls, rpcCall{newOperation(r, request.Text("method"), arguments), request})
	}
	return calls, isBatch
}

func isJSONRPC(r Request) bool {
	calls, _ := parseJSONRPC(r)
	return len(calls) > 0
}

// answerCalls gives each call its result under its own id.
func answerCalls(calls []rpcCall, isBatch bool, resultOf func(rpcCall) any) Answer {
	var answers []any
	for _, call := range calls {
		id, result := call.request.Get("id"), resultOf(call)
		switch {
		case !call.request.Has("id"):
		case call.request.Has("jsonrpc"):
			answers = append(answers, tree.Of("jsonrpc", call.request.Get("jsonrpc"), "id", id, "result", result))
		default:
			answers = append(answers, tree.Of("result", result, "error", nil, "id", id))
		}
	}
	if len(answers) == 0 {
		return answerEmpty()
	}
	return answerJSON(http.StatusOK, unbatch(answers, isBatch))
}

func (s *Shadow) fakeJSONRPC(r Request) (Answer, bool) {
	calls, isBatch := parseJSONRPC(r)
	if len(calls) == 0 {
		return Answer{}, false
	}
	return answerCalls(calls, isBatch, func(call rpcCall) any {
		if call.does == unknownVerb {
			if again := s.repeatedResult(r, call); again != nil {
				return again // a read in a batch with a write
			}
		}
		return s.perform(call.operation, s.rpcItems(r, call.noun), nil)
	}), true
}

func (s *Shadow) planJSONRPC(r Request, madeUp bool) plan {
	calls, isBatch := parseJSONRPC(r)
	if madeUp {
		return locally(answerCalls(calls, isBatch, func(call rpcCall) any {
			if made, _ := s.madeFor(call.operation, s.rpcItems(r, call.noun)); made != nil {
				return made
			}
			return s.repeatedResult(r, call)
		}))
	}
	isTouched := func(call rpcCall) bool { return s.changes.collections[call.collectionKey()] != nil }
	if !slices.ContainsFunc(calls, isTouched) {
		return plan{}
	}
	return plan{patch: func(answer any) (any, int) {
		for call, holder := range pairUp(calls, answer) {
			if isTouched(call) {
				holder.Set("result", s.patchResult(call.operation, holder.Get("result")))
			}
		}
		return answer, 0
	}}
}

// pairUp yields each call with the object that holds its result. A batch may be answered in any order.
func pairUp(calls []rpcCall, answer any) iter.Seq2[rpcCall, *tree.Object] {
	holders, _ := batchOf(answer)
	byID := map[string]*tree.Object{}
	for _, holder := range holders {
		byID[holder.Text("id")] = holder
	}
	return func(yield func(rpcCall, *tree.Object) bool) {
		for _, call := range calls {
			holder := byID[call.request.Text("id")]
			if holder.Get("result") != nil && !yield(call, holder) {
				return
			}
		}
	}
}

// earlierCalls yields the calls that the server has answered at a request's address, newest first, with their results.
func (s *Shadow) earlierCalls(r Request) iter.Seq2[rpcCall, any] {
	return func(yield func(rpcCall, any) bool) {
		for read, answer := range s.seen.recall(addressOf(r.URL).is) {
			calls, _ := parseJSONRPC(Request{URL: r.URL, Body: []byte(read.sent)})
			for call, holder := range pairUp(calls, answer) {
				if !yield(call, holder.Get("result")) {
					return
				}
			}
		}
	}
}

func (s *Shadow) rpcItems(r Request, noun string) []*tree.Object {
	var items []*tree.Object
	for call, result := range s.earlierCalls(r) {
		if call.noun == noun {
			items = append(items, itemsIn(result, noun)...)
		}
	}
	return items
}

// repeatedResult returns what the very same call got last, with held writes applied, or nil.
func (s *Shadow) repeatedResult(r Request, call rpcCall) any {
	for earlier, result := range s.earlierCalls(r) {
		if earlier.signature() == call.signature() {
			return s.patchResult(call.operation, result)
		}
	}
	return nil
}

func (c rpcCall) signature() string {
	return c.request.Text("method") + string(tree.Encode(c.request.Get("params")))
}
