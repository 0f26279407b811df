package policy

import (
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/guard/words"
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

func isOverride(name string) bool {
	return words.OverrideNames[strings.ReplaceAll(form.Root(form.Fold(name)), "-", "_")]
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

func (r parsed) forEffect() *effect.Request {
	return &effect.Request{
		Method: r.Method, URL: r.url, Header: r.Header, Body: r.Body, BodyCut: r.BodyCut,
		Query: r.query, Form: r.body, Overrides: r.overrides, Document: r.IsDocument(),
	}
}
