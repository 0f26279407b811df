package browser

import (
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

// How long a call waits for a request that an action started.
const (
	// codePatience is for scripts, styles and frames, without which the page is not ready.
	codePatience = 5 * time.Second
	// dataPatience is for fetches, any of which may be a long poll.
	dataPatience = 2 * time.Second
	// streamPause is the silence after which an answer that has begun is taken for a stream.
	streamPause = 150 * time.Millisecond
)

const (
	maxRequestsFollowed = 5000
	// pollingRepeats is how often a request must repeat to be taken for polling.
	pollingRepeats = 3
)

// A request is one that has not finished.
type request struct {
	tab         *tab
	session     cdp.Session
	loader      protocol.LoaderID
	kind        network.ResourceType
	method, url string
	// heard is when the last part of its answer came.
	began, heard time.Time
	status       int
	faked        bool
	// logged is true for a fetch that was logged with its answer, since its body may never be read.
	logged bool
	// awaited is true when the action under way started it, and it does not look like polling.
	awaited bool
}

var digits = lazy.Compile(`[0-9.]{2,}|[0-9]`)

// shape is the same for each round of a poll, whatever its counters and timestamps.
func (r *request) shape() string {
	return r.method + " " + digits.ReplaceAllString(cut.Bytes(r.url, 300), "")
}

func (r *request) isData() bool {
	return r.kind == network.ResourceTypeXHR || r.kind == network.ResourceTypeFetch
}

func (r *request) isCode() bool {
	return r.kind == network.ResourceTypeScript || r.kind == network.ResourceTypeStylesheet ||
		r.kind == network.ResourceTypeDocument
}

// busyUntil is how long a call should still wait for the request.
func (r *request) busyUntil() time.Time {
	waits := r.tab.waits
	switch {
	case !r.awaited:
		return time.Time{}
	case !r.isData():
		return waits.deadline(latest(r.began, r.tab.get().progressed), codePatience)
	case r.heard.IsZero():
		return waits.deadline(r.began, dataPatience)
	default:
		return earliest(r.heard.Add(streamPause), waits.deadline(r.began, dataPatience))
	}
}

// A requestTracker follows the requests of all tabs, to say which a call should wait for.
type requestTracker struct {
	*core
	tabs      *tabSet
	logs      *logBook
	downloads *downloads

	mu   sync.Mutex
	open map[network.RequestID]*request
	// background counts, by shape, the requests that pages made between actions,
	// and finished those that the action under way has waited for.
	background, finished map[string]int
	// ourFrames has the frames that show a page the gate made.
	ourFrames map[protocol.FrameID]protocol.LoaderID
}

func newRequestTracker(c *core, tabs *tabSet, logs *logBook, downloads *downloads) *requestTracker {
	return &requestTracker{
		core: c, tabs: tabs, logs: logs, downloads: downloads,
		open: map[network.RequestID]*request{}, background: map[string]int{}, finished: map[string]int{},
		ourFrames: map[protocol.FrameID]protocol.LoaderID{},
	}
}

func (rt *requestTracker) follow(handlers cdp.Handlers) {
	cdp.On(handlers, network.RequestWillBeSent, rt.begin)
	cdp.On(handlers, network.ResponseReceived, func(_ cdp.Session, e *network.EventResponseReceived) { rt.answer(e) })
	cdp.On(handlers, network.DataReceived, func(_ cdp.Session, e *network.EventDataReceived) {
		rt.mu.Lock()
		defer rt.mu.Unlock()
		if r := rt.open[e.RequestID]; r != nil {
			r.heard = time.Now()
		}
	})
	cdp.On(handlers, network.LoadingFinished, func(_ cdp.Session, e *network.EventLoadingFinished) {
		rt.finish(e.RequestID, "")
	})
	cdp.On(handlers, network.LoadingFailed, func(session cdp.Session, e *network.EventLoadingFailed) {
		rt.finish(e.RequestID, e.ErrorText)
		if t := rt.tabs.of(session); t != nil && e.Canceled && string(t.get().pending) == string(e.RequestID) {
			rt.cancelNavigation(t)
		}
	})
	cdp.On(handlers, page.FrameNavigated, func(_ cdp.Session, e *page.EventFrameNavigated) {
		t := rt.tabs.withFrame(e.Frame.ID)
		rt.mu.Lock()
		defer rt.mu.Unlock()
		if rt.ourFrames[e.Frame.ID] != e.Frame.LoaderID {
			delete(rt.ourFrames, e.Frame.ID)
		}
		rt.dropLocked(func(r *request) bool { return r.tab == t && r.loader != e.Frame.LoaderID })
	})
	onSessionLost(handlers, rt.conn, func(session cdp.Session) {
		rt.mu.Lock()
		defer rt.mu.Unlock()
		rt.dropLocked(func(r *request) bool { return r.session == session })
	})
}

func (rt *requestTracker) dropLocked(affected func(*request) bool) {
	maps.DeleteFunc(rt.open, func(_ network.RequestID, r *request) bool { return affected(r) })
}

func (rt *requestTracker) begin(session cdp.Session, e *network.EventRequestWillBeSent) {
	t := rt.tabs.of(session)
	if t == nil || !isWebAddress(e.Request.URL) {
		return
	}
	isNavigation := e.Type == network.ResourceTypeDocument && e.FrameID == t.frame()
	if isNavigation {
		rt.tabs.beginNavigation(t, e.LoaderID)
	}
	r := &request{tab: t, session: session, loader: e.LoaderID, kind: e.Type, began: time.Now()}
	r.method, r.url = e.Request.Method, e.Request.URL
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if earlier := rt.open[e.RequestID]; earlier != nil && e.RedirectResponse != nil {
		earlier.status = int(e.RedirectResponse.Status)
		rt.logs.addRequest(earlier, "")
	}
	if len(rt.open) < maxRequestsFollowed {
		r.awaited = !isNavigation && rt.awaitsLocked(r)
		rt.open[e.RequestID] = r
	}
}

// awaitsLocked decides whether the action under way should wait for a new request.
func (rt *requestTracker) awaitsLocked(r *request) bool {
	underWay := rt.effects.get().underWay
	switch {
	case r.loader == "": // a worker's script, which ends unseen
		return false
	case !r.isData():
		return underWay && r.isCode()
	case underWay:
		return rt.background[r.shape()] < pollingRepeats && rt.finished[r.shape()] < pollingRepeats
	}
	if len(rt.background) >= maxRequestsFollowed {
		clear(rt.background)
	}
	rt.background[r.shape()]++
	return false
}

func (rt *requestTracker) answer(e *network.EventResponseReceived) {
	ours := headerValue(e.Response.Headers, wire.OurPageHeader)
	isDocument, t := e.Type == network.ResourceTypeDocument, rt.tabs.withFrame(e.FrameID)
	if isDocument && t != nil {
		t.change(func(s *tabState) { s.nextResponse = documentResponse{e.LoaderID, int(e.Response.Status), ours} })
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if isDocument && t == nil && ours != "" {
		rt.ourFrames[e.FrameID] = e.LoaderID
	}
	r := rt.open[e.RequestID]
	if r == nil {
		return
	}
	r.heard, r.status, r.faked = time.Now(), int(e.Response.Status), ours == wire.OurPageFaked
	if r.awaited && r.isData() { // a fetch whose body is never read never finishes
		rt.finished[r.shape()]++
	}
	if r.faked && r.isData() {
		rt.logs.noteFakedAnswer()
	}
	if r.isData() {
		r.logged = true
		rt.logs.addRequest(r, "")
	}
}

func (rt *requestTracker) finish(id network.RequestID, failure string) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	r := rt.open[id]
	if r == nil {
		return
	}
	delete(rt.open, id)
	if r.awaited && (!r.isData() || r.status == 0) {
		rt.finished[r.shape()]++
	}
	if r.awaited && !r.isData() {
		r.tab.change(func(s *tabState) { s.progressed = time.Now() })
	}
	if r.status != 0 && failure == "net::ERR_ABORTED" {
		failure = "" // it was answered, and the page did not read the body
	}
	if !r.logged || failure != "" {
		rt.logs.addRequest(r, failure)
	}
}

// cancelNavigation ends a navigation that gave no document. If its answer had a body, that becomes a download.
func (rt *requestTracker) cancelNavigation(t *tab) {
	state := t.get()
	answer := state.nextResponse
	isEmpty := answer.status == http.StatusNoContent || answer.status == http.StatusResetContent
	if answer.loader == state.pending && !isEmpty {
		rt.downloads.expect()
	}
	t.change(func(s *tabState) { s.pending = "" })
}

// busyUntil is how long the tab's requests should still be waited for.
func (rt *requestTracker) busyUntil(t *tab) (until time.Time) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	for _, r := range rt.open {
		if r.tab == t {
			until = latest(until, r.busyUntil())
		}
	}
	return until
}

// anyFinished reports whether the action under way has waited for a request.
func (rt *requestTracker) anyFinished() bool {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return len(rt.finished) > 0
}

// awaitAll has the call wait for every fetch under way that is no poll, where there is no action to tell by.
func (rt *requestTracker) awaitAll() {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	for _, r := range rt.open {
		r.awaited = r.isData() && rt.background[r.shape()] < pollingRepeats
	}
}

// release stops waiting for what an action started, and counts those with no answer yet.
func (rt *requestTracker) release() (unanswered int) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	for _, r := range rt.open {
		if r.awaited && r.heard.IsZero() && time.Since(r.began) >= dataPatience {
			unanswered++
		}
		r.awaited = false
	}
	clear(rt.finished)
	return unanswered
}

// isOurs reports whether a frame shows a page that the gate made.
func (rt *requestTracker) isOurs(frame protocol.FrameID) bool {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return rt.ourFrames[frame] != ""
}

func headerValue(headers network.Headers, name string) string {
	for key, value := range headers {
		if text, ok := value.(string); ok && strings.EqualFold(key, name) {
			return text
		}
	}
	return ""
}
