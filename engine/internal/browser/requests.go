package browser

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/theseus/theseus/internal/cdp"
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
	tab          *tab
	session      cdp.Session
	loader       protocol.LoaderID
	kind         network.ResourceType
	method, url  string
	began, heard time.Time
	status       int
	faked        bool
	// awaited is true when the action under way started it, and it does not look like polling.
	awaited bool
}

var digits = regexp.MustCompile(`[0-9.]{2,}|[0-9]`)

// shape is the same for each round of a poll, whatever its counters and timestamps.
func (r *request) shape() string {
	return r.method + " " + digits.ReplaceAllString(clip(r.url, 300), "")
}

func (r *request) isData() bool {
	return r.kind == network.ResourceTypeXHR || r.kind == network.ResourceTypeFetch
}

// busyUntil is how long a call should still wait for the request.
func (r *request) busyUntil() time.Time {
	switch {
	case !r.awaited:
		return time.Time{}
	case !r.isData():
		return latest(r.began, r.tab.progressed).Add(codePatience)
	case !r.heard.IsZero() && r.heard.Add(streamPause).Before(r.began.Add(dataPatience)):
		return r.heard.Add(streamPause)
	default:
		return r.began.Add(dataPatience)
	}
}

func (b *Browser) followRequests(handlers cdp.Handlers) {
	cdp.On(handlers, network.RequestWillBeSent, func(session cdp.Session, e *network.EventRequestWillBeSent) {
		t := b.tabOfLocked(session)
		if t == nil || !isWebAddress(e.Request.URL) || len(b.requests) >= maxRequestsFollowed {
			return
		}
		if earlier := b.requests[e.RequestID]; earlier != nil && e.RedirectResponse != nil {
			earlier.status = int(e.RedirectResponse.Status)
			b.logs.addRequestLocked(earlier, "")
		}
		r := &request{tab: t, session: session, loader: e.LoaderID, kind: e.Type, method: e.Request.Method, url: e.Request.URL, began: time.Now()}
		b.requests[e.RequestID] = r
		if e.Type == network.ResourceTypeDocument && e.FrameID == t.frame() {
			t.beginNavigationLocked(e.LoaderID)
			return
		}
		r.awaited = b.awaitsLocked(r)
	})
	cdp.On(handlers, network.ResponseReceived, func(_ cdp.Session, e *network.EventResponseReceived) {
		ours := headerValue(e.Response.Headers, wire.OurPageHeader)
		if r := b.requests[e.RequestID]; r != nil {
			r.heard, r.status, r.faked = time.Now(), int(e.Response.Status), ours == wire.OurPageFaked
			if b.action != nil && r.awaited && r.isData() { // a fetch whose body is never read never finishes
				b.action.finished[r.shape()]++
			}
			if r.faked && r.isData() {
				b.logs.lastFaked = r.heard
			}
		}
		if e.Type != network.ResourceTypeDocument {
			return
		}
		if t := b.tabWithFrameLocked(e.FrameID); t != nil {
			t.nextResponse = documentResponse{e.LoaderID, int(e.Response.Status), ours}
		} else if ours != "" {
			b.ourFrames[e.FrameID] = e.LoaderID
		}
	})
	cdp.On(handlers, network.DataReceived, func(_ cdp.Session, e *network.EventDataReceived) {
		if r := b.requests[e.RequestID]; r != nil {
			r.heard = time.Now()
		}
	})
	cdp.On(handlers, network.LoadingFinished, func(_ cdp.Session, e *network.EventLoadingFinished) {
		b.finishRequestLocked(e.RequestID, "")
	})
	cdp.On(handlers, network.LoadingFailed, func(session cdp.Session, e *network.EventLoadingFailed) {
		if t := b.tabOfLocked(session); t != nil && e.Canceled && string(t.pending) == string(e.RequestID) {
			if status := t.nextResponse.status; t.nextResponse.loader == t.pending && status != http.StatusNoContent && status != http.StatusResetContent {
				b.expectDownloadLocked()
			}
			t.pending = ""
		}
		b.finishRequestLocked(e.RequestID, e.ErrorText)
	})
}

// awaitsLocked decides whether the action under way should wait for a new request.
func (b *Browser) awaitsLocked(r *request) bool {
	isCode := r.kind == network.ResourceTypeScript || r.kind == network.ResourceTypeStylesheet || r.kind == network.ResourceTypeDocument
	if !r.isData() && !isCode || r.loader == "" { // a worker's script has no loader, and ends unseen
		return false
	}
	if b.action == nil {
		if r.isData() {
			if len(b.background) >= maxRequestsFollowed {
				clear(b.background)
			}
			b.background[r.shape()]++
		}
		return false
	}
	return isCode || b.background[r.shape()] < pollingRepeats && b.action.finished[r.shape()] < pollingRepeats
}

func (b *Browser) finishRequestLocked(id network.RequestID, failure string) {
	r := b.requests[id]
	if r == nil {
		return
	}
	delete(b.requests, id)
	if b.action != nil && r.awaited && (!r.isData() || r.status == 0) {
		b.action.finished[r.shape()]++
	}
	if r.awaited && !r.isData() {
		r.tab.progressed = time.Now()
	}
	if r.status != 0 && failure == "net::ERR_ABORTED" {
		failure = "" // it was answered, and the page did not read the body
	}
	b.logs.addRequestLocked(r, failure)
}

// requestsBusyLocked is how long the tab's requests should still be waited for.
func (b *Browser) requestsBusyLocked(t *tab) (until time.Time) {
	for _, r := range b.requests {
		if r.tab == t && r.busyUntil().After(until) {
			until = r.busyUntil()
		}
	}
	return until
}

// releaseRequestsLocked stops waiting for what an action started, and counts those with no answer yet.
func (b *Browser) releaseRequestsLocked() (unanswered int) {
	for _, r := range b.requests {
		if r.awaited && r.heard.IsZero() && time.Since(r.began) >= dataPatience {
			unanswered++
		}
		r.awaited = false
	}
	return unanswered
}

func headerValue(headers network.Headers, name string) string {
	for key, value := range headers {
		if text, ok := value.(string); ok && strings.EqualFold(key, name) {
			return text
		}
	}
	return ""
}
