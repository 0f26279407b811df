package shadow

import (
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// splitQuery returns the body of a request for only those root fields of a query that name no made-up id. It is
// nil if there are none, or if the query cannot be split.
func (s *Shadow) splitQuery(r Request, call *graphQLCall) []byte {
	request := tree.AsObject(jsonOf(r))
	isPlain := r.Method == http.MethodPost && request != nil && r.Header.Get("Content-Encoding") == ""
	if !isPlain || call.operation.Operation != ast.Query || s.ids.In(r.URL.String()) {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(call.operation.SelectionSet), func(root ast.Selection) bool {
		return s.ids.In(string(call.request(ast.SelectionSet{root})))
	})
	onlyTypeName := !slices.ContainsFunc(rest, func(root ast.Selection) bool {
		field, isField := root.(*ast.Field)
		return !isField || field.Name != "__typename"
	})
	if onlyTypeName {
		return nil
	}
	if body := call.request(rest); !s.ids.In(string(body)) {
		return body
	}
	return nil
}

// request returns the body of a request for some of the call's roots. A server refuses a document with a fragment
// or a variable that it does not use.
func (c *graphQLCall) request(roots ast.SelectionSet) []byte {
	operation := &ast.OperationDefinition{Operation: ast.Query, Name: c.operation.Name, SelectionSet: roots}
	document := &ast.QueryDocument{Operations: ast.OperationList{operation}}
	c.addFragments(document, roots)
	used := strings.FieldsFunc(strings.ReplaceAll(format(document), "$", " $"), isPunctuation)
	variables := &tree.Object{}
	for _, definition := range c.operation.VariableDefinitions {
		if !slices.Contains(used, "$"+definition.Variable) {
			continue
		}
		operation.VariableDefinitions = append(operation.VariableDefinitions, definition)
		if c.variables.Has(definition.Variable) {
			variables.Set(definition.Variable, c.variables.Get(definition.Variable))
		}
	}
	return tree.Encode(tree.Of("query", format(document), "variables", variables))
}

func (c *graphQLCall) addFragments(document *ast.QueryDocument, selection ast.SelectionSet) {
	for _, selected := range selection {
		if spread, isSpread := selected.(*ast.FragmentSpread); isSpread {
			fragment := c.document.Fragments.ForName(spread.Name)
			if fragment == nil || slices.Contains(document.Fragments, fragment) {
				continue
			}
			document.Fragments = append(document.Fragments, fragment)
		}
		inner, _ := c.within(selected)
		c.addFragments(document, inner)
	}
}

func format(document *ast.QueryDocument) string {
	var text strings.Builder
	formatter.NewFormatter(&text).FormatQueryDocument(document)
	return text.String()
}

func isPunctuation(r rune) bool { return strings.ContainsRune(" \t\r\n{}[](),:.@", r) }
