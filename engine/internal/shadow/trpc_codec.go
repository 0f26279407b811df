package shadow

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// tRPC sends results as one JSON value or as a stream of lines, and either may be wrapped by superjson.

// fieldTypes says, by a field's name, which strings superjson turns into a "Date" or a "bigint".
type fieldTypes map[string]string

// unwrap returns the value within {"json": …, "meta": …} and learns its types. It reports false for a value with
// types that could not be given back after a change, such as a Map.
func (types fieldTypes) unwrap(wrapped any) (any, bool) {
	envelope := tree.AsObject(wrapped)
	if !envelope.Has("json") {
		return wrapped, true
	}
	if _, typesWhole := envelope.Object("meta").Get("values").([]any); typesWhole {
		return nil, false
	}
	for path, annotation := range envelope.Object("meta").Object("values").All() {
		switch kind := strings.Trim(string(tree.Encode(annotation)), `["]`); kind {
		case "Date", "bigint":
			types[path[strings.LastIndex(path, ".")+1:]] = kind
		case "undefined": // it travels as null, and may stay that
		default:
			return nil, false
		}
	}
	return envelope.Get("json"), true
}

func (types fieldTypes) wrap(value any) *tree.Object {
	annotations := &tree.Object{}
	types.annotate(annotations, "", value)
	if annotations.Len() == 0 {
		return tree.Of("json", value)
	}
	return tree.Of("json", value, "meta", tree.Of("values", annotations))
}

func (types fieldTypes) annotate(annotations *tree.Object, prefix string, value any) {
	list, _ := value.([]any)
	for i, item := range list {
		types.annotate(annotations, prefix+strconv.Itoa(i)+".", item)
	}
	for name, member := range tree.AsObject(value).All() {
		path := prefix + strings.ReplaceAll(name, ".", `\.`)
		if text, _ := member.(string); text != "" && types[name] != "" {
			annotations.Set(path, []any{types[name]})
		}
		types.annotate(annotations, path+".", member)
	}
}

// trpcResults returns the result of each call in a server's answer. It reports false if one failed or is not
// understood.
func trpcResults(text []byte, types fieldTypes) ([]any, bool) {
	whole, isOneValue := tree.Parse(text)
	envelopes, _ := batchOf(whole)
	if !isOneValue {
		envelopes = joinStream(text, types)
	}
	var results []any
	for _, envelope := range envelopes {
		result, ok := envelope.Object("result").Get("data"), envelope.Has("result")
		if ok && isOneValue {
			result, ok = types.unwrap(result)
		}
		if !ok {
			return nil, false
		}
		results = append(results, result)
	}
	return results, len(results) > 0
}

// joinStream returns a stream's envelopes, or nil. Its first line has a part for each call, and every later one is
// [id, status, part]. A part is [[value], [key, kind, id]…], where each triple names a member that comes later.
func joinStream(text []byte, types fieldTypes) []*tree.Object {
	var head *tree.Object
	parts := map[string]any{}
	for line := range bytes.Lines(text) {
		wrapped, _ := tree.Parse(line)
		value, ok := types.unwrap(wrapped)
		chunk, _ := value.([]any)
		switch {
		case !ok:
			return nil
		case head == nil:
			head = tree.AsObject(value)
		case len(chunk) == 3 && tree.Text(chunk[1]) == "0":
			parts[tree.Text(chunk[0])] = chunk[2]
		}
	}
	var envelopes []*tree.Object
	for _, part := range head.All() {
		envelope, ok := joinPart(part, parts)
		if !ok {
			return nil
		}
		envelopes = append(envelopes, tree.AsObject(envelope))
	}
	return envelopes
}

// joinPart uses each later part once, which ends any cycle.
func joinPart(part any, later map[string]any) (value any, ok bool) {
	pieces, _ := part.([]any)
	if len(pieces) == 0 {
		return nil, false
	}
	if own, _ := pieces[0].([]any); len(own) == 1 {
		value = own[0]
	}
	for _, piece := range pieces[1:] {
		triple, _ := piece.([]any)
		if len(triple) != 3 || tree.Text(triple[1]) != "0" { // any other kind is a stream of values
			return nil, false
		}
		next := later[tree.Text(triple[2])]
		delete(later, tree.Text(triple[2]))
		member, ok := joinPart(next, later)
		switch holder := tree.AsObject(value); {
		case ok && triple[0] == nil:
			value = member
		case ok && holder != nil:
			holder.Set(tree.Text(triple[0]), member)
		default:
			return nil, false
		}
	}
	return value, true
}

// answer gives each call its result.
func (t trpcRequest) answer(results []any) Answer {
	transform := func(value any) any {
		if t.transformed {
			return t.types.wrap(value)
		}
		return value
	}
	if t.streamed {
		// The stream's first line may hold every result, with nothing left to follow.
		head := &tree.Object{}
		for i, result := range results {
			head.Set(strconv.Itoa(i), []any{[]any{tree.Of("result", tree.Of("data", result))}})
		}
		return AnswerWith(http.StatusOK, "application/json", string(tree.Encode(transform(head)))+"\n")
	}
	var answers []any
	for _, result := range results {
		answers = append(answers, tree.Of("result", tree.Of("data", transform(result))))
	}
	return answerJSON(http.StatusOK, unbatch(answers, t.isBatch))
}
