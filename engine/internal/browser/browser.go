// Package browser drives Chromium for one session: its tabs, what they show,
// real input, and the guards that stand between an action and the page.
// Start at [Browser.Serve], then follow a click from act.go.
package browser

import (
	"context"
	"strings"
	"sync"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// A Browser is one running Chromium.
type Browser struct {
	link       *wire.Link
	conn       *cdp.Conn
	root       cdp.Session
	process    *process
	scratchDir string

	// turn is held for the length of an operation, and guards the fields below it.
	turn        chan struct{}
	controls    controlTable
	pointer     wire.Point
	lastReading lastReading
	// markupSeen adds up the size of the documents read since memory was last reclaimed.
	markupSeen int

	// mu guards the rest, which events change.
	mu sync.Mutex
	// changed is closed and replaced whenever the state below changes.
	changed     chan struct{}
	setup       wire.Setup
	confinement *wire.Confinement
	exited      bool

	tabs         []*tab
	current      *tab
	tabsOpened   int
	documents    int
	remoteFrames map[protocol.FrameID]remoteFrame
	worlds       map[protocol.FrameID]*world
	ourFrames    map[protocol.FrameID]protocol.LoaderID
	requests     map[network.RequestID]*request
	// background counts, by shape, the requests that pages made between actions.
	background map[string]int
	downloads  map[string]*download
	dialogs    []*dialog
	trace      *tracer
	logs       logBook
	action     *action
	interrupt  context.CancelCauseFunc
	lastInput  time.Time
	screen     screencast
	refresh    refresh
	storage    storagePage
	// These say how long to wait for a tab, or a download, that was asked for.
	popupExpected, downloadExpected time.Time
}

// Serve registers the browser's methods on the link, all but [wire.Configure].
func (b *Browser) Serve() {
	serve(b, wire.Confine, b.confine)
	serve(b, wire.Read, b.read)
	serve(b, wire.Visible, b.visibleText)
	serve(b, wire.Locate, b.locate)
	serve(b, wire.Act, b.act)
	serve(b, wire.AwaitChange, b.awaitChange)
	serve(b, wire.Settle, b.settleAnywhere)
	serve(b, wire.ListTabs, b.listTabs)
	serve(b, wire.Capture, b.capture)
	serve(b, wire.AwaitLanding, b.settleAndLand)
	serve(b, wire.Perform, b.perform)
	serve(b, wire.ControlAt, b.controlAt)
	wire.Logs.Handle(b.link, b.logsAfter)
	wire.GiveLogin.Handle(b.link, b.giveLogin)
	wire.TakeLogin.Handle(b.link, b.takeLogin)
	wire.WatchScreen.Handle(b.link, b.streamScreen)
}

// handlers lists every event the browser follows. Each runs with b.mu held.
func (b *Browser) handlers() cdp.Handlers {
	handlers := cdp.Handlers{}
	b.followTargets(handlers)
	b.followNavigation(handlers)
	b.followBoundary(handlers)
	b.followRequests(handlers)
	b.followDialogs(handlers)
	b.followDownloads(handlers)
	b.followConsole(handlers)
	b.followInput(handlers)
	b.followRefreshes(handlers)
	b.followScreen(handlers)
	return handlers
}

func (b *Browser) run() {
	handlers, traceHandlers := b.handlers(), b.traceHandlers()
	b.conn.Run(func(event cdp.Event) {
		b.traceEvent(traceHandlers[event.Method], event)
		if handle := handlers[event.Method]; handle != nil {
			b.update(func() {
				if t := b.tabOfLocked(event.Session); t != nil && !strings.HasPrefix(event.Method, "Runtime.") { // a loop can log
					t.heard = time.Now()
				}
				handle(event)
			})
		}
	})
	b.update(func() { b.exited = true })
}

// update changes the state under b.mu and wakes whoever waits on it.
func (b *Browser) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	close(b.changed)
	b.changed = make(chan struct{})
}

// locked reads the state under b.mu.
func locked[T any](b *Browser, read func() T) T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return read()
}

// waitWhile blocks while busyUntil, called under b.mu, returns a time still to come.
// It reports whether it had to wait.
func (b *Browser) waitWhile(ctx context.Context, busyUntil func() time.Time) (waited bool, err error) {
	for {
		b.mu.Lock()
		left, changed, exited := time.Until(busyUntil()), b.changed, b.exited
		b.mu.Unlock()
		if exited {
			return waited, cdp.ErrClosed
		}
		if left <= 0 {
			return waited, nil
		}
		waited = true
		select {
		case <-changed:
		case <-time.After(left):
		case <-ctx.Done():
			return waited, context.Cause(ctx)
		}
	}
}

// waitFor blocks until met, called under b.mu, is true or limit has passed, and reports which.
func (b *Browser) waitFor(ctx context.Context, limit time.Duration, met func() bool) (ok bool, err error) {
	deadline := time.Now().Add(limit)
	_, err = b.waitWhile(ctx, func() time.Time {
		if ok = met(); ok {
			return time.Time{}
		}
		return deadline
	})
	return ok, err
}

// maxNoticeBytes keeps a notice, which may quote the page, far below the link's cap on events.
const maxNoticeBytes = 4096

func (b *Browser) notify(kind wire.NoticeKind, text, url string) {
	notice := &wire.Notice{Kind: kind, Text: clip(text, maxNoticeBytes), URL: clip(url, maxNoticeBytes)}
	_ = b.link.Emit(wire.Event{Notice: notice}) // with the link gone, the engine is about to exit
}

func clip(text string, limit int) string {
	return text[:min(len(text), limit)]
}
