package effect

import (
	"mime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/graphql"
	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/words"
)

const (
	whyNamed     = "its name says that it only reads, which is no proof"
	whyStatement = "its body holds a statement that changes data"
)

// byName judges a POST that no protocol vouches for: JSON-RPC, gRPC-web, Connect, SOAP, a form or a plain API.
func byName(r *Request) Result {
	all := namesOf(r)
	result := all.result()
	result.GraphQL = graphQLOperation(r)
	if result.Effect == Write {
		return result
	}
	deciding := words.Split(result.Operation)
	if len(deciding) == 0 {
		deciding = words.Split(r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:])
	}
	isCarrier := words.Carriers.HasAny(deciding)
	// Only fields are read, so a batch could hide a call that names nothing.
	isAccounted := r.isBodySeen() && !r.Query.Unclear && (!r.Form.Unclear || len(r.Form.Fields) == 0 || isWholeBatch(r))
	// A form is posted to the page that it stands on, whatever it does.
	isInAddress := result.Protocol == "path" || result.Protocol == "query"
	isOwnPage := r.Document && isInAddress && !words.Searching.HasAny(deciding)
	switch {
	case hasStatement(r, isCarrier):
		return result.write(InStatement, whyStatement)
	case result.Effect == LikelyRead && hasCommand(r):
		return result.write(InOperation, "a field of it gives a command")
	case !isAccounted, isOwnPage, isCarrier && len(deciding) == 1 && !isText(r):
		result.Effect = Unknown
	case result.Effect == LikelyRead:
		result.Why = whyNamed
	}
	return result
}

// jsonRPCMessage judges a call on a socket by its method's name (JSON-RPC 2.0).
func jsonRPCMessage(_ peer, message Message) (Result, bool) {
	r := &Request{Body: message.Data, Form: form.JSON(message.Data)}
	if bodyProtocol(r) != "json-rpc" {
		return Result{}, false
	}
	return byName(r), true
}

// isWholeBatch reports whether the body is a list of objects, each of which names its operation or none of which does.
func isWholeBatch(r *Request) bool {
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	entries, named := form.Entries(r.Body), 0
	for _, entry := range entries {
		fields := form.JSON(entry)
		if fields.Unclear {
			return false
		}
		if len(namesInFields(fields.Fields, "")) > 0 {
			named++
		}
	}
	isWhole := len(r.Form.Fields) < form.MaxFields && form.IsOnlyJSON(media, r.Body)
	return isWhole && (named == 0 || named == len(entries))
}

// isText reports whether the statements in a body can be read. gRPC-web may send Base64.
func isText(r *Request) bool {
	return utf8.Valid(r.Body) && !strings.Contains(r.Header.Get("Content-Type"), "grpc")
}

// hasStatement looks for SQL or GraphQL that changes data. In a carrier such as /query, it may stand anywhere.
func hasStatement(r *Request, isCarrier bool) bool {
	changes := words.HasChangingStatement
	if isCarrier {
		changes = words.MayHaveChangingStatement
	}
	return slices.ContainsFunc(allFields(r), func(field form.Field) bool {
		return changes(field.Value) || graphql.HasMutation(field.Value)
	})
}

// hasCommand finds a file, a field such as delete=3, or an action that changes something, however deep it lies.
func hasCommand(r *Request) bool {
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	isFile := func(field form.Field) bool { return field.Opaque }
	if media == "multipart/form-data" && slices.ContainsFunc(r.Form.Fields, isFile) {
		return true
	}
	return slices.ContainsFunc(allFields(r), func(field form.Field) bool {
		if action := intent.ActionOf(field); action != "" {
			return !words.Pages[action] && effectOfName(action) == Write
		}
		name := words.PhraseOf(field.Name)
		verb, force := name.Verb()
		isOff := words.Off[strings.ToLower(field.Value)] || field.Value == "null"
		return !isOff && name.IsCommand() && (force >= words.Changes || words.Storing[verb] && verb != "submit")
	})
}

// allFields returns the fields of the address and of the body, with those inside JSON. Any other body is one field.
func allFields(r *Request) []form.Field {
	fields := slices.Clone(r.Query.Fields)
	if len(r.Form.Fields) == 0 {
		fields = append(fields, form.Field{Value: string(r.Body)})
		return append(fields, form.Inside(r.Body)...)
	}
	for _, field := range r.Form.Fields {
		inside := form.Inside([]byte(field.Value))
		if len(inside) > 0 {
			field.Value = ""
		}
		fields = append(append(fields, field), inside...)
	}
	return fields
}
