package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// navigating is an action on the tabs and their addresses, which gives no page any input.
type navigating struct{ *action }

func (a navigating) navigate(ctx context.Context) error {
	if !isWebAddress(a.Text) {
		return wire.Faultf(wire.FaultInput, "only http and https addresses can be opened")
	}
	if !a.Unconfined && !a.tabs.inside(a.Text) {
		return boundaryFault(a.Text)
	}
	if a.NewTab {
		return a.openInNewTab(ctx, press{Address: a.Text}, "")
	}
	return a.load(ctx, a.leave(ctx), press{Address: a.Text}, "")
}

// leave readies the current tab for a navigation that was asked for by name,
// which neither a dialog nor a stuck script may hold up.
func (a navigating) leave(ctx context.Context) *tab {
	t := a.tabs.current()
	state := t.get()
	a.effects.change(func(e *effects) { e.leaving, e.leavingDocument = t, state.document })
	hadDialog := a.dialogs.dismissAll()
	isLive := !state.crashed && !state.fresh && state.pending == ""
	if (hadDialog || isLive) && !t.answers(ctx) && !t.stopScript(ctx) {
		a.turn.shield() // this crash is ours
		t.kill(ctx)
	}
	return t
}

// load opens the address of a link in a tab. One that was given directly has no role or name.
func (a navigating) load(ctx context.Context, t *tab, link press, referrer string) error {
	a.announceOpening(t, link)
	ctx, cancel := a.waits.withLimit(ctx, t.navigationTimeout, errSlow)
	defer cancel()
	before := t.get().document
	result, err := cdp.Call(ctx, t.session, page.Navigate, page.NavigateParams{URL: link.Address, Referrer: referrer})
	if _, refused := errors.AsType[*cdproto.Error](err); refused && !t.get().closed {
		return wire.Faultf(wire.FaultInput, "that is not an address a browser can open")
	}
	if err != nil {
		return err
	}
	switch result.ErrorText {
	case "net::ERR_ABORTED": // a download, an empty answer or the boundary
		return nil
	case "", "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
	default:
		a.failure = wire.Faultf(wire.FaultNetwork, "the page did not load: %s", result.ErrorText)
	}
	if result.LoaderID == "" {
		return nil
	}
	_, err = a.waits.until(ctx, hangTimeout, func() bool {
		state := t.get()
		return state.document != before || state.closed
	})
	return err
}

func (a navigating) openInNewTab(ctx context.Context, link press, referrer string) error {
	if len(a.tabs.open()) >= maxTabs {
		return wire.Faultf(wire.FaultInput, "%d tabs are open, which is the most", maxTabs).With(wire.RemedyCloseTab)
	}
	created, err := cdp.Call(ctx, a.root, target.CreateTarget, target.CreateTargetParams{URL: blankPage})
	if err != nil {
		return err
	}
	ok, err := a.waits.until(ctx, hangTimeout, func() bool { return a.tabs.current().id == created.TargetID })
	if !ok {
		return errors.Join(err, cdp.ErrDetached)
	}
	t := a.tabs.current()
	// The tab's blank page would cancel a navigation that overtook it.
	if err := awaitPage(ctx, t.session); err != nil {
		return err
	}
	if err := a.load(ctx, t, link, referrer); !errors.Is(err, cdp.ErrDetached) {
		return err
	}
	return nil // the boundary or a download closed it
}

func (a navigating) history(ctx context.Context) error {
	t := a.leave(ctx)
	expect := func(url string) {
		a.announceOpening(t, press{Address: url})
		t.change((*tabState).expectNavigation)
	}
	if a.Text == "reload" {
		expect(t.get().url)
		_, err := ask(ctx, t, t.session, page.Reload, page.ReloadParams{})
		return err
	}
	history, err := cdp.Call(ctx, t.session, page.GetNavigationHistory, protocol.Empty{})
	if err != nil {
		return err
	}
	to := int(history.CurrentIndex) + 1
	if a.Text == "back" {
		to = int(history.CurrentIndex) - 1
	}
	if to < 0 || to >= len(history.Entries) || history.Entries[to].URL == blankPage {
		return wire.Faultf(wire.FaultInput, "this tab has no page to go %s to", a.Text)
	}
	entry := history.Entries[to]
	if !a.tabs.inside(entry.URL) {
		const message = "the page to go %s to is outside the boundary"
		return wire.Faultf(wire.FaultInput, message, a.Text).With(wire.RemedyNavigate)
	}
	expect(entry.URL)
	_, err = ask(ctx, t, t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: entry.ID})
	return err
}

func (a navigating) switchTab() error {
	t, err := a.tabs.numbered(a.Index)
	if err == nil {
		a.tabs.activate(t)
	}
	return err
}

func (a navigating) closeTab() error {
	number := a.Index
	if number == 0 {
		number = a.tabs.current().number
	}
	t, err := a.tabs.numbered(number)
	if err != nil {
		return err
	}
	if len(a.tabs.open()) == 1 {
		return wire.Faultf(wire.FaultInput, "this is the only tab").With(wire.RemedyEndSession)
	}
	a.tabs.close(t)
	return nil
}

// turnBack deals with an action that got off the boundary with no request to stop, as when
// a service worker answers: a new tab is closed, and the last one goes to the start page.
func (a navigating) turnBack(ctx context.Context) error {
	t := a.tabs.current()
	url := t.get().url
	if t.number > a.tabsBefore && len(a.tabs.open()) > 1 {
		a.tabs.close(t)
	} else if a.load(ctx, a.leave(ctx), press{Address: a.tabs.home()}, "") == nil {
		_ = a.settle(ctx) // the next call finds whatever went wrong here
	}
	const message = "the action led to %s, outside the boundary, and the browser has left it again"
	return wire.Faultf(wire.FaultBoundary, message, originOf(url))
}
