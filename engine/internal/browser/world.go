package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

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
// Browser.mu guards gone; only the running operation touches the rest.
type world struct {
	tab     *tab
	session cdp.Session
	frame   protocol.FrameID
	context runtime.ExecutionContextID
	api     runtime.RemoteObjectID
	gone    bool

	// parent is the world whose element owner is this document's frame.
	parent *world
	owner  int
	// path names the frames around the document, for outline.Control.Frame.
	path     string
	children map[int]*world
	// stalled has the frames that did not answer when last read.
	stalled map[int]bool
	// numbers maps the document's element ids to the session's control numbers.
	numbers     map[int]int
	changesSeen int
	discoveries
}

func (w *world) isGone() bool { return locked(w.tab.browser, func() bool { return w.gone }) }

func (b *Browser) dropWorldsLocked(affected func(*world) bool) {
	maps.DeleteFunc(b.worlds, func(_ protocol.FrameID, w *world) bool {
		w.gone = w.gone || affected(w)
		return w.gone
	})
}

func (b *Browser) topWorld(ctx context.Context, t *tab) (*world, error) {
	return b.enter(ctx, &world{tab: t, session: t.session, frame: t.frame()})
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
	b := w.tab.browser
	child := &world{tab: w.tab, session: w.session, frame: node.FrameID, parent: w, owner: owner}
	if remote := locked(b, func() remoteFrame { return b.remoteFrames[child.frame] }); remote.tab != nil {
		child.session = remote.session
	}
	if child, err = b.enter(ctx, child); err == nil {
		w.children[owner] = child
	}
	return child, err
}

// enter returns the frame's world, starting w as that world if it has none.
func (b *Browser) enter(ctx context.Context, w *world) (*world, error) {
	b.mu.Lock()
	known := b.worlds[w.frame]
	if known != nil && known.api != "" && known.session == w.session {
		b.mu.Unlock()
		return known, nil
	}
	// It is listed from the start, so that a navigation meanwhile marks it gone.
	b.worlds[w.frame] = w
	b.mu.Unlock()

	// Frames that shared a name would share a world, and a node first seen from its parent would be a stranger in its own.
	created, err := ask(ctx, w.tab, w.session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: w.frame, WorldName: "theseus-" + string(w.frame)})
	if err != nil {
		return nil, goneIfRefused(err)
	}
	started, err := ask(ctx, w.tab, w.session, runtime.Evaluate, runtime.EvaluateParams{Expression: reader.Source(), ContextID: created.ExecutionContextID})
	if err = errors.Join(goneIfRefused(err), scriptError(started.ExceptionDetails)); err != nil {
		return nil, err
	}
	if w.isGone() {
		return nil, errGone
	}
	if w.parent == nil && b.markupSeen > collectAfterBytes {
		b.markupSeen = 0
		cdp.Send(w.session, heapprofiler.CollectGarbage, protocol.Empty{})
	}
	w.context, w.api = created.ExecutionContextID, started.Result.ObjectID
	w.children, w.stalled, w.numbers = map[int]*world{}, map[int]bool{}, map[int]int{}
	return w, nil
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
		ObjectID:            w.api, Arguments: []*runtime.CallArgument{{Value: encoded}}, AwaitPromise: new(true), ReturnByValue: new(true),
	})
	return func(ctx context.Context, result any) error {
		ctx, cancel := w.tab.browser.patient(ctx, w.tab)
		defer cancel()
		answer, err := reply.Wait(ctx)
		if err = errors.Join(encodeErr, w.noteGone(err), scriptError(answer.ExceptionDetails)); err != nil {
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
	described, err := ask(ctx, w.tab, w.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: answer.Result.ObjectID, Depth: new(int64(0))})
	return described.Node, w.noteGone(err)
}

// noteGone forgets the world if the browser no longer knows it.
func (w *world) noteGone(err error) error {
	if err = goneIfRefused(err); errors.Is(err, errGone) {
		w.tab.browser.update(func() { w.tab.browser.dropWorldsLocked(func(other *world) bool { return other == w }) })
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

func scriptError(details *runtime.ExceptionDetails) error {
	if details == nil {
		return nil
	}
	if details.Exception != nil {
		return fmt.Errorf("the page reader failed: %s", details.Exception.Description)
	}
	return fmt.Errorf("the page reader failed: %s", details.Text)
}
