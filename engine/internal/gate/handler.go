package gate

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/theseus/theseus/engine/internal/cause"
	"github.com/theseus/theseus/engine/internal/gate/suspect"
	"github.com/theseus/theseus/engine/internal/gate/upstream"
	"github.com/theseus/theseus/engine/internal/shadow"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/wire"
)

// clearCacheTimeout keeps a stuck browser from keeping a faked answer back.
const clearCacheTimeout = 3 * time.Second

// A handler carries out the fate of each HTTP request. It is safe for concurrent use.
type handler struct {
	*decider
	upstream *upstream.Client
	browser  Browser
	causes   *cause.Tracker
	// ctx ends when the gate closes.
	ctx context.Context

	visits     visits
	suspects   suspect.Watcher
	hashes     hashWatch
	buffers    bufferPool
	shadowFull sync.Once
}

// serve handles one request to site, which the connection names and a header cannot change.
func (h *handler) serve(w http.ResponseWriter, r *http.Request, site string) {
	x, ok := newExchange(r, site)
	if !ok {
		refuse(w, http.StatusBadRequest)
		return
	}
	// A prefetch would load a page that the boundary never saw.
	isPrefetch := r.Header.Get("Sec-Purpose") != ""
	if isPrefetch || h.rules.current() == nil {
		refuse(w, http.StatusServiceUnavailable)
		return
	}
	x.Cause = h.causes.Of(cause.Request{URL: x.URL, Referer: r.Referer(), Document: x.IsDocument()})
	if err := x.readBody(); err != nil {
		panic(http.ErrAbortHandler)
	}
	if err := h.announceVisit(x); err != nil {
		h.fail(w, x, err)
		return
	}
	x.decision = h.judge(&x.candidate)
	if h.challengeHash(w, x) {
		return
	}
	if x.decision.Fate == policy.Ask && x.isPoll() {
		h.askBesidePoll(w, x)
		return
	}
	h.carryOut(w, x)
}

func (h *handler) carryOut(w http.ResponseWriter, x *exchange) {
	if x.decision.Fate == policy.GrantPreflight || x.isPreflight() && h.shadow.Mentions(x.URL, nil) {
		grantPreflight(w, x.Header)
		return
	}
	if x.decision.Fate != policy.Hold {
		if err := h.rules.current().Egress.CheckName(x.origin); err != nil {
			h.fail(w, x, wire.Faultf(wire.FaultEgress, "%v", err))
			return
		}
	}
	if x.isHandshake && h.shadow.Mentions(x.URL, nil) {
		x.decision = heldAsMadeUp(x.decision)
	}
	reported := h.expectReport()
	defer reported()
	if x.decision.Fate == policy.Ask {
		h.ask(x.in.Context(), &x.candidate)
	}
	if !h.admit(&x.candidate) {
		h.hold(w, x)
		return
	}
	reported()
	if x.isHandshake {
		h.relaySocket(w, x)
		return
	}
	h.forward(w, x)
}

// hold records a request and fakes its answer.
func (h *handler) hold(w http.ResponseWriter, x *exchange) {
	rest := &countingReader{Reader: x.rest}
	attempt := h.attempt(&x.candidate, rest)
	_, _ = io.Copy(io.Discard, rest) // an upload that is cut short is a write all the same
	attempt.Write.BodySize = int64(len(x.Body)) + rest.count

	faked, isShadows := h.shadowAnswer(x, attempt.Write)
	attempt.Write.Shadowed = isShadows
	if !isShadows {
		faked = plainAnswer(x, attempt.Write)
	}
	if h.reportHeld(attempt) != nil {
		panic(http.ErrAbortHandler) // no write goes unrecorded
	}
	if x.decision.Remainder != nil && h.rules.current().Egress.CheckName(x.origin) == nil {
		x.Body, x.BodyCut = x.decision.Remainder, false
		x.decision = policy.Decision{Fate: policy.Pass}
		h.forward(w, x)
		return
	}
	h.noteRedirect(x, faked.Status, faked.Header)
	fake(w, x.Header, faked)
}

// shadowAnswer has the shadow answer a held write, if it is the one to and knows how.
func (h *handler) shadowAnswer(x *exchange, write traffic.Write) (faked shadow.Answer, ok bool) {
	// The shadow guesses at what any site may send. Should it fail, the write must still be recorded.
	defer func() { _ = recover() }()
	// Data made up for a read would pass for the server's.
	isRead := x.decision.Finding.BringsData()
	if isRead || x.decision.Reply != nil || write.Kind == traffic.Report || x.isHandshake {
		return shadow.Answer{}, false
	}
	request := x.forShadow()
	request.Chatter = write.LooksBackground() && x.Cause.Timing != policy.OnAction
	faked, ok = h.shadow.Fake(request)
	if h.shadow.CacheMayHide() {
		ctx, cancel := context.WithTimeout(h.ctx, clearCacheTimeout)
		defer cancel()
		_ = h.browser.ClearCache(ctx) // at worst a page shows the server's own data
	}
	if h.shadow.IsFull() {
		h.shadowFull.Do(func() { _ = h.link.Emit(wire.Event{ShadowFull: true}) })
	}
	return faked, ok
}

func (h *handler) noteRedirect(x *exchange, status int, header http.Header) {
	if target := suspect.Redirect(x.address(), status, header); target != nil {
		h.causes.Redirected(target.String())
	}
}

type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}
