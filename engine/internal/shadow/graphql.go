package shadow

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

const (
	maxGraphQLTokens = 50_000
	// These bound what fragments may multiply to, and end a cycle of them.
	maxSelected = 20_000
	maxNesting  = 64
)

// A graphQLCall is the operation that one GraphQL request chose.
type graphQLCall struct {
	document  *ast.QueryDocument
	operation *ast.OperationDefinition
	variables *tree.Object
	text      string
}

// parseGraphQL returns no calls unless the request is GraphQL throughout.
func parseGraphQL(r Request) (calls []*graphQLCall, isBatch bool) {
	requests, isBatch := batchOf(jsonOf(r))
	switch {
	case r.Method == http.MethodGet:
		requests = []*tree.Object{objectOf(r.URL.Query())}
	case content.Type(r.Header) == "application/graphql":
		requests = []*tree.Object{tree.Of("query", string(r.Body))}
	case len(requests) == 0:
		uploads, _ := tree.Parse([]byte(formOf(r).Text("operations")))
		requests, isBatch = batchOf(uploads)
	}
	for _, request := range requests {
		call := parseGraphQLCall(request)
		if call == nil {
			return nil, false
		}
		calls = append(calls, call)
	}
	return calls, isBatch
}

func parseGraphQLCall(request *tree.Object) *graphQLCall {
	for name := range request.All() {
		if !slices.Contains([]string{"query", "variables", "operationName", "extensions", "id"}, name) {
			return nil // {"title": …, "query": …} saves a query
		}
	}
	text := request.Text("query")
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxGraphQLTokens)
	if err != nil {
		return nil
	}
	chosen := document.Operations.ForName(request.Text("operationName"))
	if chosen == nil {
		return nil
	}
	variables := request.Object("variables")
	if parsed, ok := tree.Parse([]byte(request.Text("variables"))); ok {
		variables = tree.AsObject(parsed)
	}
	call := &graphQLCall{document: document, operation: chosen, variables: variables, text: text}
	if call.roomAfter(chosen.SelectionSet, maxSelected, 0) < 0 {
		return nil
	}
	return call
}

// roomAfter returns what is left of room once a selection's fragments are spread. Below zero it is too large.
func (c *graphQLCall) roomAfter(selection ast.SelectionSet, room, depth int) int {
	for _, selected := range selection {
		if room <= 0 || depth > maxNesting {
			return -1
		}
		inner, _ := c.within(selected)
		room = c.roomAfter(inner, room-1, depth+1)
	}
	return room
}

// within returns what a field or fragment selects, and the type that a fragment is on.
func (c *graphQLCall) within(selected ast.Selection) (inner ast.SelectionSet, condition string) {
	switch selected := selected.(type) {
	case *ast.Field:
		return selected.SelectionSet, ""
	case *ast.InlineFragment:
		return selected.SelectionSet, selected.TypeCondition
	case *ast.FragmentSpread:
		if fragment := c.document.Fragments.ForName(selected.Name); fragment != nil {
			return fragment.SelectionSet, fragment.TypeCondition
		}
	}
	return nil, ""
}

func isGraphQL(r Request) bool {
	calls, _ := parseGraphQL(r)
	return len(calls) > 0
}

// fields returns what a selection asks for, with its fragments spread, save those for errors.
func (c *graphQLCall) fields(selection ast.SelectionSet) (fields []*ast.Field, typeName string) {
	for _, selected := range selection {
		if field, isField := selected.(*ast.Field); isField {
			fields = append(fields, field)
			continue
		}
		inner, condition := c.within(selected)
		if !strings.Contains(condition, "Error") {
			more, _ := c.fields(inner)
			fields, typeName = append(fields, more...), cmp.Or(typeName, condition)
		}
	}
	return fields, typeName
}

