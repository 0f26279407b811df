package browser

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// navigationStartGrace is how long a navigation that was asked for may take to start. Some never do.
const navigationStartGrace = time.Second

// navigation is where a tab is, and where it is going.
type navigation struct {
	url      string
	document int
	response documentResponse
	// arrived is when the document was committed; parsed and loaded follow its two events.
	arrived time.Time
	// progressed is when the document last got something it was waiting for.
	progressed     time.Time
	parsed, loaded bool

	// expected is how long to wait for a navigation that was asked for.
	expected time.Time
	// pending is the navigation under way, if any, and started when it began.
	pending protocol.LoaderID
	started time.Time
	// nextResponse is the answer to the pending navigation.
	nextResponse documentResponse
}

type documentResponse struct {
	loader protocol.LoaderID
	status int
	// ours is the value of wire.OurPageHeader.
	ours string
}

func (n *navigation) endNavigationLocked() { n.pending, n.expected = "", time.Time{} }

func isWebAddress(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}

func (b *Browser) followNavigation(handlers cdp.Handlers) {
	onTab := func(frame protocol.FrameID, change func(*tab)) {
		if t := b.tabWithFrameLocked(frame); t != nil && !t.closed {
			change(t)
		}
	}
	cdp.On(handlers, page.FrameRequestedNavigation, func(_ cdp.Session, e *page.EventFrameRequestedNavigation) {
		if !isWebAddress(e.URL) {
			return
		}
		switch e.Disposition {
		case page.ClientNavigationDispositionCurrentTab:
			onTab(e.FrameID, func(t *tab) { t.expected = time.Now().Add(navigationStartGrace) })
		case page.ClientNavigationDispositionDownload:
			b.expectDownloadLocked()
		default:
			b.popupExpected = time.Now().Add(navigationStartGrace)
		}
	})
	cdp.On(handlers, page.FrameStartedNavigating, func(_ cdp.Session, e *page.EventFrameStartedNavigating) {
		if !strings.HasSuffix(strings.ToLower(string(e.NavigationType)), "samedocument") {
			onTab(e.FrameID, func(t *tab) { t.beginNavigationLocked(e.LoaderID) })
		}
	})
	cdp.On(handlers, page.FrameNavigated, func(_ cdp.Session, e *page.EventFrameNavigated) {
		b.dropWorldsLocked(func(w *world) bool { return w.frame == e.Frame.ID })
		if b.ourFrames[e.Frame.ID] != e.Frame.LoaderID {
			delete(b.ourFrames, e.Frame.ID)
		}
		onTab(e.Frame.ID, func(t *tab) { b.commitLocked(t, e.Frame) })
	})
	cdp.On(handlers, page.FrameDetached, func(_ cdp.Session, e *page.EventFrameDetached) {
		b.dropWorldsLocked(func(w *world) bool { return w.frame == e.FrameID })
	})
	cdp.On(handlers, page.NavigatedWithinDocument, func(_ cdp.Session, e *page.EventNavigatedWithinDocument) {
		onTab(e.FrameID, func(t *tab) { t.url, t.expected = e.URL, time.Time{} })
	})
	cdp.On(handlers, page.FrameStoppedLoading, func(_ cdp.Session, e *page.EventFrameStoppedLoading) {
		onTab(e.FrameID, func(t *tab) {
			if t.pending == "" || t.parsed && t.loaded {
				t.pending, t.parsed, t.loaded = "", true, true
			}
		})
	})
	cdp.On(handlers, page.DomContentEventFired, func(session cdp.Session, _ *page.EventDomContentEventFired) {
		if t := b.tabOfLocked(session); t != nil && t.session == session {
			t.parsed = true
		}
	})
	cdp.On(handlers, page.LoadEventFired, func(session cdp.Session, _ *page.EventLoadEventFired) {
		if t := b.tabOfLocked(session); t != nil && t.session == session {
			t.parsed, t.loaded = true, true
		}
	})
}

func (t *tab) beginNavigationLocked(loader protocol.LoaderID) {
	if t.pending != loader {
		t.pending, t.started, t.expected = loader, time.Now(), time.Time{}
	}
	if t.fresh {
		t.browser.popupExpected = time.Time{}
	}
}

func (b *Browser) commitLocked(t *tab, frame *protocol.Frame) {
	b.documents++
	t.url, t.document, t.arrived = frame.URL+frame.URLFragment, b.documents, time.Now()
	if frame.UnreachableURL != "" {
		t.url = frame.UnreachableURL
	}
	t.response = documentResponse{}
	if t.nextResponse.loader == frame.LoaderID {
		t.response = t.nextResponse
	}
	if frame.UnreachableURL != "" && t.response.status == 0 {
		t.response.ours = wire.OurPageFailure // the browser's own error page
	}
	if t.pending == frame.LoaderID {
		t.pending = ""
	}
	t.parsed, t.loaded, t.crashed, t.expected = false, false, false, time.Time{}
	b.dropWorldsLocked(func(w *world) bool { return w.tab == t })
	maps.DeleteFunc(b.requests, func(_ network.RequestID, r *request) bool { return r.tab == t && r.loader != frame.LoaderID })
	b.logs.newDocumentLocked(t.session)
	if t.url != "about:blank" {
		if t.fresh {
			b.popupExpected = time.Time{}
		}
		t.fresh = false
		b.announceLocked(t)
	}
}

