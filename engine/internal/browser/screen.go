package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/engine/internal/cover"
	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// frameInterval holds back Chromium's next pictures, so that an animation does not take a whole core.
	frameInterval = 100 * time.Millisecond
	frameQuality  = 75
)

// The screen takes pictures of the current tab, and films it while anyone watches.
type screen struct {
	*core
	tabs    *tabSet
	dialogs *dialogs
	reader  *pageReader
	// cover is nil in a session that has no secrets.
	cover atomic.Pointer[cover.Cover]

	mu       sync.Mutex
	watchers int
	// filmed is the tab that sends frames, and latest its last one.
	filmed *tab
	latest *wire.ScreenFrame
}

func (s *screen) follow(handlers cdp.Handlers) {
	cdp.On(handlers, page.ScreencastFrame, func(session cdp.Session, e *page.EventScreencastFrame) {
		time.AfterFunc(frameInterval, func() {
			cdp.Send(session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: e.SessionID})
		})
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.filmed != nil && s.filmed.session == session {
			s.latest = &wire.ScreenFrame{JPEG: e.Data, Width: e.Metadata.DeviceWidth, Height: e.Metadata.DeviceHeight}
		}
	})
}

// filmLocked turns the camera on a tab, or off for nil.
func (s *screen) filmLocked(t *tab) {
	if s.filmed == t {
		return
	}
	if s.filmed != nil {
		cdp.Send(s.filmed.session, page.StopScreencast, protocol.Empty{})
	}
	s.filmed, s.latest = t, nil
	if t == nil {
		return
	}
	started := cdp.Send(t.session, page.StartScreencast, page.StartScreencastParams{
		Format: page.StartScreencastFormatJpeg, Quality: new(int64(frameQuality)),
		SendLastFrame: new(true), // or else the end of a burst of changes is dropped, and the picture stays stale
	})
	go func() {
		if _, err := started.Wait(context.Background()); err == nil {
			return
		}
		// Chromium refuses a start just as a new document arrives. Turned off, it is started again by a watcher.
		time.Sleep(frameInterval)
		s.mu.Lock()
		if s.filmed == t {
			s.filmLocked(nil)
		}
		s.mu.Unlock()
		s.waits.wake()
	}()
}

// frameOf films the tab, and returns its latest frame or nil.
func (s *screen) frameOf(t *tab) *wire.ScreenFrame {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.filmLocked(t)
	return s.latest
}

func (s *screen) addWatchers(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers += count
	if s.watchers == 0 {
		s.filmLocked(nil)
	}
}

// watch reports pictures, tabs and dialogs as they change, until ctx ends or show fails.
// A slow watcher skips to the latest picture.
func (s *screen) watch(ctx context.Context, show func(wire.Screen) error) error {
	s.addWatchers(1)
	defer s.addWatchers(-1)
	var shownFrame *wire.ScreenFrame
	var shownWindow string
	for {
		changed, err := s.waits.next()
		if err != nil {
			return err
		}
		var news wire.Screen
		current := s.tabs.current()
		if frame := s.frameOf(current); frame != nil && frame != shownFrame {
			news.Frame = s.coveredFrame(ctx, current, frame)
			if news.Frame != nil {
				shownFrame = frame
			}
		}
		if window := s.windowState(); window != shownWindow {
			tabs, err := s.tabs.list(ctx, wire.None{})
			if err != nil {
				return err
			}
			shownWindow, news.Window = window, &wire.Window{Tabs: tabs, Dialog: s.dialogs.shown()}
		}
		if news != (wire.Screen{}) {
			if err := show(news); err != nil {
				return err
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}

// windowState differs whenever the tabs or the dialog may look different.
func (s *screen) windowState() string {
	facts := []any{s.tabs.current().number, s.dialogs.shown()}
	for _, t := range s.tabs.open() {
		state := t.get()
		facts = append(facts, t.number, state.url, state.pending != "", state.parsed, state.loaded)
	}
	return fmt.Sprintln(facts...)
}

func (s *screen) stream(ctx context.Context, _ wire.None, accept func() net.Conn) error {
	stream := accept()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, stream) // the host closes its end when nobody watches
		cancel()
	}()
	lines := json.NewEncoder(stream)
	return s.watch(ctx, func(news wire.Screen) error { return lines.Encode(news) })
}
