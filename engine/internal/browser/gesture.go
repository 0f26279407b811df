package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp/kb"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// refusalTimeout is how long Chromium gets to refuse an address that a person entered. Nothing waits for its server.
const refusalTimeout = 200 * time.Millisecond

// servePerson registers the methods that serve a person's gestures and logins.
func (b *Browser) servePerson() {
	person := personsView{b}
	serve(b, wire.Perform, func(ctx context.Context, performance wire.Performance) (*wire.Menu, error) {
		return gesture{&action{Browser: b}, performance}.perform(ctx)
	})
	serve(b, wire.ControlAt, person.controlAt)
	serve(b, wire.TextAt, person.textAt)
	serve(b, wire.Chosen, person.chosen)
	wire.Stalled.Handle(b.link, person.stalled)
	wire.ImportLogin.Handle(b.link, logins{b}.importLogin)
	wire.ExportLogin.Handle(b.link, logins{b}.exportLogin)
}

// A gesture is an action that a person makes in the live view. It waits for nothing, since they see the result.
type gesture struct {
	*action
	made wire.Performance
}

// perform returns the menu that the gesture leaves open, if any.
func (g gesture) perform(ctx context.Context) (*wire.Menu, error) {
	defer g.causes.endAfter(gestureEcho)
	made := g.made
	g.Call = made.Call
	switch {
	case made.Answer != nil && made.Unguarded:
		if d := g.dialogs.first(); d != nil {
			g.announceInput(d.tab, d.openedBy)
			g.dialogs.answer(d, made.Answer.Accept, made.Answer.Text)
		}
		return nil, nil
	case made.Address != "":
		return nil, g.open(ctx, made.Address)
	case made.History == "stop":
		return nil, g.stopLoading(ctx)
	case made.History == "reload":
		return nil, g.reload(ctx)
	case made.History != "":
		g.Kind, g.Text = wire.ActHistory, made.History
	case made.Answer != nil:
		g.Kind, g.Accept, g.Text = wire.ActAnswer, made.Answer.Accept, made.Answer.Text
	case made.SwitchTab != 0:
		g.Kind, g.Index = wire.ActSwitchTab, made.SwitchTab
	case made.CloseTab != 0:
		g.Kind, g.Index = wire.ActCloseTab, made.CloseTab
	default:
		return g.touchPage(ctx)
	}
	err := g.send(ctx)
	return nil, errors.Join(err, g.failure)
}

func (g gesture) open(ctx context.Context, address string) error {
	if !isWebAddress(address) {
		return wire.Faultf(wire.FaultInput, "only http and https addresses can be opened")
	}
	if !g.tabs.inside(address) {
		return boundaryFault(address)
	}
	t := g.leaveFor(ctx, address)
	ctx, cancel := context.WithTimeout(ctx, refusalTimeout)
	defer cancel()
	_, err := cdp.Call(ctx, t.session, page.Navigate, page.NavigateParams{URL: address})
	if _, refused := errors.AsType[*cdproto.Error](err); refused {
		return wire.Faultf(wire.FaultInput, "that is not an address a browser can open")
	}
	return nil
}

func (g gesture) reload(ctx context.Context) error {
	if err := g.stopLoading(ctx); err != nil {
		return err
	}
	t := g.leaveFor(ctx, g.tabs.current().get().url)
	cdp.Send(t.session, page.Reload, page.ReloadParams{})
	return nil
}

func (g gesture) leaveFor(ctx context.Context, address string) *tab {
	t := navigating{g.action}.leave(ctx)
	g.announceOpening(t, press{Address: address})
	t.change((*tabState).expectNavigation)
	return t
}

func (g gesture) stopLoading(ctx context.Context) error {
	t := g.tabs.current()
	_, err := ask(ctx, t, t.session, page.StopLoading, protocol.Empty{})
	t.change((*tabState).endNavigation)
	g.waits.wake()
	return err
}

