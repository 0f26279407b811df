package policy

import (
	"bytes"
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/graphql"
	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// A Request is what the browser asked for.
type Request struct {
	Method string
	// URL is absolute. A WebSocket's handshake has the scheme ws or wss.
	URL    string
	Header http.Header
	// Body is the whole body, or its beginning when BodyCut is true.
	Body    []byte
	BodyCut bool
	Cause   Cause
}

// IsDocument reports whether the request loads a tab or frame. Plain-HTTP sites get no Sec-Fetch headers.
func (r Request) IsDocument() bool {
	if mode := r.Header.Get("Sec-Fetch-Mode"); mode != "" {
		return mode == "navigate"
	}
	return r.Header.Get("Upgrade-Insecure-Requests") != ""
}

// parsed is a request with its parts read once.
type parsed struct {
	Request
	url         weburl.URL
	query, body form.Form
	// overrides are the methods the request asks to be taken for.
	overrides []string
	finding   effect.Finding
}

var overrideNames = []string{"_method", "_httpmethod", "x_http_method_override", "x_http_method", "x_method_override", "$httpmethod"}

func isOverride(name string) bool {
	return slices.Contains(overrideNames, strings.ReplaceAll(form.Root(form.Fold(name)), "-", "_"))
}

func parse(request Request, u weburl.URL) parsed {
	r := parsed{Request: request, url: u, query: form.Query(u.Query)}
	if len(r.Body) > 0 {
		r.body = form.Form{Unclear: true}
		if r.Header.Get("Content-Encoding") == "" {
			r.body = form.Body(r.Header.Get("Content-Type"), r.Body, r.BodyCut)
		}
	}
	for name, values := range r.Header {
		if isOverride(name) {
			r.overrides = append(r.overrides, values...)
		}
	}
	for _, field := range slices.Concat(append(form.Readings(u.Query), r.body.Fields)...) {
		if isOverride(field.Name) {
			r.overrides = append(r.overrides, field.Value)
		}
	}
	for i, method := range r.overrides {
		r.overrides[i] = strings.ToUpper(strings.TrimSpace(method))
	}
	return r
}

func isSafe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// isWrite says whether the request could change data, and why if its method does not.
func (r parsed) isWrite() (isWrite bool, why string) {
	switch {
	case !isSafe(r.Method):
		return true, ""
	case len(r.Body) > 0:
		return true, "it carries a body"
	case slices.ContainsFunc(r.overrides, func(method string) bool { return !isSafe(method) }):
		return true, "it overrides its method"
	case strings.Count(r.url.Query, "&")+strings.Count(r.url.Query, ";") >= form.MaxFields:
		return true, "it has too many parameters to judge"
	}
	for _, query := range form.Readings(r.url.Query) {
		for _, field := range query {
			if form.Root(form.Fold(field.Name)) != "query" {
				continue
			}
			if _, found := graphql.MutationIn(field.Value); found && !graphql.Of(r.query).Reads() {
				return true, "it is a GraphQL mutation"
			}
		}
	}
	return false, ""
}

// commandSign returns the sign by which a GET looks like a command, or "". A wary judge also counts an unsure sign.
func (r parsed) commandSign(wary bool) string {
	destination := r.Header.Get("Sec-Fetch-Dest")
	get := intent.Request{
		Host:     r.url.Host,
		Path:     weburl.Loosen(r.url.Path),
		Document: r.IsDocument(),
		Stream:   r.url.IsSocket() || strings.Contains(r.Header.Get("Accept"), "text/event-stream"),
		Code:     destination == "script" || destination == "style" || strings.HasPrefix(r.Header.Get("Accept"), "text/css"),
		Loading:  r.Cause.Timing == OnLoad || r.Cause.Timing == Unprompted,
		Own:      r.Cause.Own,
	}
	if r.Cause.Timing == OnAction {
		get.Label = r.Cause.Name
	}
	for _, query := range form.Readings(r.url.Query) {
		get.Query = query
		finding := intent.Classify(get)
		if finding.Outcome >= intent.Command || wary && finding.Outcome == intent.Unsure {
			return finding.Why
		}
	}
	return ""
}

// operation reads the request as GraphQL. The type is "" when nothing in it names a document.
func (r parsed) operation() graphql.Operation {
	inQuery := slices.ContainsFunc(slices.Concat(form.Readings(r.url.Query)...), func(f form.Field) bool { return graphql.NamesDocument(f.Name) })
	if len(r.Body) == 0 {
		if !inQuery {
			return graphql.Operation{}
		}
		return graphql.Of(r.query)
	}
	var operation graphql.Operation
	switch media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.BodyCut || r.Header.Get("Content-Encoding") != "":
	case media == "application/graphql":
		operation = graphql.Select(string(r.Body), "")
	case form.IsJSON(media) && bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("[")):
		operation = graphql.OfBatch(r.Body)
	default:
		operation = graphql.Of(r.body)
	}
	// Some clients repeat the operation's name in the URL; anything more there could replace the body's.
	repeatsName := !r.query.Unclear && !slices.ContainsFunc(r.query.Fields, func(f form.Field) bool {
		return graphql.NamesDocument(f.Name) && (f.Name != "operationName" || f.Value != operation.Name)
	})
	if operation.Reads() && inQuery && !repeatsName {
		operation.Type = graphql.Unknown
	}
	operation.Type = cmp.Or(operation.Type, graphql.Unknown)
	return operation
}
