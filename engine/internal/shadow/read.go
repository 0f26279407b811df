package shadow

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// A Source says where the answer to a read came from.
type Source int

// The sources.
const (
	// Server is the server's answer, unchanged.
	Server Source = iota
	// Patched is the server's answer with held writes applied.
	Patched
	// Local is the shadow's own answer. The server was not asked, or had nothing.
	Local
)

// A plan is what to do about one read. The zero value leaves it alone.
type plan struct {
	// local is the answer, if the server is not to be asked.
	local *Answer
	// patch applies held writes to the server's answer, and says by how much a list's count has grown.
	patch func(answer any) (patched any, growth int)
	// rewrite is patch for an answer that is no single JSON value. It returns nil if nothing changes.
	rewrite func(text []byte) []byte
	// ifMissing is the answer where the server has none.
	ifMissing *Answer
	// body replaces the request's, which names a made-up id.
	body []byte
}

func (p plan) mayChange() bool { return p.patch != nil || p.rewrite != nil }

// then returns the plan that does p and then next.
func (p plan) then(next plan) plan {
	both := plan{local: cmp.Or(next.local, p.local), ifMissing: cmp.Or(next.ifMissing, p.ifMissing), patch: p.patch}
	switch {
	case p.patch == nil:
		both.patch = next.patch
	case next.patch != nil:
		both.patch = func(answer any) (any, int) {
			answer, growth := p.patch(answer)
			answer, more := next.patch(answer)
			return answer, growth + more
		}
	}
	return both
}

func locally(answer Answer) plan { return plan{local: &answer} }

// Read answers a read. out is r as it would be sent through server, which is not asked about a made-up id. An
// answer that no held write touches streams as it came.
func (s *Shadow) Read(r Request, out *http.Request, server http.RoundTripper) (*http.Response, Source, error) {
	todo := s.plan(r)
	if todo.local != nil {
		return todo.local.response(out), Local, nil
	}
	s.Scrub(out.Header)
	if todo.body != nil {
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(todo.body)), nil }
		out.Body, _ = out.GetBody()
		out.ContentLength = int64(len(todo.body))
	}
	if todo.mayChange() {
		// A 304 would have the browser show its own copy, from before the write.
		out.Header.Del("If-None-Match")
		out.Header.Del("If-Modified-Since")
	}
	response, err := server.RoundTrip(out)
	if err != nil {
		return nil, Server, err
	}
	if todo.ifMissing != nil && response.StatusCode == http.StatusNotFound {
		_ = response.Body.Close()
		return todo.ifMissing.response(out), Local, nil
	}
	s.learn(r, response)
	if !todo.mayChange() || !hasContent(response) || !isJSON(response.Header) {
		return response, Server, nil
	}
	return response, s.patch(response, todo), nil
}

func (s *Shadow) plan(r Request) plan {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ids.Any() && len(s.changes.collections)+len(s.changes.documents) == 0 {
		return plan{}
	}
	madeUp := s.ids.In(r.URL.String()) || s.ids.In(string(r.Body))
	var todo plan
	switch {
	case r.Document && madeUp:
		todo = locally(s.shell(addressOf(r.URL)))
	case r.Document:
		todo.patch = s.planREST(r, false).patch // a tab may show JSON, but any other page is the server's
	case isGraphQL(r):
		todo = s.planGraphQL(r, madeUp)
	case s.isTRPC(r):
		todo = s.planTRPC(r, madeUp)
	case isJSONRPC(r):
		todo = s.planJSONRPC(r, madeUp)
	default:
		todo = s.planREST(r, madeUp)
	}
	if todo.local == nil && todo.ifMissing == nil && !r.Document {
		todo.ifMissing = s.detailOfNewItem(r)
	}
	if madeUp && todo.local == nil && todo.body == nil {
		return locally(*cmp.Or(todo.ifMissing, new(notFound())))
	}
	return todo
}

func notFound() Answer { return answerJSON(http.StatusNotFound, tree.Of("message", "Not Found")) }

func hasContent(response *http.Response) bool {
	// Some APIs answer a page of items with 206.
	isPage := response.StatusCode == http.StatusPartialContent &&
		!strings.HasPrefix(response.Header.Get("Content-Range"), "bytes")
	return response.StatusCode == http.StatusOK || isPage
}

