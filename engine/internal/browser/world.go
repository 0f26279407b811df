package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/theseus/theseus/engine/internal/reader"
	"github.com/theseus/theseus/internal/cdp"
)

// collectAfterBytes is how much markup the documents left behind may have had before their memory is
// reclaimed. Chromium goes by the machine's memory, not the container's, and would wait too long.
const collectAfterBytes = 2 << 20

// errGone means the document, or the element in it, no longer exists.
var errGone = errors.New("no longer on the page")

// A world is the reader's scripts running in one document, isolated from the page's own.
// Events mark it gone; only the call that has the turn touches the rest.
type world struct {
	set     *worldSet
	tab     *tab
	session cdp.Session
	frame   protocol.FrameID
	context runtime.ExecutionContextID
	api     runtime.RemoteObjectID
	gone    atomic.Bool

	// parent is the world whose element owner is this document's frame.
	parent *world
	owner  int
	// path names the frames around the document, for outline.Control.Frame.
	path     string
	children map[int]*world
	// stalled has the frames that did not answer when last read.
	stalled map[int]bool
	// numbers maps the document's element ids to the session's control numbers.
	numbers map[int]int
	// changesSeen is the document's count of changes when it was last looked at.
	changesSeen int
	discoveries
}

func (w *world) isGone() bool { return w.gone.Load() }

// A worldSet has the world of each document that has been read.
type worldSet struct {
	tabs *tabSet
	// markupSeen adds up the size of the documents read since memory was last reclaimed.
	// Only the call that has the turn touches it.
	markupSeen int

	mu      sync.Mutex
	byFrame map[protocol.FrameID]*world
}

func newWorldSet(tabs *tabSet) *worldSet {
	return &worldSet{tabs: tabs, byFrame: map[protocol.FrameID]*world{}}
}

func (s *worldSet) follow(handlers cdp.Handlers) {
	cdp.On(handlers, page.FrameNavigated, func(_ cdp.Session, e *page.EventFrameNavigated) {
		s.drop(func(w *world) bool { return w.frame == e.Frame.ID || w.tab.frame() == e.Frame.ID })
	})
	cdp.On(handlers, page.FrameDetached, func(_ cdp.Session, e *page.EventFrameDetached) {
		s.drop(func(w *world) bool { return w.frame == e.FrameID })
	})
	onSessionLost(handlers, s.tabs.conn, func(session cdp.Session) {
		s.drop(func(w *world) bool { return w.session == session })
	})
}

func (s *worldSet) drop(affected func(*world) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for frame, w := range s.byFrame {
		if affected(w) {
			w.gone.Store(true)
			delete(s.byFrame, frame)
		}
	}
}

// top returns the world of the tab's own document.
func (s *worldSet) top(ctx context.Context, t *tab) (*world, error) {
	return s.enter(ctx, &world{set: s, tab: t, session: t.session, frame: t.frame()})
}

// child returns the world of the document in the frame element with this id.
func (w *world) child(ctx context.Context, owner int) (*world, error) {
	if known := w.children[owner]; known != nil && !known.isGone() {
		return known, nil
	}
	node, err := w.describeNode(ctx, owner)
	if err != nil {
		return nil, err
	}
	if node.FrameID == "" {
		return nil, errGone
	}
	child, err := w.set.enter(ctx, &world{
		set: w.set, tab: w.tab, session: w.tab.sessionOf(node.FrameID, w.session), frame: node.FrameID,
		parent: w, owner: owner,
	})
	if err != nil {
		return nil, err
	}
	w.children[owner] = child
	return child, nil
}

// enter returns the frame's world, starting w as that world if it has none.
func (s *worldSet) enter(ctx context.Context, w *world) (*world, error) {
	s.mu.Lock()
	known := s.byFrame[w.frame]
	if known != nil && known.api != "" && known.session == w.session {
		s.mu.Unlock()
		return known, nil
	}
	// It is listed from the start, so that a navigation meanwhile marks it gone.
	s.byFrame[w.frame] = w
	s.mu.Unlock()

	if err := w.start(ctx); err != nil {
		return nil, err
	}
	if w.parent == nil && s.markupSeen > collectAfterBytes {
		s.markupSeen = 0
		cdp.Send(w.session, heapprofiler.CollectGarbage, protocol.Empty{})
	}
	return w, nil
}

// worldName differs for each frame. Frames that shared a name would
// share a world, and a node first seen from its parent would be a stranger in its own.
func worldName(frame protocol.FrameID) string { return "theseus-" + string(frame) }

