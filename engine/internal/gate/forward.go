package gate

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"

	"github.com/theseus/theseus/engine/internal/gate/suspect"
	"github.com/theseus/theseus/engine/internal/gate/upstream"
	"github.com/theseus/theseus/engine/internal/shadow"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

const copyBufferLength = 32 << 10

// forwardingHeaders are those that a reverse proxy drops. Here they are the page's own.
var forwardingHeaders = []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"}

// forward passes a request on and streams the answer back.
func (h *handler) forward(w http.ResponseWriter, x *exchange) {
	w.Header()["Content-Type"] = nil // a response without one must not get a guess
	x.Header.Del("Upgrade")          // no protocol but HTTP leaves through here
	if x.BodyCut {
		x.rest = h.shadow.Guard(x.Body, x.rest)
	}
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			x.aim(p.Out)
			for _, name := range forwardingHeaders {
				if values, sent := p.In.Header[name]; sent {
					p.Out.Header[name] = values
				}
			}
		},
		Transport:     roundTripper(func(out *http.Request) (*http.Response, error) { return h.fetch(x, out) }),
		FlushInterval: -1,
		BufferPool:    &h.buffers,
		ErrorLog:      silent,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if x.in.Context().Err() != nil {
				panic(http.ErrAbortHandler) // the browser gave up first
			}
			h.fail(w, x, err)
		},
	}
	proxy.ServeHTTP(w, x.in)
}

// fetch gets the answer to a request that may leave. That of a read shows the held writes.
func (h *handler) fetch(x *exchange, out *http.Request) (*http.Response, error) {
	server := roundTripper(func(out *http.Request) (*http.Response, error) { return h.fetchFromServer(x, out) })
	if x.decision.Fate == policy.Send {
		h.shadow.Scrub(out.Header)
		h.suspects.Forget()
		return server(out)
	}
	response, source, err := h.shadow.Read(x.forShadow(), out, server)
	if err != nil || source == shadow.Server {
		return response, err
	}
	read := h.describe(&x.candidate)
	if err := h.link.Emit(wire.Event{Shadowed: &read}); err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	if source == shadow.Local {
		allowOrigin(response.Header, x.Header)
		// An application's own document is no page of ours, even when the shadow serves it.
		if !x.IsDocument() || response.StatusCode != http.StatusOK {
			response.Header.Set(wire.OurPageHeader, wire.OurPageFaked)
		}
	}
	return response, nil
}

func (h *handler) fetchFromServer(x *exchange, out *http.Request) (*http.Response, error) {
	response, err := h.upstream.RoundTrip(out)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		_ = response.Body.Close()
		return nil, wire.Faultf(wire.FaultNetwork, "%s switched to another protocol than HTTP", x.origin.Authority())
	}
	response.Header.Del(wire.OurPageHeader)
	h.noteRedirect(x, response.StatusCode, response.Header)
	if x.IsDocument() {
		h.reportChallenge(x, response)
		response.Body = &watchedBody{ReadCloser: response.Body, onError: func(err error) { h.reportPartial(x, err) }}
	}
	if x.Method == http.MethodGet && x.decision.Fate == policy.Pass && x.decision.Basis == policy.ByProof {
		h.watchForWrite(x, response)
	}
	return response, nil
}

func (h *handler) watchForWrite(x *exchange, response *http.Response) {
	get := suspect.GET{
		URL: x.address(), Referer: x.in.Referer(), Document: x.IsDocument(),
		Prompted: x.Cause.Own || x.Cause.Timing == policy.OnAction && x.Cause.Role != "",
	}
	get.Accuse = func(why string) {
		if !h.rules.suspect(x.decision.Operation.Key) {
			return
		}
		// Judged again it is held, and the decision has the fields that one to pass leaves out.
		suspected := x.candidate
		suspected.decision = h.judge(&suspected)
		write := h.describe(&suspected)
		write.Sent, write.Why = true, why
		_ = h.link.Emit(wire.Event{Suspected: &write}) // with the link gone there is nobody to tell
	}
	h.suspects.Observe(get, response)
}

func (h *handler) reportChallenge(x *exchange, response *http.Response) {
	challenge := h.upstream.ChallengeIn(response, x.origin)
	if challenge == nil {
		return
	}
	failure := wire.Failure{Host: x.origin.Authority(), Challenge: challenge}
	switch {
	case challenge.Refused:
		failure.Message = failure.Host + " refused the user name and password for HTTP authentication"
	case upstream.CanAnswer(challenge.Scheme):
		failure.Message = failure.Host + " asks for HTTP authentication"
	default:
		failure.Message = failure.Host + " asks for " + strings.ToUpper(challenge.Scheme) +
			" authentication, and Theseus can answer only Basic and Digest"
	}
	h.report(failure)
}

func (h *handler) reportPartial(x *exchange, err error) {
	if x.in.Context().Err() != nil {
		return // the browser gave up first
	}
	host := x.origin.Authority()
	h.report(wire.Failure{Host: host, Message: upstream.Explain(host, err).Message, Partial: true})
}

func (h *handler) report(failure wire.Failure) {
	failure.Kind = cmp.Or(failure.Kind, wire.FaultNetwork)
	failure = failure.Clamp()
	_ = h.link.Emit(wire.Event{Failure: &failure}) // with the link gone there is nobody to tell
}

// fail reports a request that could not be passed on. A document gets a page that
// says why; anything else gets a network error, as it would without the gate.
func (h *handler) fail(w http.ResponseWriter, x *exchange, err error) {
	host := x.origin.Authority()
	fault := upstream.Explain(host, err)
	h.report(wire.Failure{Kind: fault.Kind, Host: host, Message: fault.Message, Document: x.IsDocument()})
	if x.IsDocument() {
		explanation := page("Theseus could not load this page", fault.Message+".")
		answer(w, wire.OurPageFailure, shadow.AnswerWith(http.StatusBadGateway, htmlType, explanation))
		return
	}
	if x.decision.Fate == policy.Send && breakReply(w) {
		return
	}
	panic(http.ErrAbortHandler)
}

// breakReply fails a request for good. A browser repeats one whose connection just closes.
func breakReply(w http.ResponseWriter) (ok bool) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return false
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nContent-Length: 1\r\n\r\n")
	_ = conn.Close()
	return true
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// A watchedBody tells of an error before its reader hears of it.
type watchedBody struct {
	io.ReadCloser
	onError func(error)
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && err != io.EOF {
		b.onError(err)
	}
	return n, err
}

type bufferPool struct{ pool sync.Pool }

func (b *bufferPool) Get() []byte {
	if buffer, ok := b.pool.Get().(*[copyBufferLength]byte); ok {
		return buffer[:]
	}
	return make([]byte, copyBufferLength)
}

func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*[copyBufferLength]byte)(buffer)) }