func (g gesture) touchPage(ctx context.Context) (*wire.Menu, error) {
	t := g.tabs.current()
	err := g.admit(ctx, t)
	switch {
	case err != nil && !g.made.Acts():
		return nil, nil // a move or a release is dropped with no word
	case err != nil:
		return nil, err
	case g.made.Acts():
		g.announceInput(t, g.pressed(ctx, t))
	}
	err = g.dispatch(ctx, t)
	if errors.Is(context.Cause(ctx), errDialog) || errors.Is(err, errGone) {
		return nil, nil // that was the gesture's effect
	}
	if err != nil {
		return nil, err
	}
	return personsView{g.Browser}.menuAfter(ctx, t, g.made.Gesture), nil
}

// admit refuses input that would wait and land on a page the person has not seen,
// and in a guarded session what an agent could not do either.
func (g gesture) admit(ctx context.Context, t *tab) error {
	if g.dialogs.first() != nil || t.get().pending != "" {
		return wire.Faultf(wire.FaultInput, "the page is loading, or waits for an answer; try again in a moment")
	}
	if t.get().crashed {
		return errCrashed
	}
	if err := g.tabs.checkInside(t); err != nil || g.made.Unguarded || !g.made.Acts() {
		return err
	}
	e, isControl, err := personsView{g.Browser}.elementAt(ctx, t, g.made.Mouse)
	switch key := g.made.Key; {
	case err != nil:
		return err
	case key != nil:
		return keying{g.action}.permitKey(ctx, e, keystroke{kb.Key{Key: key.Key}, int64(key.Modifiers)})
	case g.made.Mouse != nil && isControl:
		return g.permitFound(ctx, e, "labels")
	}
	return nil
}

// pressed returns what the gesture is about to activate. A page that cannot say leaves that empty.
func (g gesture) pressed(ctx context.Context, t *tab) (pressed press) {
	mouse, key := g.made.Mouse, g.made.Key
	if mouse == nil && key == nil {
		return pressed
	}
	e, _, err := personsView{g.Browser}.elementAt(ctx, t, mouse)
	switch {
	case err != nil || e.world == nil:
	case key != nil:
		_ = e.call(ctx, &pressed, "pressOfKey", key.Key, keystroke{modifiers: int64(key.Modifiers)}.isChord())
	default:
		_ = e.call(ctx, &pressed, "pressOf")
	}
	return pressed
}

func (g gesture) dispatch(ctx context.Context, t *tab) error {
	switch made := g.made; {
	case made.Mouse != nil && made.Mouse.Action == wire.GestureWheel:
		cdp.Send(t.session, turnWheel, wheelEventOf(*made.Mouse))
		return nil
	case made.Mouse != nil:
		return t.sendMouse(ctx, mouseEventOf(*made.Mouse))
	case made.Key != nil:
		return t.awaitDelivery(ctx, cdp.Send(t.session, input.DispatchKeyEvent, keyEventOf(*made.Key)))
	case made.Choice != nil:
		_, err := g.callFocused(ctx, t, "chooseFromMenu", *made.Choice)
		return err
	case made.Pick != nil:
		_, err := g.callFocused(ctx, t, "pickValue", *made.Pick)
		return err
	case made.Paste != "":
		// Not by way of the clipboard: any page may read that, and what is pasted is often a password.
		taken, err := g.callFocused(ctx, t, "offerPaste", made.Paste)
		if taken || err != nil {
			return err
		}
		return insertText(ctx, t, made.Paste)
	default:
		return insertText(ctx, t, made.Text)
	}
}

func (g gesture) callFocused(ctx context.Context, t *tab, name string, argument any) (done bool, err error) {
	focused, _, err := g.reader.focused(ctx, t)
	if err != nil {
		return false, err
	}
	err = focused.call(ctx, &done, name, argument)
	return done, err
}

func insertText(ctx context.Context, t *tab, text string) error {
	return t.awaitDelivery(ctx, cdp.Send(t.session, input.InsertText, input.InsertTextParams{Text: text}))
}