// preloadReader has each document of a tab get the reader's scripts from its
// own process, which takes a third of the time that sending them again does.
func (t *tab) preloadReader() {
	preload := page.AddScriptToEvaluateOnNewDocumentParams{Source: reader.Source(), WorldName: worldName(t.frame())}
	cdp.Send(t.session, page.AddScriptToEvaluateOnNewDocument, preload)
}

func (w *world) start(ctx context.Context) error {
	named := page.CreateIsolatedWorldParams{FrameID: w.frame, WorldName: worldName(w.frame)}
	created, err := ask(ctx, w.tab, w.session, page.CreateIsolatedWorld, named)
	if err != nil {
		return goneIfRefused(err)
	}
	// Frames and a tab's blank page have not been given the scripts.
	var api runtime.RemoteObjectID
	for _, scripts := range []string{"", reader.Source()} {
		start := runtime.EvaluateParams{Expression: scripts + reader.Start, ContextID: created.ExecutionContextID}
		started, err := ask(ctx, w.tab, w.session, runtime.Evaluate, start)
		if err := errors.Join(goneIfRefused(err), scriptError(started.ExceptionDetails)); err != nil {
			return err
		}
		api = started.Result.ObjectID
		if api != "" {
			break
		}
	}
	if w.isGone() {
		return errGone
	}
	w.context, w.api = created.ExecutionContextID, api
	w.children, w.stalled, w.numbers = map[int]*world{}, map[int]bool{}, map[int]int{}
	return nil
}

// call runs a function of api.js and decodes its result. A null result is errGone.
func (w *world) call(ctx context.Context, result any, name string, args ...any) error {
	return w.send(name, args...)(ctx, result)
}

// send starts a call, in order with other commands, and returns the way to wait for it.
func (w *world) send(name string, args ...any) func(ctx context.Context, result any) error {
	encoded, encodeErr := json.Marshal(append([]any{name}, args...))
	// One JSON string crosses the protocol much faster than the objects in it would.
	reply := cdp.Send(w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: `async function([name, ...args]) { return JSON.stringify(await this[name](...args)) }`,
		ObjectID:            w.api, Arguments: []*runtime.CallArgument{{Value: encoded}},
		AwaitPromise: new(true), ReturnByValue: new(true),
	})
	return func(ctx context.Context, result any) error {
		ctx, cancel := w.tab.withHangLimit(ctx)
		defer cancel()
		answer, err := reply.Wait(ctx)
		if err := errors.Join(encodeErr, w.noteGone(err), scriptError(answer.ExceptionDetails)); err != nil {
			return err
		}
		var text string
		if err := cdp.Decode(answer.Result.Value, &text); err != nil {
			return fmt.Errorf("decode %s: %w", name, err)
		}
		if text == "null" {
			return errGone
		}
		return cdp.Decode([]byte(text), result)
	}
}

// describeNode returns what the debugger knows of an element, or of the document for id 0.
func (w *world) describeNode(ctx context.Context, id int) (*protocol.Node, error) {
	answer, err := ask(ctx, w.tab, w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: fmt.Sprintf(`function() { return this.node(%d) }`, id), ObjectID: w.api,
	})
	if err != nil {
		return nil, w.noteGone(err)
	}
	if answer.Result.ObjectID == "" {
		return nil, errGone
	}
	nodeAlone := dom.DescribeNodeParams{ObjectID: answer.Result.ObjectID, Depth: new(int64(0))}
	described, err := ask(ctx, w.tab, w.session, dom.DescribeNode, nodeAlone)
	return described.Node, w.noteGone(err)
}

// noteGone forgets the world if the browser no longer knows it.
func (w *world) noteGone(err error) error {
	err = goneIfRefused(err)
	if errors.Is(err, errGone) {
		w.set.drop(func(other *world) bool { return other == w })
		w.tab.waits.wake()
	}
	return err
}

// goneIfRefused reads the browser's refusal of a command about a document as its having gone.
func goneIfRefused(err error) error {
	if refusal, ok := errors.AsType[*cdproto.Error](err); ok || errors.Is(err, cdp.ErrDetached) {
		return fmt.Errorf("%w (%v)", errGone, refusal) //nolint:errorlint // only errGone is for callers to match
	}
	return err
}

func ignoreGone(err error) error {
	if errors.Is(err, errGone) {
		return nil
	}
	return err
}

func scriptError(details *runtime.ExceptionDetails) error {
	if details == nil {
		return nil
	}
	if details.Exception != nil {
		return fmt.Errorf("the page reader failed: %s", details.Exception.Description)
	}
	return fmt.Errorf("the page reader failed: %s", details.Text)
}
