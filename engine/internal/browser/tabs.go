package browser

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// maxTabs keeps a page that opens tabs without end from using up the container.
const maxTabs = 12

// A tab is one page target. Browser.mu guards the fields after session.
type tab struct {
	browser *Browser
	id      target.ID
	number  int
	session cdp.Session

	// previous was current when this tab opened, and is again when it closes.
	previous *tab
	// heard is when the tab last sent news of a document or a request.
	heard time.Time
	// surveying is true while the reader walks one of its documents.
	surveying bool
	// fresh is true until the tab has shown a document of its own.
	fresh     bool
	announced bool
	crashed   bool
	closed    bool
	navigation
}

// A remoteFrame is a frame in another process than its parent, and so with a session of its own.
type remoteFrame struct {
	tab     *tab
	session cdp.Session
}

func (t *tab) frame() protocol.FrameID { return protocol.FrameID(t.id) }

func (b *Browser) currentTab() *tab { return locked(b, func() *tab { return b.current }) }

func autoAttach(targetTypes ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	for _, targetType := range targetTypes {
		params.Filter = append(params.Filter, target.Filter{{Type: targetType}}...)
	}
	return params
}

func (b *Browser) followTargets(handlers cdp.Handlers) {
	cdp.On(handlers, target.AttachedToTarget, func(parent cdp.Session, e *target.EventAttachedToTarget) {
		session := b.conn.Session(e.SessionID)
		if e.TargetInfo.Type == "page" && !b.storage.adoptLocked(e.TargetInfo, session) {
			b.addTabLocked(e.TargetInfo, session)
		} else if t := b.tabOfLocked(parent); t != nil && e.TargetInfo.Type == "iframe" {
			b.remoteFrames[protocol.FrameID(e.TargetInfo.TargetID)] = remoteFrame{t, session}
			b.enableDomainsLocked(session)
		}
		cdp.Send(session, runtime.RunIfWaitingForDebugger, protocol.Empty{})
	})
	cdp.On(handlers, target.DetachedFromTarget, func(_ cdp.Session, e *target.EventDetachedFromTarget) {
		session := b.conn.Session(e.SessionID)
		b.dropSessionLocked(session)
		maps.DeleteFunc(b.remoteFrames, func(_ protocol.FrameID, frame remoteFrame) bool { return frame.session == session })
		if t := b.tabOfLocked(session); t != nil {
			b.removeTabLocked(t)
		}
	})
	cdp.On(handlers, inspector.TargetCrashed, func(session cdp.Session, _ *inspector.EventTargetCrashed) {
		if t := b.tabOfLocked(session); t != nil && t.session == session {
			t.crashed = true
			t.endNavigationLocked()
			b.forgetDialogsLocked(t)
			if t == b.current {
				b.interruptLocked(errCrashed)
			}
		}
		b.dropSessionLocked(session)
	})
	cdp.On(handlers, page.WindowOpen, func(_ cdp.Session, e *page.EventWindowOpen) {
		if isWebAddress(e.URL) {
			b.popupExpected = time.Now().Add(navigationStartGrace)
		}
	})
}

func (b *Browser) enableDomainsLocked(session cdp.Session) {
	cdp.Send(session, page.Enable, page.EnableParams{})
	cdp.Send(session, network.Enable, b.networkBuffersLocked())
	cdp.Send(session, runtime.Enable, protocol.Empty{})
	cdp.Send(session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	// Chromium pauses a new worker even when the filter leaves it out, so workers are attached to be set going.
	cdp.Send(session, target.SetAutoAttach, autoAttach("iframe", "worker", "worklet"))
}

// addTabLocked follows a new tab and makes it current. It is announced once it is known to stay.
func (b *Browser) addTabLocked(info *target.Info, session cdp.Session) {
	b.tabsOpened++
	t := &tab{browser: b, id: info.TargetID, number: b.tabsOpened, session: session, previous: b.current, fresh: true}
	t.navigation = navigation{url: "about:blank", parsed: true, loaded: true}
	t.announced = b.current == nil
	b.tabs = append(b.tabs, t)
	if len(b.tabs) > maxTabs {
		b.notify(wire.NoticeTab, fmt.Sprintf("A new tab was closed: at most %d may be open.", maxTabs), "")
		b.closeTabLocked(t)
		return
	}
	b.activateLocked(t)
	b.enableDomainsLocked(session)
	// Focus emulation is left off: sent while a first navigation is under way, it crashes the tab.
	cdp.Send(session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: int64(b.setup.Width), Height: int64(b.setup.Height), DeviceScaleFactor: 1,
	})
}