func (c *graphQLCall) arguments(field *ast.Field) *tree.Object {
	arguments := &tree.Object{}
	for _, argument := range field.Arguments {
		if argument.Value.Kind != ast.Variable || c.variables.Has(argument.Value.Raw) {
			arguments.Set(argument.Name, c.value(argument.Value))
		}
	}
	return arguments
}

func (c *graphQLCall) value(literal *ast.Value) any {
	switch literal.Kind {
	case ast.Variable:
		return c.variables.Get(literal.Raw)
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return literal.Raw
	case ast.ListValue:
		list := []any{}
		for _, child := range literal.Children {
			list = append(list, c.value(child.Value))
		}
		return list
	case ast.ObjectValue:
		o := &tree.Object{}
		for _, child := range literal.Children {
			o.Set(child.Name, c.value(child.Value))
		}
		return o
	case ast.IntValue, ast.FloatValue, ast.BooleanValue, ast.NullValue:
	}
	value, _ := tree.Parse([]byte(literal.Raw))
	return value
}

// fakeGraphQL gives each mutation the fields that it selected.
func (s *Shadow) fakeGraphQL(r Request) (Answer, bool) {
	calls, isBatch := parseGraphQL(r)
	if len(calls) == 0 {
		return Answer{}, false
	}
	seen := s.graphSeenAt(addressOf(r.URL))
	var answers []any
	for _, call := range calls {
		if call.operation.Operation != ast.Mutation {
			// Made-up data would pass for the server's.
			answers = append(answers, tree.Of("data", nil, "errors", []any{tree.Of("message", "Held by Theseus")}))
			continue
		}
		data := &tree.Object{}
		roots, _ := call.fields(call.operation.SelectionSet)
		for _, root := range roots {
			o := newOperation(r, root.Name, call.arguments(root))
			if o.does == unknownVerb {
				o = newOperation(r, seen.kindIn(o.noun), call.arguments(root))
			}
			item := s.perform(o, seen.ofKind(o.noun), "")
			data.Set(root.Alias, selector{call: call, seen: seen, noun: o.noun}.result(root, item))
		}
		answers = append(answers, tree.Of("data", data))
	}
	return answerJSON(http.StatusOK, unbatch(answers, isBatch)), true
}

// A graph is the objects with an id that queries have read, by the folded noun of their kind.
type graph map[string][]*tree.Object

func (s *Shadow) graphSeenAt(at address) graph {
	seen := graph{}
	for _, answer := range s.seen.recall(at.is) {
		seen.add("", answer)
	}
	return seen
}

func (g graph) add(kind string, value any) {
	if list, isList := value.([]any); isList {
		for _, item := range list {
			g.add(kind, item)
		}
	}
	object := tree.AsObject(value)
	if object.Has("id") {
		own := cmp.Or(ledger.Singular(object.Text("__typename")), kind)
		g[own] = append(g[own], object)
	}
	for key, member := range object.All() {
		inner := kind
		if !isContainer(key) {
			_, inner = intentOf(key)
		}
		g.add(inner, member)
	}
}

func (g graph) ofKind(noun string) []*tree.Object {
	return slices.Clone(g[noun])
}

// kindIn returns the longest kind that a name begins or ends with, as archiveuser does, or else the name.
func (g graph) kindIn(name string) string {
	found := ""
	for _, kind := range slices.Sorted(maps.Keys(g)) {
		if len(kind) > len(found) && (strings.HasPrefix(name, kind) || strings.HasSuffix(name, kind)) {
			found = kind
		}
	}
	return cmp.Or(found, name)
}

// byID returns a seen object, or nil.
func (g graph) byID(noun, id string) *tree.Object {
	at := slices.IndexFunc(g[noun], func(o *tree.Object) bool { return id != "" && o.Text("id") == id })
	if at < 0 {
		return nil
	}
	return g[noun][at]
}

// isContainer reports whether a field only holds the items that its parent is about.
func isContainer(name string) bool {
	return slices.Contains([]string{"edges", "node", "nodes", "items", "data", "results", "returning"}, name)
}
