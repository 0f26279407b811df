package shadow

import (
	"bytes"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

func (s *Shadow) isTRPC(r Request) bool {
	at := addressOf(r.URL)
	inFolder := slices.Contains(at.parent().segments, "trpc")
	if inFolder || r.URL.Query().Get("batch") == "1" || r.Header.Get("Trpc-Accept") != "" {
		return true
	}
	if !strings.Contains(at.last(), ".") {
		return false
	}
	for _, answer := range s.seen.recall(at.isBeside) {
		envelope := tree.AsObject(answer)
		return envelope.Len() == 1 && envelope.Object("result").Has("data")
	}
	return false
}

// A trpcRequest is one call or a batch of them.
type trpcRequest struct {
	at    address
	calls []trpcCall
	// transformed is true if values travel as {"json": …}, as the superjson transformer has it.
	isBatch, streamed, transformed bool
	// types grow with each answer of the server that is looked at.
	types fieldTypes
}

type trpcCall struct {
	operation
	name  string
	input any
}

func parseTRPC(r Request) trpcRequest {
	t := trpcRequest{
		at:       addressOf(r.URL),
		isBatch:  r.URL.Query().Get("batch") == "1",
		streamed: r.Header.Get("Trpc-Accept") == "application/jsonl",
		types:    fieldTypes{},
	}
	input := jsonOf(r)
	if r.Method == http.MethodGet {
		input, _ = tree.Parse([]byte(r.URL.Query().Get("input")))
	}
	for i, name := range strings.Split(t.at.last(), ",") {
		own := input
		if t.isBatch {
			own = tree.AsObject(input).Get(strconv.Itoa(i))
		}
		if tree.AsObject(own).Has("json") {
			own, t.transformed = tree.AsObject(own).Get("json"), true
		}
		t.calls = append(t.calls, trpcCall{newOperation(r, name, argumentsIn(own)), name, own})
	}
	return t
}

func (s *Shadow) fakeTRPC(r Request) (Answer, bool) {
	if !s.isTRPC(r) {
		return Answer{}, false
	}
	t := parseTRPC(r)
	var results []any
	for _, call := range t.calls {
		results = append(results, s.perform(call.operation, s.trpcItems(t, call.noun), nil))
	}
	return t.answer(results), true
}

// earlierResults yields the name and result of each call that the server has answered, newest first.
func (s *Shadow) earlierResults(t trpcRequest) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for read, text := range s.seen.texts(t.at.isBeside) {
			names := strings.Split(read.at.last(), ",")
			results, _ := trpcResults(text, t.types)
			for i, result := range results[:min(len(results), len(names))] {
				if !yield(names[i], result) {
					return
				}
			}
		}
	}
}

func (s *Shadow) trpcItems(t trpcRequest, noun string) []*tree.Object {
	var items []*tree.Object
	for name, result := range s.earlierResults(t) {
		if _, about := intentOf(name); about == noun {
			items = append(items, itemsIn(result, noun)...)
		}
	}
	return items
}

func (s *Shadow) planTRPC(r Request, madeUp bool) plan {
	t := parseTRPC(r)
	if madeUp {
		var results []any
		for _, call := range t.calls {
			results = append(results, s.trpcResultAlone(t, call))
		}
		return locally(t.answer(results))
	}
	isTouched := func(call trpcCall) bool { return s.changes.collections[call.collectionKey()] != nil }
	if !slices.ContainsFunc(t.calls, isTouched) {
		return plan{}
	}
	return plan{rewrite: func(text []byte) []byte {
		results, ok := trpcResults(text, t.types)
		if !ok || len(results) != len(t.calls) {
			return nil
		}
		before := tree.Encode(results)
		for i, call := range t.calls {
			results[i] = s.patchResult(call.operation, results[i])
			s.trpcItems(t, call.noun) // for the types of a new item's fields, which an empty list does not show
		}
		if bytes.Equal(before, tree.Encode(results)) {
			return nil
		}
		t.transformed = t.transformed || bytes.Contains(text, []byte(`{"json":`))
		return t.answer(results).Body
	}}
}

// trpcResultAlone answers a call in a batch that names a made-up id, and so cannot be sent. A call that does not
// name it gets what it got last.
func (s *Shadow) trpcResultAlone(t trpcRequest, call trpcCall) any {
	switch made, _ := s.madeFor(call.operation, s.trpcItems(t, call.noun)); {
	case made != nil:
		return made
	case call.fields.Has("id"):
		return nil
	case s.ids.In(string(tree.Encode(call.input))):
		return []any{}
	}
	for name, result := range s.earlierResults(t) {
		if name == call.name {
			return s.patchResult(call.operation, result)
		}
	}
	return nil
}
