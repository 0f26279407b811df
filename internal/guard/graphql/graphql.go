// Package graphql tells which operation a GraphQL request would run.
package graphql

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/text/lazy"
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
	// Label is the name or, if there is none, the fields that are selected. A batch has each of its labels once.
	Label string
	// HasMore is true when the request carries fields that are no part of GraphQL, as one that saves a query does.
	HasMore bool
	// Stored is true when the request has no document, and names one that the server keeps.
	Stored bool
	// Hash is that of Apollo's persisted query, with or without its document. A batch has them all.
	Hash string
	// Batch is the number of requests in a batch, or 0.
	Batch int
}

// Reads reports whether the operation is known to change nothing.
func (o Operation) Reads() bool { return o.Type == "query" || o.Type == "subscription" }

// OfBatch returns the operation of a JSON list of requests. It reads only if each of them does.
func OfBatch(body []byte) Operation {
	entries := form.Entries(body)
	if len(entries) > maxBatch {
		return Operation{Type: Unknown}
	}
	var (
		batch          Operation
		labels, hashes []string
	)
	stored, hasMore := true, false
	for i, entry := range entries {
		one := Of(form.JSON(entry))
		if i == 0 || batch.Reads() && !one.Reads() || batch.Type == Unknown && one.Type == Mutation {
			batch = one
		}
		stored, hasMore = stored && one.Stored, hasMore || one.HasMore
		labels, hashes = append(labels, one.Label), append(hashes, one.Hash)
	}
	batch.Label, batch.Hash = joinAll(labels), joinAll(hashes)
	batch.Stored, batch.HasMore, batch.Batch = stored, hasMore, len(entries)
	return batch
}

// joinAll lists each text once, or returns "" if one is missing.
func joinAll(texts []string) string {
	if slices.Contains(texts, "") {
		return ""
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(texts))), ",")
}

// Of returns the operation that a request's fields select. It is [Unknown] when
// a server could take its document from anywhere but the one "query" field.
func Of(request form.Form) Operation {
	values := map[string]string{}
	isPlain, hasMore, namesStored := !request.Unclear, false, false
	for _, field := range request.Fields {
		_, repeated := values[field.Name]
		values[field.Name] = field.Value
		if field.Value == "null" {
			values[field.Name] = "" // were it an operation's name, any mutation in the document would still count
		}
		switch field.Name {
		case "query", "operationName":
			isPlain = isPlain && !repeated && !field.Opaque
		case "variables", "extensions":
			isPlain = isPlain && !repeated
		default:
			// Relay's clients send the operation's own name as its id.
			isID := field.Name == "id" && field.Value != "" && !repeated
			isOwnName := isID && field.Value == Select(request.Value("query"), "").Name
			if !NamesDocument(field.Name) || isOwnName {
				hasMore = true
				continue
			}
			namesStored = true
			isPlain = isPlain && !strings.Contains(field.Value, "{") // it may be a second document
		}
	}
	document := values["query"]
	operation := Select(document, values["operationName"])
	hash, isSoleHash := persistedHash(values["extensions"])
	operation.Hash, operation.HasMore = hash, hasMore
	operation.Stored = isPlain && document == "" && (hash != "" || namesStored && operation.Name != "")
	hashAgrees := isSoleHash && (hash == "" || hash == fmt.Sprintf("%x", sha256.Sum256([]byte(document))))
	if operation.Type != Mutation && (!isPlain || namesStored || !hashAgrees) {
		operation.Type = Unknown
	}
	return operation
}

var documentField = lazy.Compile(`^(query|mutation|operations?|operationname|extensions|document|hash|` +
	`sha256hash|persisted.*|(query|doc|document|operation)?(id|hash))$`)

// NamesDocument reports whether servers use a field of this name to supply or pick the document.
func NamesDocument(name string) bool {
	folded := form.Root(form.Fold(name))
	return documentField.MatchString(strings.ReplaceAll(strings.ReplaceAll(folded, "_", ""), "-", ""))
}

// persistedHash returns Apollo's hash, if any. isSole is false when the extensions may pick a document in another way.
func persistedHash(extensions string) (hash string, isSole bool) {
	if extensions == "" {
		return "", true
	}
	parsed := form.JSON([]byte(extensions))
	for _, field := range parsed.Fields {
		if !NamesDocument(field.Name) {
			continue
		}
		named := form.Object([]byte(field.Value), "version", "sha256Hash")["sha256Hash"]
		if named == "" || hash != "" {
			return "", false
		}
		hash = named
	}
	return hash, !parsed.Unclear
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
		return Operation{Type: Unknown, Name: name, Label: name}
	}
	return picked[0]
}

var mutationStart = lazy.Compile(`(?s)(^|[}\r\n])[\s,\x{feff}]*mutation\b[^{]*\{`)

// HasMutation finds a mutation in text that may be no GraphQL at all, or a dialect the parser does not take.
func HasMutation(text string) bool {
	if !strings.Contains(text, Mutation) {
		return false
	}
	return Select(text, "").Type == Mutation || parse(text) == nil && mutationStart.MatchString(text)
}

func parse(document string) []Operation {
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: document}, maxTokens)
	if err != nil {
		return nil
	}
	var operations []Operation
	for _, operation := range parsed.Operations {
		kind, label := string(operation.Operation), cmp.Or(operation.Name, fieldsOf(operation))
		operations = append(operations, Operation{Type: kind, Name: operation.Name, Label: label})
	}
	return operations
}

// fieldsOf names the fields that an operation selects, or returns "" if a fragment hides some.
func fieldsOf(operation *ast.OperationDefinition) string {
	var names []string
	for _, selection := range operation.SelectionSet {
		field, isField := selection.(*ast.Field)
		if !isField {
			return ""
		}
		names = append(names, field.Name)
	}
	return joinAll(names)
}