// awaitCommit waits while the tab is between documents. It fails with errSlow when the server takes too long.
func (b *Browser) awaitCommit(ctx context.Context, t *tab) error {
	_, err := b.waitWhile(ctx, func() time.Time {
		if t.pending != "" {
			return t.started.Add(b.setup.NavigationTimeout)
		}
		return t.expected
	})
	if err == nil && locked(b, func() bool { return t.pending != "" && time.Since(t.started) >= b.setup.NavigationTimeout }) {
		err = errSlow
	}
	return err
}

func (a *action) navigate(ctx context.Context) error {
	b := a.browser
	if !isWebAddress(a.Text) {
		return wire.Faultf(wire.FaultInput, "only http and https addresses can be opened")
	}
	if !a.Unconfined && !locked(b, func() bool { return b.insideLocked(a.Text) }) {
		return boundaryFault(a.Text)
	}
	if a.NewTab {
		return a.openInNewTab(ctx, a.Text, "")
	}
	return a.load(ctx, a.leave(ctx), page.NavigateParams{URL: a.Text})
}

// leave readies the current tab for a navigation that the agent asked for by name,
// which neither a dialog nor a stuck script may hold up.
func (a *action) leave(ctx context.Context) *tab {
	b := a.browser
	t := b.currentTab()
	var blocked, live bool
	b.update(func() {
		a.leaving, a.leavingDocument = t, t.document
		blocked, live = len(b.dialogs) > 0, !t.crashed && !t.fresh && t.pending == ""
		for len(b.dialogs) > 0 {
			b.answerLocked(b.dialogs[0], false, "")
		}
	})
	if (blocked || live) && !t.answers(ctx) && !b.stopScript(ctx, t) {
		b.update(func() { b.interrupt = nil }) // this crash is ours
		cdp.Send(t.session, page.Crash, protocol.Empty{})
		_, _ = b.waitFor(ctx, hangTimeout, func() bool { return t.crashed }) // the navigation reports a tab that is still stuck
	}
	return t
}

func (a *action) load(ctx context.Context, t *tab, params page.NavigateParams) error {
	b := a.browser
	a.announceInput()
	ctx, cancel := context.WithTimeoutCause(ctx, locked(b, func() time.Duration { return b.setup.NavigationTimeout }), errSlow)
	defer cancel()
	before := locked(b, func() int { return t.document })
	result, err := cdp.Call(ctx, t.session, page.Navigate, params)
	switch {
	case err != nil && !errors.Is(err, errSlow) && strings.Contains(err.Error(), "invalid URL"):
		return wire.Faultf(wire.FaultInput, "that is not an address a browser can open")
	case err != nil:
		return err
	case result.ErrorText == "net::ERR_ABORTED": // a download, an empty answer or the boundary
		return nil
	case result.ErrorText != "" && result.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		a.failure = wire.Faultf(wire.FaultNetwork, "the page did not load: %s", result.ErrorText)
	}
	if result.LoaderID != "" {
		_, err = b.waitFor(ctx, hangTimeout, func() bool { return t.document != before || t.closed })
	}
	return err
}

func (a *action) openInNewTab(ctx context.Context, url, referrer string) error {
	b := a.browser
	if locked(b, func() int { return len(b.tabs) }) >= maxTabs {
		return wire.Faultf(wire.FaultInput, "%d tabs are open, which is the most; close one with tabs", maxTabs)
	}
	created, err := cdp.Call(ctx, b.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	if err != nil {
		return err
	}
	var t *tab
	if _, err := b.waitFor(ctx, hangTimeout, func() bool {
		t = b.tabWithFrameLocked(protocol.FrameID(created.TargetID))
		return t != nil
	}); err != nil || t == nil {
		return errors.Join(err, cdp.ErrDetached)
	}
	if err := t.awaitStart(ctx); err != nil {
		return err
	}
	if err := a.load(ctx, t, page.NavigateParams{URL: url, Referrer: referrer}); !errors.Is(err, cdp.ErrDetached) {
		return err
	}
	return nil // the boundary or a download closed it
}

func (a *action) history(ctx context.Context) error {
	b := a.browser
	t := a.leave(ctx)
	expect := func() {
		a.announceInput()
		b.update(func() { t.expected = time.Now().Add(navigationStartGrace) })
	}
	if a.Text == "reload" {
		expect()
		_, err := ask(ctx, t, t.session, page.Reload, page.ReloadParams{})
		return err
	}
	history, err := cdp.Call(ctx, t.session, page.GetNavigationHistory, protocol.Empty{})
	if err != nil {
		return err
	}
	to := int(history.CurrentIndex) + 1
	if a.Text == "back" {
		to -= 2
	}
	if to < 0 || to >= len(history.Entries) || history.Entries[to].URL == "about:blank" {
		return wire.Faultf(wire.FaultInput, "this tab has no page to go %s to", a.Text)
	}
	if entry := history.Entries[to]; !locked(b, func() bool { return b.insideLocked(entry.URL) }) {
		return wire.Faultf(wire.FaultInput, "the page to go %s to is outside the boundary; use navigate", a.Text)
	}
	expect()
	_, err = ask(ctx, t, t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[to].ID})
	return err
}
