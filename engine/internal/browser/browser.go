// Package browser drives Chromium for one session: its tabs, what they show,
// real input, and the guards that stand between an action and the page.
// Start at [Browser.Serve], then follow a click from act.go.
//
// Each subject, such as the tabs or the downloads, is a type with its own lock. Chromium's events
// reach them one at a time and in order. The host's calls take turns, and wait for what the events change.
package browser

import (
	"context"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"

	protocol "github.com/chromedp/cdproto/cdp"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/wire"
)

// A Browser is one running Chromium.
type Browser struct {
	*core
	process *process

	turn      *turn
	tabs      *tabSet
	boundary  *boundary
	dialogs   *dialogs
	requests  *requestTracker
	downloads *downloads
	logs      *logBook
	reader    *pageReader
	screen    *screen
	trace     *tracer
	storage   *storagePage
}

// The core is what every part of a browser works with.
type core struct {
	link *wire.Link
	conn *cdp.Conn
	// root addresses the browser itself.
	root       cdp.Session
	scratchDir string
	setup      guarded[wire.Setup]
	waits      *waits
	causes     *causeReporter
	// effects is what events have told of the action under way.
	effects guarded[effects]
}

// assemble makes the parts of a browser, each from those it needs.
func assemble(c *core, process *process) *Browser {
	b := &Browser{core: c, process: process, turn: newTurn(), storage: &storagePage{}}
	b.tabs = &tabSet{core: c, turn: b.turn, storage: b.storage, emulator: newEmulator(c)}
	b.boundary = &boundary{core: c, tabs: b.tabs, storage: b.storage}
	b.dialogs = &dialogs{core: c, turn: b.turn, tabs: b.tabs}
	b.downloads = newDownloads(c, b.tabs)
	b.trace = newTracer(c)
	b.logs = &logBook{tabs: b.tabs, trace: b.trace}
	b.requests = newRequestTracker(c, b.tabs, b.logs, b.downloads)
	b.reader = &pageReader{tabs: b.tabs, dialogs: b.dialogs, requests: b.requests, worlds: newWorldSet(b.tabs)}
	b.screen = &screen{core: c, tabs: b.tabs, dialogs: b.dialogs, reader: b.reader}
	return b
}

// Serve registers the browser's methods on the link, all but [wire.Configure].
func (b *Browser) Serve() {
	serve(b, wire.Confine, b.tabs.confine)
	serve(b, wire.Read, b.reader.read)
	serve(b, wire.See, b.reader.see)
	serve(b, wire.Locate, b.reader.locate)
	serve(b, wire.Act, b.act)
	serve(b, wire.AwaitChange, b.reader.awaitChange)
	serve(b, wire.Settle, b.settleAnywhere)
	serve(b, wire.AwaitLanding, b.settleAndLand)
	serve(b, wire.ListTabs, b.tabs.list)
	serve(b, wire.Capture, b.screen.capture)
	wire.Logs.Handle(b.link, b.logs.after)
	wire.WatchScreen.Handle(b.link, b.screen.stream)
	wire.SetVerbs.Handle(b.link, func(_ context.Context, verbs policy.Verbs) (wire.None, error) {
		b.setup.change(func(setup *wire.Setup) { setup.Verbs = verbs })
		return wire.None{}, nil
	})
	b.servePerson()
}

// SetWaiting says whether a request waits for a person's answer. Meanwhile the action
// under way goes on waiting, and afterwards each of its time limits starts again.
func (b *Browser) SetWaiting(waiting bool) { b.waits.setAsking(waiting) }

// ClearCache empties the HTTP cache. It may be called during an action.
func (b *Browser) ClearCache(ctx context.Context) error {
	t := b.tabs.current()
	if t == nil {
		return nil
	}
	_, err := cdp.Call(ctx, t.session, network.ClearBrowserCache, protocol.Empty{})
	return err
}

// run hands each of Chromium's events to the parts that follow it, until Chromium exits.
func (b *Browser) run() {
	handlers, traceHandlers := cdp.Handlers{}, b.trace.handlers()
	// Where several follow one event, they get it in this order. The tabs come last, so that whoever
	// sees a tab's navigation end also sees what that led to, and so that the others still find a tab that goes.
	for _, follow := range []func(cdp.Handlers){
		b.reader.worlds.follow, b.requests.follow, b.downloads.follow, b.dialogs.follow, b.logs.follow,
		b.boundary.follow, b.screen.follow, b.followInput, b.tabs.followNavigation, b.tabs.followTargets,
	} {
		follow(handlers)
	}
	b.conn.Run(func(event cdp.Event) {
		b.trace.handle(traceHandlers[event.Method], event)
		handle := handlers[event.Method]
		if handle == nil {
			return
		}
		isMessage := strings.HasPrefix(event.Method, "Runtime.") // a script that is stuck in a loop can still log
		if t := b.tabs.of(event.Session); t != nil && !isMessage {
			t.change(func(s *tabState) { s.heard = time.Now() })
		}
		handle(event)
		b.waits.wake()
	})
	b.waits.noteExit()
}

// maxNoticeBytes keeps a notice, which may quote the page, far below the link's cap on events.
const maxNoticeBytes = 4096

// notify sends the host a notice. It blocks while the host is behind, so no lock may be held.
func (c *core) notify(kind wire.NoticeKind, text, url string) {
	notice := &wire.Notice{Kind: kind, Text: cut.Bytes(text, maxNoticeBytes), URL: cut.Bytes(url, maxNoticeBytes)}
	_ = c.link.Emit(wire.Event{Notice: notice}) // with the link gone, the engine is about to exit
}
