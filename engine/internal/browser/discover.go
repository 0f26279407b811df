package browser

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"

	"github.com/theseus/theseus/internal/cdp"
)

const (
	// maxDiscoveries caps the nodes one reading resolves; the next takes the rest.
	maxDiscoveries = 5000
	// delegatorTypes is how many kinds of event make an element a framework's root, not a control.
	delegatorTypes = 30
	discoveryGroup = "discovery"
)

// listenerRoles lists, strongest first, the role that listening for an event gives an element.
var listenerRoles = []struct {
	role   string
	events []string
}{
	{"dropzone", []string{"drop"}},
	{"clickable", []string{"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"}},
	{"hoverable", []string{"mouseenter", "mouseover", "pointerenter", "pointerover"}},
	{"typing", []string{"input", "keyup"}}, // no role: it marks a field that may answer a little later
}

// discoveries is what a world has been told of the things that only the debugger can see.
type discoveries struct {
	document runtime.RemoteObjectID
	told     map[protocol.BackendNodeID]string
	// markupLength and tellings change when a shadow root or a listener is added, which is no mutation.
	markupLength, tellings int
}

// discover tells the world of new event listeners and closed shadow roots in its document.
// If it has done so before, it calls meanwhile as soon as its questions are on their way.
func (w *world) discover(ctx context.Context, meanwhile func()) error {
	if w.document == "" {
		document, err := w.documentInPageWorld(ctx)
		if err != nil {
			return err
		}
		w.document, w.told, meanwhile = document, map[protocol.BackendNodeID]string{}, func() {}
	}
	ctx, cancel := w.tab.withHangLimit(ctx)
	defer cancel()
	anyDepth := new(int64(-1))
	listening := cdp.Send(w.session, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{
		ObjectID: w.document, Depth: anyDepth, Pierce: new(true),
	})
	markup := cdp.Send(w.session, dom.GetOuterHTML, dom.GetOuterHTMLParams{
		ObjectID: w.document, IncludeShadowDOM: new(true),
	})
	meanwhile()

	listeners, err := listening.Wait(ctx)
	if err != nil {
		return w.noteGone(err)
	}
	found := rolesByNode(listeners.Listeners)
	// The whole tree is dear, so the markup is asked first whether it has a closed root at all.
	html, _ := markup.Wait(ctx) // without it, closed roots stay unread
	w.set.markupSeen += len(html.OuterHTML) - w.markupLength
	w.markupLength = len(html.OuterHTML)
	if strings.Contains(html.OuterHTML, `shadowrootmode="closed"`) {
		wholeTree := dom.DescribeNodeParams{ObjectID: w.document, Depth: anyDepth, Pierce: new(true)}
		if tree, err := cdp.Call(ctx, w.session, dom.DescribeNode, wholeTree); err == nil {
			addClosedRoots(found, tree.Node)
		}
	}
	for node, role := range w.told {
		if _, still := found[node]; !still && role != "" {
			found[node] = ""
		}
	}
	return w.tell(ctx, found)
}

// documentInPageWorld returns a handle that only the debugger uses, so none of the page's code runs.
// Asked for listeners through an isolated world's handle, Chromium corrupts that world and soon crashes.
func (w *world) documentInPageWorld(ctx context.Context) (runtime.RemoteObjectID, error) {
	if w.parent == nil { // a page cannot redefine `document`
		found, err := ask(ctx, w.tab, w.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "document"})
		if err == nil && found.Result.ObjectID != "" {
			return found.Result.ObjectID, nil
		}
	}
	node, err := w.describeNode(ctx, 0)
	if err != nil {
		return "", err
	}
	inPageWorld := dom.ResolveNodeParams{BackendNodeID: node.BackendNodeID}
	resolved, err := ask(ctx, w.tab, w.session, dom.ResolveNode, inPageWorld)
	if err != nil {
		return "", w.noteGone(err)
	}
	return resolved.Object.ObjectID, nil
}

func rolesByNode(listeners []*domdebugger.EventListener) map[protocol.BackendNodeID]string {
	events := map[protocol.BackendNodeID][]string{}
	for _, listener := range listeners {
		if node := listener.BackendNodeID; node != 0 && !slices.Contains(events[node], listener.Type) {
			events[node] = append(events[node], listener.Type)
		}
	}
	roles := map[protocol.BackendNodeID]string{}
	for node, heard := range events {
		isHeard := func(event string) bool { return slices.Contains(heard, event) }
		for _, kind := range listenerRoles {
			if len(heard) < delegatorTypes && slices.ContainsFunc(kind.events, isHeard) {
				roles[node] = kind.role
				break
			}
		}
	}
	return roles
}

func addClosedRoots(found map[protocol.BackendNodeID]string, node *protocol.Node) {
	if node.ShadowRootType == protocol.ShadowRootTypeClosed {
		found[node.BackendNodeID] = "root"
	}
	for _, inner := range slices.Concat(node.ShadowRoots, node.Children) {
		addClosedRoots(found, inner)
	}
}

// tell hands the world each node it does not yet know by this role.
func (w *world) tell(ctx context.Context, found map[protocol.BackendNodeID]string) error {
	resolving := map[protocol.BackendNodeID]cdp.Reply[dom.ResolveNodeResult]{}
	for node, role := range found {
		if w.told[node] != role && len(resolving) < maxDiscoveries {
			resolving[node] = cdp.Send(w.session, dom.ResolveNode, dom.ResolveNodeParams{
				BackendNodeID: node, ExecutionContextID: w.context, ObjectGroup: discoveryGroup,
			})
		}
	}
	if len(resolving) == 0 {
		return nil
	}
	w.tellings++
	var roles []string
	args := []*runtime.CallArgument{{}}
	for node, reply := range resolving {
		resolved, err := reply.Wait(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		w.told[node] = found[node]
		if err == nil && resolved.Object.ObjectID != "" { // else it has been removed, or is another document's
			roles = append(roles, found[node])
			args = append(args, &runtime.CallArgument{ObjectID: resolved.Object.ObjectID})
		}
	}
	encoded, err := json.Marshal(roles)
	if err != nil {
		return err
	}
	args[0].Value = encoded
	cdp.Send(w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: `function(...args) { this.learn(...args) }`, ObjectID: w.api, Arguments: args,
	})
	cdp.Send(w.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: discoveryGroup})
	return nil
}