// patch rewrites the response if the plan changes its content.
func (s *Shadow) patch(response *http.Response, todo plan) Source {
	stream := response.Body
	body, err := io.ReadAll(io.LimitReader(stream, content.MaxBytes+1))
	response.Body = readCloser{io.MultiReader(bytes.NewReader(body), stream), stream}
	if err != nil || len(body) > content.MaxBytes {
		return Server
	}
	after := s.apply(todo, response.Header, content.Unpack(response.Header, body))
	if after == nil {
		return Server
	}
	for _, name := range []string{"Content-Encoding", "ETag", "Last-Modified", "Expires", "Content-Digest", "Digest"} {
		response.Header.Del(name)
	}
	response.Header.Set("Cache-Control", "no-store")
	response.Header.Set("Content-Length", strconv.Itoa(len(after)))
	response.ContentLength, response.TransferEncoding = int64(len(after)), nil
	response.Body = readCloser{bytes.NewReader(after), stream}
	return Patched
}

// apply returns an answer's new text, having moved the counts in its header, or nil if nothing changes.
func (s *Shadow) apply(todo plan, header http.Header, text []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if todo.rewrite != nil {
		return todo.rewrite(text)
	}
	answer, ok := tree.Parse(text)
	if !ok {
		return nil
	}
	before := tree.Encode(answer)
	answer, growth := todo.patch(answer)
	after := tree.Encode(answer)
	if countsMoved := moveCountHeaders(header, growth); !countsMoved && bytes.Equal(before, after) {
		return nil
	}
	return after
}

var countHeaders = []string{"X-Total-Count", "X-Total", "Total-Count", "Total", "X-Wp-Total", "Content-Range"}

// moveCountHeaders adds growth to the counts that APIs give in headers, and reports whether there was one.
func moveCountHeaders(header http.Header, growth int) (moved bool) {
	for _, name := range countHeaders {
		value := header.Get(name)
		start := strings.LastIndex(value, "/") + 1 // Content-Range: items 0-9/42
		count, err := strconv.Atoi(value[start:])
		if err == nil && growth != 0 {
			header.Set(name, movedRange(value[:start], growth)+strconv.Itoa(max(0, count+growth)))
			moved = true
		}
	}
	return moved
}

// movedRange moves the end of a first page's range, as in "notes 0-9/".
func movedRange(prefix string, growth int) string {
	before, end, isFirstPage := strings.Cut(strings.TrimSuffix(prefix, "/"), "0-")
	last, err := strconv.Atoi(end)
	if !isFirstPage || err != nil || strings.ContainsAny(before, "123456789") {
		return prefix
	}
	return before + "0-" + strconv.Itoa(max(0, last+growth)) + "/"
}

// learn keeps a copy of a response's body as the browser reads it.
func (s *Shadow) learn(r Request, response *http.Response) {
	isPage := r.Document && content.Type(response.Header) == "text/html"
	if !hasContent(response) || !isPage && !isJSON(response.Header) {
		return
	}
	if !isPage && isCacheable(response.Header) {
		s.mu.Lock()
		s.seen.cacheable = true
		s.mu.Unlock()
	}
	limit := content.MaxBytes
	if isPage {
		limit = maxShellBytes
	}
	seen := seenAnswer{
		at: addressOf(r.URL), asked: r.URL.RawQuery, query: r.URL.Query(), sent: string(r.Body),
		document: isPage, header: response.Header.Clone(),
	}
	if !isPage {
		seen.subject = subjectOf(r)
	}
	content.Copy(response, limit, func(body []byte) {
		s.mu.Lock()
		defer s.mu.Unlock()
		seen.body = body
		s.seen.add(seen)
	})
}

type readCloser struct {
	io.Reader
	io.Closer
}

func (a Answer) response(to *http.Request) *http.Response {
	header := a.Header.Clone()
	header.Set("Cache-Control", "no-store")
	return &http.Response{
		StatusCode: a.Status, Header: header, Request: to, ProtoMajor: 1, ProtoMinor: 1,
		Body: io.NopCloser(bytes.NewReader(a.Body)), ContentLength: int64(len(a.Body)),
	}
}
