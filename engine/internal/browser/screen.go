package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// frameInterval holds back Chromium's next pictures, so that an animation does not take a whole core.
	frameInterval = 100 * time.Millisecond
	frameQuality  = 75
)

// A screencast films the current tab while anyone watches. Browser.mu guards it.
type screencast struct {
	watchers int
	tab      *tab
	latest   *wire.ScreenFrame
}

func (b *Browser) followScreen(handlers cdp.Handlers) {
	cdp.On(handlers, page.ScreencastFrame, func(session cdp.Session, e *page.EventScreencastFrame) {
		if t := b.screen.tab; t != nil && t.session == session {
			b.screen.latest = &wire.ScreenFrame{JPEG: e.Data, Width: e.Metadata.DeviceWidth, Height: e.Metadata.DeviceHeight}
		}
		time.AfterFunc(frameInterval, func() {
			cdp.Send(session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: e.SessionID})
		})
	})
}

// filmLocked turns the camera on a tab, or off for nil.
func (b *Browser) filmLocked(t *tab) {
	if b.screen.tab == t {
		return
	}
	if b.screen.tab != nil {
		cdp.Send(b.screen.tab.session, page.StopScreencast, protocol.Empty{})
	}
	if b.screen.tab, b.screen.latest = t, nil; t == nil {
		return
	}
	started := cdp.Send(t.session, page.StartScreencast, page.StartScreencastParams{
		Format: page.StartScreencastFormatJpeg, Quality: new(int64(frameQuality)),
		SendLastFrame: new(true), // or else the end of a burst of changes is dropped, and the picture stays stale
	})
	go func() {
		// Chromium refuses a start just as a new document arrives. Turned off, it is started again by a watcher.
		if _, err := started.Wait(context.Background()); err != nil {
			time.Sleep(frameInterval)
			b.update(func() {
				if b.screen.tab == t {
					b.filmLocked(nil)
				}
			})
		}
	}()
}

// watchScreen reports pictures, tabs and dialogs as they change, until ctx ends or show fails.
// A slow watcher skips to the latest picture.
func (b *Browser) watchScreen(ctx context.Context, show func(wire.Screen) error) error {
	b.update(func() { b.screen.watchers++ })
	defer b.update(func() {
		if b.screen.watchers--; b.screen.watchers == 0 {
			b.filmLocked(nil)
		}
	})
	var shownFrame *wire.ScreenFrame
	var shownWindow string
	for {
		b.mu.Lock()
		b.filmLocked(b.current)
		frame, window, dialog, changed := b.screen.latest, b.windowStateLocked(), b.openDialogLocked(), b.changed
		b.mu.Unlock()

		var news wire.Screen
		if frame != shownFrame {
			shownFrame, news.Frame = frame, frame
		}
		if window != shownWindow {
			tabs, err := b.listTabs(ctx, wire.None{})
			if err != nil {
				return err
			}
			shownWindow, news.Window = window, &wire.Window{Tabs: tabs, Dialog: dialog}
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

// windowStateLocked differs whenever the tabs or the dialog may look different.
func (b *Browser) windowStateLocked() string {
	state := []any{b.current.number, b.openDialogLocked()}
	for _, t := range b.openTabsLocked() {
		state = append(state, t.number, t.url, t.parsed, t.loaded)
	}
	return fmt.Sprintln(state...)
}

func (b *Browser) streamScreen(ctx context.Context, _ wire.None, accept func() net.Conn) error {
	stream := accept()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, stream) // the host closes its end when nobody watches
		cancel()
	}()
	lines := json.NewEncoder(stream)
	return b.watchScreen(ctx, func(news wire.Screen) error { return lines.Encode(news) })
}
