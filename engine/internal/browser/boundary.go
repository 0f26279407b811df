package browser

import (
	"context"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// inputEcho is how long after real input a navigation may still be its doing.
// It is as long as the browser lets a page use a click to open a pop-up.
const inputEcho = 5 * time.Second

func (b *Browser) confine(ctx context.Context, confinement wire.Confinement) (wire.None, error) {
	b.update(func() { b.confinement = &confinement })
	// The pages of a sign-in are not for the agent to go back to. This fails
	// in the middle of a navigation, and history checks each entry anyway.
	_, _ = cdp.Call(ctx, b.currentTab().session, page.ResetNavigationHistory, protocol.Empty{})
	return wire.None{}, nil
}

func (b *Browser) insideLocked(url string) bool {
	if b.confinement == nil || url == "about:blank" || strings.HasPrefix(url, "about:blank#") {
		return true
	}
	return b.confinement.Boundary.Contains(strings.TrimPrefix(url, "blob:"))
}

func (b *Browser) locationLocked() wire.Location {
	return wire.Location{URL: b.current.url, Inside: b.insideLocked(b.current.url), Ours: b.current.response.ours}
}

// followBoundary judges each document request, and each hop of a redirect, before it leaves.
func (b *Browser) followBoundary(handlers cdp.Handlers) {
	cdp.On(handlers, fetch.RequestPaused, func(session cdp.Session, e *fetch.EventRequestPaused) {
		if b.storage.answerLocked(session, e) {
			return
		}
		t := b.tabWithFrameLocked(e.FrameID)
		if t != nil && (t.closed || !b.admitsLocked(t, e.Request.URL)) {
			// Aborted, unlike any other reason, leaves the tab on the page it had.
			cdp.Send(session, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
			b.stopLocked(t, e.Request.URL)
			return
		}
		if t != nil {
			b.notify(wire.NoticeVisit, "", e.Request.URL)
		}
		cdp.Send(session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	})
}

// admitsLocked lets a tab leave the boundary only when its page does so by itself, as a late sign-in does.
func (b *Browser) admitsLocked(t *tab, url string) bool {
	switch {
	case b.insideLocked(url):
		return true
	case b.action != nil:
		return b.action.Unconfined && t == b.current && t.announced
	default:
		return !t.fresh && t == b.current && time.Since(b.lastInput) > inputEcho
	}
}

func (b *Browser) stopLocked(t *tab, url string) {
	if t.closed {
		return
	}
	t.endNavigationLocked()
	if b.action != nil && !b.action.Unconfined {
		b.action.stopped = url
	} else {
		b.notify(wire.NoticeStopped, "", url)
	}
	if t.fresh && len(b.openTabsLocked()) > 1 {
		b.popupExpected = time.Time{}
		b.closeTabLocked(t)
	}
}

func boundaryFault(url string) error {
	return wire.Faultf(wire.FaultBoundary, "%s is outside the boundary, so the navigation was stopped and the page stays where it was", originOf(url))
}

// originOf names a place without its path, which may hold secrets.
func originOf(url string) string {
	if origin, err := weburl.OriginOf(strings.TrimPrefix(url, "blob:")); err == nil {
		return origin.String()
	}
	scheme, _, _ := strings.Cut(url, ":")
	return "a " + clip(scheme, 20) + ": address"
}

// usableTab returns the current tab once its page may be read and used.
func (b *Browser) usableTab(ctx context.Context) (*tab, error) {
	t, err := b.liveTab(ctx)
	if err != nil {
		return nil, err
	}
	return t, b.checkInside(t)
}

func (b *Browser) checkInside(t *tab) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.insideLocked(t.url) {
		return wire.Faultf(wire.FaultOutside, "the page is at %s, outside the boundary", originOf(t.url))
	}
	return nil
}

// liveTab returns the current tab once it has a document that can answer.
func (b *Browser) liveTab(ctx context.Context) (*tab, error) {
	for {
		if _, err := b.waitFor(ctx, hangTimeout, func() bool { return !b.current.closed }); err != nil {
			return nil, err
		}
		t := b.currentTab()
		if locked(b, func() bool { return len(b.dialogs) > 0 }) {
			return nil, errDialog
		}
		if err := b.awaitCommit(ctx, t); err != nil {
			return nil, err
		}
		if locked(b, func() bool { return t.crashed }) {
			return nil, errCrashed
		}
		if t == b.currentTab() {
			return t, nil
		}
	}
}

// turnBack deals with an action that got off the boundary with no request to stop,
// as when a service worker answers: a new tab is closed, and the last one goes to the start page.
func (a *action) turnBack(ctx context.Context) error {
	b := a.browser
	var t *tab
	var url, home string
	b.update(func() {
		t, url, home = b.current, b.current.url, b.confinement.Home
		if t.number > a.tabsBefore && len(b.openTabsLocked()) > 1 {
			b.closeTabLocked(t)
			t = nil
		}
	})
	if t != nil && a.load(ctx, a.leave(ctx), page.NavigateParams{URL: home}) == nil {
		_ = a.settle(ctx) // the next call finds whatever went wrong here
	}
	return wire.Faultf(wire.FaultBoundary, "the action led to %s, outside the boundary, and the browser has left it again", originOf(url))
}
