package effect

import (
	"bytes"
	"cmp"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/graphql"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

const whyMutation = "it is a GraphQL mutation"

var graphQLAddress = lazy.Compile(`(?i)graphql|\bgql\b|subgraph`)

// graphQLRequest follows the GraphQL over HTTP specification, and Apollo's batches and persisted queries.
func graphQLRequest(r *Request) (Result, bool) {
	operation := graphQLOperation(r)
	result := ofGraphQL(operation, "graphql")
	switch {
	case operation.Type == graphql.Mutation:
		return result, true
	case mutatesInAddress(r):
		return result.write(InOperation, whyMutation), true
	case IsPlainMethod(r.Method) && (operation.Reads() || operation.Stored):
		result.Effect, result.Why = Read, "" // servers refuse a mutation by GET
		return result, true
	case r.Method != http.MethodPost, operation.Type == graphql.Unknown && !operation.Stored:
		return Result{}, false
	}
	// The body says nothing of what an address such as /queries/save does with it.
	folder, last := path.Split(weburl.Loosen(r.URL.Path))
	isEndpoint := graphQLAddress.MatchString(r.URL.Path)
	repeatsName := isEndpoint && last == operation.Name && graphQLAddress.MatchString(folder) // /graphql/UpdateFeed
	around := namesOf(r).result()
	switch {
	case around.Effect == Write && (around.Ground != InAddress || !repeatsName):
		around.GraphQL = operation
		return around, true
	case operation.HasMore && !isEndpoint, words.QueryStores[strings.ToLower(last)]:
		result.Effect = Unknown
	case operation.Reads() && (operation.HasMore || !isEndpoint && words.IsPlural(last)):
		result.Effect, result.Why = LikelyRead, "it holds a GraphQL query, which the server might also store"
	}
	return result, true
}

// ofGraphQL returns the result for an operation. A stored one can be told only by its name.
func ofGraphQL(operation graphql.Operation, protocol string) Result {
	result := found(Unknown, protocol, operation.Label)
	result.GraphQL = operation
	switch {
	case operation.Type == graphql.Mutation:
		return result.write(InOperation, whyMutation)
	case operation.Reads():
		result.Effect = Read
	case operation.Stored:
		result.Effect, result.Ground = effectOfName(operation.Label), InOperation
		result.Why = "it is a persisted GraphQL request, whose operation cannot be seen"
	}
	return result
}

// mutatesInAddress finds a mutation that the address carries, even in a dialect that the parser does not take.
func mutatesInAddress(r *Request) bool {
	for _, field := range slices.Concat(form.Readings(r.URL.Query)...) {
		if form.Root(form.Fold(field.Name)) == "query" && graphql.HasMutation(field.Value) {
			return !graphql.Of(r.Query).Reads()
		}
	}
	return false
}

// graphQLOperation reads the request as GraphQL. The type is "" for one with no body that names no document.
func graphQLOperation(r *Request) graphql.Operation {
	namesDocument := func(field form.Field) bool { return graphql.NamesDocument(field.Name) }
	inAddress := slices.ContainsFunc(slices.Concat(form.Readings(r.URL.Query)...), namesDocument)
	if len(r.Body) == 0 && IsPlainMethod(r.Method) {
		if !inAddress {
			return graphql.Operation{}
		}
		return graphql.Of(r.Query)
	}
	var operation graphql.Operation
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case !r.isBodySeen():
	case media == "application/graphql":
		operation = graphql.Select(string(r.Body), "")
	case bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("[")) && form.IsOnlyJSON(media, r.Body):
		operation = graphql.OfBatch(r.Body)
	default:
		operation = graphql.Of(r.Form)
	}
	// Some clients repeat the operation's name in the address. Anything more there could replace the body's.
	replacesBody := func(field form.Field) bool {
		return namesDocument(field) && (field.Name != "operationName" || field.Value != operation.Name)
	}
	isContradicted := inAddress && (r.Query.Unclear || slices.ContainsFunc(r.Query.Fields, replacesBody))
	if isContradicted && operation.Type != graphql.Mutation {
		operation = graphql.Operation{Name: operation.Name}
	}
	operation.Type = cmp.Or(operation.Type, graphql.Unknown)
	return operation
}

// graphQLSockets has, for each subprotocol, the message that runs an operation and those of upkeep.
// See PROTOCOL.md of the packages graphql-ws and subscriptions-transport-ws.
var graphQLSockets = map[string]struct {
	run    string
	upkeep []string
}{
	"graphql-transport-ws": {"subscribe", []string{"connection_init", "ping", "pong", "complete"}},
	"graphql-ws":           {"start", []string{"connection_init", "connection_terminate", "stop"}},
}

func graphQLMessage(server peer, message Message) (Result, bool) {
	types, known := graphQLSockets[server.subprotocol]
	if !known {
		return Result{}, false
	}
	members := form.Object(message.Data, "type", "id", "payload")
	switch {
	case slices.Contains(types.upkeep, members["type"]):
		return found(Upkeep, server.subprotocol, members["type"]), true
	case members["type"] == types.run:
		// The subprotocol leaves no doubt of what the server does with it, so other fields may come along.
		return ofGraphQL(graphql.Of(form.JSON([]byte(members["payload"]))), server.subprotocol), true
	}
	return found(Unknown, server.subprotocol, ""), true
}
