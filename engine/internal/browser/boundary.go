package browser

import (
	"context"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/wire"
)

// inputEcho is how long after real input a navigation may still be its doing.
// It is as long as the browser lets a page use a click to open a pop-up.
const inputEcho = 5 * time.Second

// The boundary judges each document request, and each hop of a redirect, before it leaves.
type boundary struct {
	*core
	tabs    *tabSet
	storage *storagePage
	// lastInput is when the current document last got real input.
	lastInput guarded[time.Time]
}

func (b *boundary) follow(handlers cdp.Handlers) {
	cdp.On(handlers, fetch.RequestPaused, func(session cdp.Session, e *fetch.EventRequestPaused) {
		if b.storage.answer(session, e) {
			return
		}
		t := b.tabs.withFrame(e.FrameID)
		if t != nil && (t.get().closed || !b.admits(t, e.Request.URL)) {
			b.stop(t, e.Request.URL)
			// Aborted, unlike any other reason, leaves the tab on the page it had.
			refusal := fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted}
			cdp.Send(session, fetch.FailRequest, refusal)
			return
		}
		if t != nil {
			b.notify(wire.NoticeVisit, "", e.Request.URL)
		}
		cdp.Send(session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	})
}

// admits lets a tab leave the boundary only when its page does so by itself, as a late sign-in does.
func (b *boundary) admits(t *tab, url string) bool {
	state, action := t.get(), b.effects.get()
	switch {
	case b.tabs.inside(url):
		return true
	case t != b.tabs.current():
		return false
	case action.underWay:
		return action.unconfined && state.announced
	default:
		return !state.fresh && !isToCome(b.waits.deadline(b.lastInput.get(), inputEcho))
	}
}

// stop reports a navigation that is not admitted: as the action's fault, or else as a notice.
func (b *boundary) stop(t *tab, url string) {
	if t.get().closed {
		return
	}
	var byAction bool
	b.effects.change(func(e *effects) {
		byAction = e.underWay && !e.unconfined
		if byAction {
			e.stopped = url
		}
	})
	if !byAction {
		b.notify(wire.NoticeStopped, "", url)
	}
	b.tabs.abandonNavigation(t)
}

func (s *tabSet) confine(ctx context.Context, confinement wire.Confinement) (wire.None, error) {
	s.confinement.Store(&confinement)
	// The pages of a sign-in are not for the agent to go back to. This fails
	// in the middle of a navigation, and history checks each entry anyway.
	_, _ = cdp.Call(ctx, s.current().session, page.ResetNavigationHistory, protocol.Empty{})
	return wire.None{}, nil
}

// home is the page to go to when a tab has lost its own.
func (s *tabSet) home() string {
	if confinement := s.confinement.Load(); confinement != nil {
		return confinement.Home
	}
	return blankPage
}

func (s *tabSet) inside(url string) bool {
	confinement := s.confinement.Load()
	if confinement == nil || url == blankPage || strings.HasPrefix(url, blankPage+"#") {
		return true
	}
	return confinement.Boundary.Contains(strings.TrimPrefix(url, "blob:"))
}

func (s *tabSet) checkInside(t *tab) error {
	if url := t.get().url; !s.inside(url) {
		return wire.Faultf(wire.FaultOutside, "the page is at %s, outside the boundary", originOf(url))
	}
	return nil
}

func (s *tabSet) location() wire.Location {
	state := s.current().get()
	return wire.Location{URL: state.url, Inside: s.inside(state.url), Ours: state.response.ours}
}

func boundaryFault(url string) error {
	const message = "%s is outside the boundary, so the navigation was stopped and the page stays where it was"
	return wire.Faultf(wire.FaultBoundary, message, originOf(url))
}

// originOf names a place without its path, which may hold secrets.
func originOf(url string) string {
	if origin, err := weburl.OriginOf(strings.TrimPrefix(url, "blob:")); err == nil {
		return origin.String()
	}
	scheme, _, _ := strings.Cut(url, ":")
	return "a " + cut.Bytes(scheme, 20) + ": address"
}
