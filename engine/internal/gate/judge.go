package gate

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

// maxSeenBytes is how much of a body the policy sees. The rest streams, to the server or to nowhere.
const maxSeenBytes = 1 << 20

// An exchange is one request on its way through the gate.
type exchange struct {
	policy.Request
	origin weburl.Origin
	// path is as the browser wrote it.
	path   string
	socket bool
	// isWrite is true once a rule has let a write through.
	isWrite bool
}

// serve decides the fate of one request to site, which the connection names and a header cannot change.
func (g *Gate) serve(w http.ResponseWriter, r *http.Request, site string) {
	rules := g.policy.Load()
	x, ok := newExchange(r, site)
	switch {
	case !ok:
		refuse(w, http.StatusBadRequest)
		return
	case rules == nil, r.Header.Get("Sec-Purpose") != "":
		// A prefetch would load a page that the boundary never saw.
		refuse(w, http.StatusServiceUnavailable)
		return
	}
	if err := x.readBody(r); err != nil {
		panic(http.ErrAbortHandler)
	}
	decision := rules.Judge(x.Request)
	switch decision.Action {
	case policy.GrantPreflight:
		grantPreflight(w, r)
		return
	case policy.Pass, policy.Send:
	default:
		size, _ := io.Copy(io.Discard, r.Body) // an upload that is cut short is a write all the same
		write := describe(x, decision, size, rules.RecordFields)
		g.record(write)
		fake(w, x, write, decision.Reply)
		return
	}
	if err := rules.Egress.CheckName(x.origin); err != nil {
		g.fail(w, x, wire.Faultf(wire.FaultEgress, "%v", err))
		return
	}
	if x.isWrite = decision.Action == policy.Send; x.isWrite {
		g.record(describe(x, decision, max(r.ContentLength, int64(len(x.Body))), rules.RecordFields))
	}
	if x.socket {
		g.relaySocket(w, r, x)
		return
	}
	g.upstream.forward(w, r, x)
}

// record tells the host of a write, and ends the request if it cannot: no write goes unrecorded.
func (g *Gate) record(write wire.Write) {
	if g.link.Emit(wire.Event{Write: &write}) != nil {
		panic(http.ErrAbortHandler)
	}
}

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
	x = &exchange{Request: policy.Request{Method: r.Method, URL: origin.String() + target, Header: r.Header}, origin: origin}
	x.path, _, _ = strings.Cut(target, "?")
	if x.socket = r.Method == http.MethodGet && strings.EqualFold(r.Header.Get("Upgrade"), "websocket"); x.socket {
		x.URL = strings.Replace(x.URL, "http", "ws", 1)
	}
	return x, true
}

// readBody takes the body's beginning for the policy, and leaves r with the whole of it.
func (x *exchange) readBody(r *http.Request) error {
	if r.ContentLength == 0 {
		return nil
	}
	seen, err := io.ReadAll(io.LimitReader(r.Body, maxSeenBytes+1))
	x.Body, x.BodyCut = seen, len(seen) > maxSeenBytes
	if !x.BodyCut {
		r.ContentLength = int64(len(seen))
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(seen), r.Body))
	return err
}
