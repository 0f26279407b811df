package shadow

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

func isTRPC(r Request) bool {
	inFolder := slices.Contains(addressOf(r.URL).parent().segments, "trpc")
	return inFolder || r.URL.Query().Get("batch") == "1" || r.Header.Get("Trpc-Accept") != ""
}

// A trpcRequest is one call or a batch of them.
type trpcRequest struct {
	calls []operation
	// inputs are the calls' inputs as they were sent.
	inputs  []any
	isBatch bool
	// transformed is true if values travel as {"json": …}, as the superjson transformer has it.
	transformed bool
	streamed    bool
}

func parseTRPC(r Request) trpcRequest {
	t := trpcRequest{
		isBatch:  r.URL.Query().Get("batch") == "1",
		streamed: r.Header.Get("Trpc-Accept") == "application/jsonl",
	}
	input := jsonOf(r)
	if r.Method == http.MethodGet {
		input, _ = tree.Parse([]byte(r.URL.Query().Get("input")))
	}
	for i, name := range strings.Split(addressOf(r.URL).last(), ",") {
		own := input
		if t.isBatch {
			own = tree.AsObject(input).Get(strconv.Itoa(i))
		}
		if tree.AsObject(own).Has("json") {
			own, t.transformed = tree.AsObject(own).Get("json"), true
		}
		t.calls = append(t.calls, newOperation(r, name, argumentsIn(own)))
		t.inputs = append(t.inputs, own)
	}
	return t
}

func (t trpcRequest) transform(value any) any {
	if t.transformed {
		return tree.Of("json", value)
	}
	return value
}

// answer gives each call its result.
func (t trpcRequest) answer(results []any) Answer {
	if t.streamed {
		// The stream's first line may hold every result, with nothing left to follow.
		head := &tree.Object{}
		for i, result := range results {
			head.Set(strconv.Itoa(i), []any{[]any{tree.Of("result", tree.Of("data", result))}})
		}
		return AnswerWith(http.StatusOK, "application/json", string(tree.Encode(t.transform(head)))+"\n")
	}
	var answers []any
	for _, result := range results {
		answers = append(answers, tree.Of("result", tree.Of("data", t.transform(result))))
	}
	return answerJSON(http.StatusOK, unbatch(answers, t.isBatch))
}

func (s *Shadow) fakeTRPC(r Request) (Answer, bool) {
	if !isTRPC(r) {
		return Answer{}, false
	}
	t := parseTRPC(r)
	var results []any
	for _, call := range t.calls {
		results = append(results, s.perform(call, s.trpcItems(addressOf(r.URL), call.noun), nil))
	}
	return t.answer(results), true
}

// trpcResults returns the objects that hold each call's result under "data" or "json".
func trpcResults(answer any) (holders []*tree.Object, key string) {
	answers, _ := batchOf(answer)
	key = "data"
	for _, one := range answers {
		holder := one.Object("result")
		if holder.Object("data").Has("json") {
			holder, key = holder.Object("data"), "json"
		}
		holders = append(holders, holder)
	}
	return holders, key
}

// trpcItems returns the items of one kind that calls beside at have read.
func (s *Shadow) trpcItems(at address, noun string) []*tree.Object {
	var items []*tree.Object
	for read, answer := range s.seen.recall(func(other address) bool { return other.parent().is(at.parent()) }) {
		names := strings.Split(read.at.last(), ",")
		holders, key := trpcResults(answer)
		for i, holder := range holders[:min(len(holders), len(names))] {
			if _, about := intentOf(names[i]); about == noun {
				items = append(items, itemsIn(holder.Get(key), noun)...)
			}
		}
	}
	return items
}

func (s *Shadow) planTRPC(r Request, madeUp bool) plan {
	t := parseTRPC(r)
	if madeUp {
		return locally(t.answer(s.trpcResultsAlone(t, addressOf(r.URL))))
	}
	isTouched := func(call operation) bool { return s.changes.collections[call.collectionKey()] != nil }
	if t.streamed || !slices.ContainsFunc(t.calls, isTouched) {
		return plan{}
	}
	return plan{patch: func(answer any) (any, int) {
		holders, key := trpcResults(answer)
		for i, holder := range holders[:min(len(holders), len(t.calls))] {
			// The transformer's meta finds dates by their place in a list, which a patch would shift.
			if isTouched(t.calls[i]) && holder.Has(key) && !holder.Has("meta") {
				holder.Set(key, s.patchResult(t.calls[i], holder.Get(key)))
			}
		}
		return answer, 0
	}}
}

// trpcResultsAlone answers a batch that names a made-up id, and so cannot be sent. Its other calls get what they
// got last.
func (s *Shadow) trpcResultsAlone(t trpcRequest, at address) []any {
	names := strings.Split(at.last(), ",")
	results := make([]any, len(t.calls))
	for i, call := range t.calls {
		switch made, _ := s.madeFor(call, s.trpcItems(at, call.noun)); {
		case made != nil:
			results[i] = made
		case call.fields.Has("id"):
		case s.ids.In(string(tree.Encode(t.inputs[i]))):
			results[i] = []any{}
		default:
			results[i] = s.lastTRPCResult(at, names[i], call)
		}
	}
	return results
}

func (s *Shadow) lastTRPCResult(at address, name string, call operation) any {
	for read, answer := range s.seen.recall(func(other address) bool { return other.parent().is(at.parent()) }) {
		holders, key := trpcResults(answer)
		i := slices.Index(strings.Split(read.at.last(), ","), name)
		switch {
		case i < 0 || i >= len(holders):
		case s.changes.collections[call.collectionKey()] != nil:
			return s.patchResult(call, holders[i].Get(key))
		default:
			return holders[i].Get(key)
		}
	}
	return nil
}
