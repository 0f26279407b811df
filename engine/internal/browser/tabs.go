package browser

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// maxTabs keeps a page that opens tabs without end from using up the container.
const maxTabs = 12

// A tabSet is the browser's tabs, and which of them is current.
type tabSet struct {
	*core
	turn     *turn
	storage  *storagePage
	emulator *emulator
	// confinement is nil until the boundary is set.
	confinement atomic.Pointer[wire.Confinement]
	// popupExpected is how long to wait for a tab that was asked for.
	popupExpected guarded[time.Time]
	// documents counts those of all tabs. Only events touch it.
	documents int

	mu sync.Mutex
	// all has a closed tab too until Chromium has closed it, so that the boundary still knows its requests.
	all    []*tab
	active *tab
	opened int
}

// current returns the current tab, which is nil only before the first has opened.
func (s *tabSet) current() *tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.active
}

// everOpened is the number of the newest tab.
func (s *tabSet) everOpened() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.opened
}

func (s *tabSet) open() []*tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.all), func(t *tab) bool { return t.get().closed })
}

func (s *tabSet) find(isIt func(*tab) bool) *tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.all, isIt); i >= 0 {
		return s.all[i]
	}
	return nil
}

// of returns the tab that a session's target is, or is a frame of, or nil.
func (s *tabSet) of(session cdp.Session) *tab {
	return s.find(func(t *tab) bool { return t.owns(session) })
}

// withSession returns the tab whose own session this is, or nil.
func (s *tabSet) withSession(session cdp.Session) *tab {
	return s.find(func(t *tab) bool { return t.session == session })
}

// withFrame returns the tab whose top frame this is, or nil.
func (s *tabSet) withFrame(frame protocol.FrameID) *tab {
	return s.find(func(t *tab) bool { return t.frame() == frame })
}

func (s *tabSet) numbered(number int) (*tab, error) {
	var numbers []int
	for _, t := range s.open() {
		if t.number == number {
			return t, nil
		}
		numbers = append(numbers, t.number)
	}
	return nil, wire.Faultf(wire.FaultInput, "there is no tab %d; the open tabs are %v", number, numbers)
}

func (s *tabSet) expectPopup() { s.popupExpected.set(time.Now().Add(navigationStartGrace)) }

type targetRestart = inspector.EventTargetReloadedAfterCrash

func (s *tabSet) followTargets(handlers cdp.Handlers) {
	cdp.On(handlers, target.AttachedToTarget, func(parent cdp.Session, e *target.EventAttachedToTarget) {
		session := s.conn.Session(e.SessionID)
		s.attach(parent, session, e.TargetInfo)
		cdp.Send(session, runtime.RunIfWaitingForDebugger, protocol.Empty{})
	})
	cdp.On(handlers, target.DetachedFromTarget, func(_ cdp.Session, e *target.EventDetachedFromTarget) {
		s.detach(s.conn.Session(e.SessionID))
	})
	cdp.On(handlers, inspector.TargetCrashed, func(session cdp.Session, _ *inspector.EventTargetCrashed) {
		if t := s.withSession(session); t != nil {
			t.change(func(state *tabState) {
				state.crashed = true
				state.endNavigation()
			})
			if t == s.current() {
				s.turn.interrupt(errCrashed)
			}
		}
		session.Abandon()
	})
	// A shared or service worker that starts again keeps its session, and waits as a new one does.
	cdp.On(handlers, inspector.TargetReloadedAfterCrash, func(session cdp.Session, _ *targetRestart) {
		if s.of(session) == nil {
			s.emulator.prepareWorker(session)
			cdp.Send(session, runtime.RunIfWaitingForDebugger, protocol.Empty{})
		}
	})
	cdp.On(handlers, page.WindowOpen, func(_ cdp.Session, e *page.EventWindowOpen) {
		if isWebAddress(e.URL) {
			s.expectPopup()
		}
	})
}

// attach follows a new target, which waits to be set going.
func (s *tabSet) attach(parent, session cdp.Session, info *target.Info) {
	switch info.Type {
	case "page":
		if !s.storage.adopt(info, session) {
			s.add(info, session)
		}
	case "iframe":
		if t := s.of(parent); t != nil {
			frame := remoteFrame{protocol.FrameID(info.TargetID), session}
			t.change(func(state *tabState) { state.remote = append(slices.Clone(state.remote), frame) })
			s.emulator.prepareFrame(session)
		}
	case "worker", "shared_worker", "service_worker":
		s.emulator.prepareWorker(session)
	}
}