// awaitStart returns once a new tab has its blank page, which would otherwise cancel a navigation.
func (t *tab) awaitStart(ctx context.Context) error {
	_, err := cdp.Call(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	return err
}

// activateLocked makes a tab current, and gives it the focus, without which its page gets no focus events.
func (b *Browser) activateLocked(t *tab) {
	b.current = t
	cdp.Send(t.session, page.BringToFront, protocol.Empty{})
}

func (b *Browser) announceLocked(t *tab) {
	if !t.announced && !t.closed {
		t.announced = true
		b.notify(wire.NoticeTab, fmt.Sprintf("A new tab opened: tab %d is now current.", t.number), "")
	}
}

// closeTabLocked stops using a tab at once. It stays in b.tabs until the browser
// has closed it, so that the boundary still knows its requests for a tab's.
func (b *Browser) closeTabLocked(t *tab) {
	cdp.Send(b.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id})
	b.retireLocked(t)
}

func (b *Browser) removeTabLocked(t *tab) {
	b.retireLocked(t)
	b.tabs = slices.DeleteFunc(b.tabs, func(other *tab) bool { return other == t })
}

func (b *Browser) retireLocked(t *tab) {
	if t.closed {
		return
	}
	t.closed = true
	t.endNavigationLocked()
	b.forgetDialogsLocked(t)
	open := b.openTabsLocked()
	switch {
	case b.current != t:
	case len(open) == 0: // the page closed the only tab
		home := "about:blank"
		if b.confinement != nil {
			home = b.confinement.Home
		}
		b.popupExpected = time.Now().Add(navigationStartGrace)
		cdp.Send(b.root, target.CreateTarget, target.CreateTargetParams{URL: home})
	case slices.Contains(open, t.previous):
		b.activateLocked(t.previous)
	default:
		b.activateLocked(open[len(open)-1])
	}
	if t.announced && len(open) > 0 {
		b.notify(wire.NoticeTab, fmt.Sprintf("Tab %d closed; tab %d is current.", t.number, b.current.number), "")
	}
	t.previous = nil
}

func (b *Browser) openTabsLocked() []*tab {
	return slices.DeleteFunc(slices.Clone(b.tabs), func(t *tab) bool { return t.closed })
}

// tabOfLocked returns the tab that a session's target is, or is a frame of.
func (b *Browser) tabOfLocked(session cdp.Session) *tab {
	for _, t := range b.tabs {
		if t.session == session {
			return t
		}
	}
	for _, frame := range b.remoteFrames {
		if frame.session == session {
			return frame.tab
		}
	}
	return nil
}

// tabWithFrameLocked returns the tab whose top frame this is, or nil.
func (b *Browser) tabWithFrameLocked(frame protocol.FrameID) *tab {
	for _, t := range b.tabs {
		if t.frame() == frame {
			return t
		}
	}
	return nil
}

func (t *tab) sessionsLocked() []cdp.Session {
	sessions := []cdp.Session{t.session}
	for _, frame := range t.browser.remoteFrames {
		if frame.tab == t {
			sessions = append(sessions, frame.session)
		}
	}
	return sessions
}

func (b *Browser) dropSessionLocked(session cdp.Session) {
	session.Abandon()
	b.dropWorldsLocked(func(w *world) bool { return w.session == session })
	maps.DeleteFunc(b.requests, func(_ network.RequestID, r *request) bool { return r.session == session })
}

func (b *Browser) listTabs(ctx context.Context, _ wire.None) ([]wire.Tab, error) {
	targets, err := cdp.Call(ctx, b.root, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var tabs []wire.Tab
	for _, t := range b.openTabsLocked() {
		listed := wire.Tab{Number: t.number, URL: t.url, Current: t == b.current}
		if i := slices.IndexFunc(targets.TargetInfos, func(info *target.Info) bool { return info.TargetID == t.id }); i >= 0 && b.insideLocked(t.url) {
			listed.Title = targets.TargetInfos[i].Title
		}
		tabs = append(tabs, listed)
	}
	return tabs, nil
}

func (a *action) switchTab(context.Context) (err error) {
	a.browser.update(func() {
		var t *tab
		if t, err = a.browser.numberedTabLocked(a.Index); err == nil {
			a.browser.activateLocked(t)
		}
	})
	return err
}

func (a *action) closeTab(context.Context) (err error) {
	b := a.browser
	b.update(func() {
		t := b.current
		if a.Index != 0 {
			t, err = b.numberedTabLocked(a.Index)
		}
		if err == nil && len(b.openTabsLocked()) == 1 {
			err = wire.Faultf(wire.FaultInput, "this is the only tab; session_end closes the browser")
		}
		if err == nil {
			b.closeTabLocked(t)
		}
	})
	return err
}

func (b *Browser) numberedTabLocked(number int) (*tab, error) {
	var numbers []int
	for _, t := range b.openTabsLocked() {
		if t.number == number {
			return t, nil
		}
		numbers = append(numbers, t.number)
	}
	return nil, wire.Faultf(wire.FaultInput, "there is no tab %d; the open tabs are %v", number, numbers)
}
