package browser

import (
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// navigationStartGrace is how long a navigation that was asked for may take to start. Some never do.
	navigationStartGrace = time.Second
	// maxRefreshDelay is the longest a start page's refresh is waited for. A later one is followed when it comes.
	maxRefreshDelay = 10 * time.Second
)

type scheduledNavigation struct {
	Frame   protocol.FrameID `json:"frameId"`
	Seconds float64          `json:"delay"`
	Reason  string           `json:"reason"`
	URL     string           `json:"url"`
}

// frameScheduledNavigation is missing from cdproto, but no other event tells of a refresh before it fires.
var frameScheduledNavigation = protocol.Event[scheduledNavigation]{Method: "Page.frameScheduledNavigation"}

func isWebAddress(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}

// followNavigation keeps track of where each tab is, and where it is going.
func (s *tabSet) followNavigation(handlers cdp.Handlers) {
	openTab := func(frame protocol.FrameID) *tab {
		return s.find(func(t *tab) bool { return t.frame() == frame && !t.get().closed })
	}
	change := func(t *tab, edit func(*tabState)) {
		if t != nil {
			t.change(edit)
		}
	}
	cdp.On(handlers, page.FrameRequestedNavigation, func(_ cdp.Session, e *page.EventFrameRequestedNavigation) {
		switch {
		case !isWebAddress(e.URL), e.Disposition == page.ClientNavigationDispositionDownload:
		case e.Disposition == page.ClientNavigationDispositionCurrentTab:
			change(openTab(e.FrameID), (*tabState).expectNavigation)
		default:
			s.expectPopup()
		}
	})
	cdp.On(handlers, frameScheduledNavigation, func(_ cdp.Session, e *scheduledNavigation) {
		isRefresh := e.Reason == "httpHeaderRefresh" || e.Reason == "metaTagRefresh"
		change(openTab(e.Frame), func(state *tabState) {
			if isRefresh && e.Seconds <= maxRefreshDelay.Seconds() && originOf(e.URL) != originOf(state.url) {
				state.refreshDue = time.Now().Add(time.Duration(e.Seconds * float64(time.Second)))
			}
		})
	})
	cdp.On(handlers, page.FrameStartedNavigating, func(_ cdp.Session, e *page.EventFrameStartedNavigating) {
		staysInDocument := strings.HasSuffix(strings.ToLower(string(e.NavigationType)), "samedocument")
		if t := openTab(e.FrameID); t != nil && !staysInDocument {
			s.beginNavigation(t, e.LoaderID)
		}
	})
	cdp.On(handlers, page.FrameNavigated, func(_ cdp.Session, e *page.EventFrameNavigated) {
		if t := openTab(e.Frame.ID); t != nil {
			s.commit(t, e.Frame)
		}
	})
	cdp.On(handlers, page.NavigatedWithinDocument, func(_ cdp.Session, e *page.EventNavigatedWithinDocument) {
		change(openTab(e.FrameID), func(state *tabState) { state.url, state.expected = e.URL, time.Time{} })
	})
	cdp.On(handlers, page.FrameStoppedLoading, func(_ cdp.Session, e *page.EventFrameStoppedLoading) {
		change(openTab(e.FrameID), func(state *tabState) {
			if state.pending == "" || state.parsed && state.loaded {
				state.pending, state.parsed, state.loaded = "", true, true
			}
		})
	})
	cdp.On(handlers, page.DomContentEventFired, func(session cdp.Session, _ *page.EventDomContentEventFired) {
		change(s.withSession(session), func(state *tabState) { state.parsed = true })
	})
	cdp.On(handlers, page.LoadEventFired, func(session cdp.Session, _ *page.EventLoadEventFired) {
		change(s.withSession(session), func(state *tabState) { state.parsed, state.loaded = true, true })
	})
}

func (s *tabSet) beginNavigation(t *tab, loader protocol.LoaderID) {
	t.change(func(state *tabState) {
		if state.pending != loader {
			state.pending, state.started, state.expected = loader, time.Now(), time.Time{}
		}
	})
	if t.get().fresh {
		s.popupExpected.set(time.Time{})
	}
}

// commit notes that a tab shows a new document.
func (s *tabSet) commit(t *tab, frame *protocol.Frame) {
	s.documents++
	before := t.get()
	shown := shownDocument{url: frame.URL + frame.URLFragment, document: s.documents, arrived: time.Now()}
	if before.nextResponse.loader == frame.LoaderID {
		shown.response = before.nextResponse
	}
	if frame.UnreachableURL != "" {
		shown.url = frame.UnreachableURL
	}
	if frame.UnreachableURL != "" && shown.response.status == 0 {
		shown.response.ours = wire.OurPageFailure // the browser's own error page
	}
	s.causes.tracker.Loaded(t.number, shown.url)
	hasOwnPage := shown.url != blankPage
	if hasOwnPage {
		s.announce(t)
	}
	t.change(func(state *tabState) {
		state.shownDocument, state.crashed, state.expected = shown, false, time.Time{}
		state.fresh = state.fresh && !hasOwnPage
		if state.pending == frame.LoaderID {
			state.pending = ""
		}
	})
	if before.fresh && hasOwnPage {
		s.popupExpected.set(time.Time{})
	}
}