func (s *tabSet) detach(session cdp.Session) {
	session.Abandon()
	t := s.of(session)
	switch {
	case t == nil:
		return
	case t.session == session:
		s.retire(t)
		s.mu.Lock()
		s.all = slices.DeleteFunc(s.all, func(other *tab) bool { return other == t })
		s.mu.Unlock()
	default:
		isIt := func(frame remoteFrame) bool { return frame.session == session }
		t.change(func(state *tabState) { state.remote = slices.DeleteFunc(slices.Clone(state.remote), isIt) })
	}
	// A time zone and a locale are a process's, and go with the session that set them first.
	for _, other := range s.open() {
		for _, remaining := range other.sessions() {
			s.emulator.localize(remaining)
		}
	}
}

// add follows a new tab and makes it current. It is announced once it is known to stay.
func (s *tabSet) add(info *target.Info, session cdp.Session) {
	t := &tab{id: info.TargetID, session: session, waits: s.waits, navigationTimeout: s.setup.get().NavigationTimeout}
	blank := shownDocument{url: blankPage, parsed: true, loaded: true}
	s.mu.Lock()
	s.opened++
	t.number = s.opened
	t.set(tabState{previous: s.active, announced: s.active == nil, fresh: true, shownDocument: blank})
	s.all = append(s.all, t)
	s.mu.Unlock()

	if len(s.open()) > maxTabs {
		s.notify(wire.NoticeTab, fmt.Sprintf("A new tab was closed: at most %d may be open.", maxTabs), "")
		s.close(t)
		return
	}
	s.emulator.prepareTab(session)
	t.preloadReader()
	s.activate(t)
}

// activate makes a tab current, and gives it the focus, without which its page gets no focus events.
func (s *tabSet) activate(t *tab) {
	cdp.Send(t.session, page.BringToFront, protocol.Empty{})
	s.mu.Lock()
	s.active = t
	s.mu.Unlock()
	s.waits.wake()
}

func (s *tabSet) announce(t *tab) {
	var isNews bool
	t.change(func(state *tabState) {
		isNews = !state.announced && !state.closed
		state.announced = state.announced || isNews
	})
	if isNews {
		s.notify(wire.NoticeTab, fmt.Sprintf("A new tab opened: tab %d is now current.", t.number), "")
	}
}

// close stops using a tab at once, and has Chromium close it.
func (s *tabSet) close(t *tab) {
	s.retire(t)
	cdp.Send(s.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id})
}

// abandonNavigation ends a tab's navigation, and closes the tab if it was opened for that alone.
func (s *tabSet) abandonNavigation(t *tab) {
	if t.get().fresh && len(s.open()) > 1 {
		s.close(t)
		s.popupExpected.set(time.Time{})
	}
	t.change((*tabState).endNavigation)
}

// retire marks a tab closed and finds another to be current. It is safe to repeat.
func (s *tabSet) retire(t *tab) {
	var before tabState
	t.change(func(state *tabState) {
		before = *state
		state.closed, state.previous = true, nil
		state.endNavigation()
	})
	if before.closed {
		return
	}
	s.causes.tracker.Closed(t.number)
	open := s.open()
	switch {
	case s.current() != t:
	case len(open) == 0: // the page closed the only tab
		s.expectPopup()
		cdp.Send(s.root, target.CreateTarget, target.CreateTargetParams{URL: s.home()})
	case slices.Contains(open, before.previous):
		s.activate(before.previous)
	default:
		s.activate(open[len(open)-1])
	}
	s.waits.wake()
	if before.announced && len(open) > 0 {
		s.notify(wire.NoticeTab, fmt.Sprintf("Tab %d closed; tab %d is current.", t.number, s.current().number), "")
	}
}

func (s *tabSet) list(ctx context.Context, _ wire.None) ([]wire.Tab, error) {
	targets, err := cdp.Call(ctx, s.root, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, err
	}
	titles := map[target.ID]string{}
	for _, info := range targets.TargetInfos {
		titles[info.TargetID] = info.Title
	}
	var tabs []wire.Tab
	for _, t := range s.open() {
		state := t.get()
		listed := wire.Tab{Number: t.number, URL: state.url, Current: t == s.current()}
		listed.Loading = state.pending != "" || !state.loaded
		if s.inside(state.url) {
			listed.Title = titles[t.id]
		}
		tabs = append(tabs, listed)
	}
	return tabs, nil
}
