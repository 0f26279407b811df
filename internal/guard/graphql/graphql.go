// Package graphql tells which operation a GraphQL request would run.
package graphql

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/theseus/theseus/internal/guard/form"
)

const (
	// maxTokens bounds the parser's time and depth.
	maxTokens = 50_000
	maxBatch  = 100
)

// The types of [Operation], beside "query" and "subscription".
const (
	Mutation = "mutation"
	Unknown  = "unknown"
)

// An Operation is what a request would run.
type Operation struct {
	Type, Name string
}

// Reads reports whether the operation is known to change nothing.
func (o Operation) Reads() bool { return o.Type == "query" || o.Type == "subscription" }

// OfBatch returns the first operation in a JSON list that does not read, or else the first.
func OfBatch(body []byte) Operation {
	var entries []json.RawMessage
	if json.Unmarshal(body, &entries) != nil || len(entries) == 0 || len(entries) > maxBatch {
		return Operation{Type: Unknown}
	}
	operations := make([]Operation, len(entries))
	for i, entry := range entries {
		if operations[i] = Of(form.JSON(entry)); !operations[i].Reads() {
			return operations[i]
		}
	}
	return operations[0]
}

// Of returns the operation that a request's fields select. It is [Unknown] when
// a server could take its document from anywhere but the one "query" field.
func Of(request form.Form) Operation {
	values := map[string]string{}
	plain := !request.Unclear
	for _, field := range request.Fields {
		_, repeated := values[field.Name]
		values[field.Name] = field.Value
		switch field.Name {
		case "query", "operationName":
			plain = plain && !repeated && !field.Opaque
		case "variables", "extensions":
			plain = plain && !repeated
		default:
			plain = plain && !NamesDocument(field.Name)
		}
	}
	name := values["operationName"]
	if name == "null" {
		name = "" // JSON's null; were it a name, any mutation in the document would still count
	}
	operation := Select(values["query"], name)
	if operation.Type != Mutation && (!plain || !hashAgrees(values["extensions"], values["query"])) {
		operation.Type = Unknown
	}
	return operation
}

var documentField = regexp.MustCompile(`^(query|mutation|operations?|operationname|extensions|document|hash|sha256hash|persisted.*|(query|doc|document|operation)?(id|hash))$`)

// NamesDocument reports whether servers use a field of this name to supply or pick the document.
func NamesDocument(name string) bool {
	return documentField.MatchString(strings.NewReplacer("_", "", "-", "").Replace(form.Root(form.Fold(name))))
}

// hashAgrees makes sure that a persisted hash sent beside a document is that document's own.
func hashAgrees(extensions, document string) bool {
	if extensions == "" || extensions == "null" {
		return true
	}
	parsed := form.JSON([]byte(extensions))
	for _, field := range parsed.Fields {
		if !NamesDocument(field.Name) {
			continue
		}
		own := form.Field{Name: "sha256Hash", Value: fmt.Sprintf("%x", sha256.Sum256([]byte(document)))}
		hashes := slices.DeleteFunc(form.JSON([]byte(field.Value)).Fields, func(f form.Field) bool { return f.Name == "version" })
		if len(hashes) != 1 || hashes[0] != own {
			return false
		}
	}
	return !parsed.Unclear
}

// Select returns the operation in document that name picks.
func Select(document, name string) Operation {
	var picked []Operation
	for _, operation := range parse(document) {
		if name == "" || operation.Name == name {
			picked = append(picked, operation)
		}
	}
	if at := slices.IndexFunc(picked, func(o Operation) bool { return o.Type == Mutation }); at >= 0 {
		return picked[at]
	}
	if len(picked) != 1 {
		return Operation{Type: Unknown, Name: name}
	}
	return picked[0]
}

var mutationStart = regexp.MustCompile(`(?s)(^|[}\r\n])[\s,\x{feff}]*mutation\b[^{]*\{`)

// MutationIn finds a mutation in text that may be no GraphQL at all, or a dialect the parser does not take.
func MutationIn(text string) (Operation, bool) {
	if !strings.Contains(text, Mutation) {
		return Operation{}, false
	}
	if operation := Select(text, ""); operation.Type == Mutation {
		return operation, true
	}
	return Operation{Type: Mutation}, parse(text) == nil && mutationStart.MatchString(text)
}

func parse(document string) []Operation {
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: document}, maxTokens)
	if err != nil {
		return nil
	}
	var operations []Operation
	for _, operation := range parsed.Operations {
		operations = append(operations, Operation{Type: string(operation.Operation), Name: operation.Name})
	}
	return operations
}
