package gate

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// An exchange is one HTTP request on its way through the gate.
type exchange struct {
	candidate
	// in is the browser's request, and rest its body after the part that is judged.
	in   *http.Request
	rest io.Reader

	origin weburl.Origin
	// path is as the browser wrote it.
	path        string
	isHandshake bool
}

// newExchange reports false for a request that names another site than its connection, or no plain path.
func newExchange(r *http.Request, site string) (x *exchange, ok bool) {
	origin, err := weburl.OriginOf(site)
	if err != nil {
		return nil, false
	}
	if named, _ := weburl.OriginOf(origin.Scheme + "://" + r.Host); named != origin {
		return nil, false
	}
	// The target is taken as it came, since net/url would re-encode it.
	target := r.RequestURI
	if r.URL.IsAbs() {
		_, rest, _ := strings.Cut(target, "//")
		_, rest, _ = strings.Cut(rest, "/")
		target = "/" + rest
	}
	if !strings.HasPrefix(target, "/") || strings.Contains(target, "#") || r.Method == http.MethodConnect {
		return nil, false
	}
	x = &exchange{in: r, rest: r.Body, origin: origin}
	x.Request = policy.Request{Method: r.Method, URL: origin.String() + target, Header: r.Header}
	x.path, _, _ = strings.Cut(target, "?")
	x.isHandshake = r.Method == http.MethodGet && strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
	if x.isHandshake {
		x.URL = strings.Replace(x.URL, "http", "ws", 1)
	}
	return x, true
}

// readBody takes the body's beginning for judging.
func (x *exchange) readBody() (err error) {
	if x.in.ContentLength == 0 {
		return nil
	}
	x.Body, x.BodyCut, err = readBeginning(x.rest)
	x.size = max(x.in.ContentLength, int64(len(x.Body)))
	return err
}

func readBeginning(body io.Reader) (seen []byte, isCut bool, err error) {
	seen, err = io.ReadAll(io.LimitReader(body, maxSeenBytes+1))
	return seen, len(seen) > maxSeenBytes, err
}

func (x *exchange) isPreflight() bool {
	return x.Method == http.MethodOptions && x.Header.Get("Access-Control-Request-Method") != ""
}

// address is the request's URL as net/url has it.
func (x *exchange) address() *url.URL {
	address := *x.in.URL
	address.Scheme, address.Host, address.User = x.origin.Scheme, x.origin.Authority(), nil
	return &address
}

// aim makes out the very request that was judged, byte for byte.
func (x *exchange) aim(out *http.Request) {
	out.URL = x.address()
	if !strings.HasPrefix(x.path, "//") { // Opaque would read that as a host
		out.URL.Opaque = x.path
	}
	out.RequestURI = ""
	switch {
	case x.BodyCut:
		out.Body = io.NopCloser(io.MultiReader(bytes.NewReader(x.Body), x.rest))
	case len(x.Body) > 0:
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.Body)), nil }
		out.Body, _ = out.GetBody()
		out.ContentLength, out.TransferEncoding = int64(len(x.Body)), nil
	default:
		out.Body, out.ContentLength, out.TransferEncoding = nil, 0, nil
	}
}

func (x *exchange) forShadow() shadow.Request {
	return shadow.Request{Method: x.Method, URL: x.address(), Header: x.Header, Body: x.Body, Document: x.IsDocument()}
}
