package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

// An action is a [wire.Action] being carried out.
type action struct {
	*Browser
	wire.Action
	outcome wire.Outcome

	// These say how things stood when it began. The listing is the last that the host got.
	tabsBefore    int
	urlBefore     string
	listingBefore *outline.Page

	// inputSent is when it last gave input, and zero before that.
	inputSent time.Time
	// world is the document that got the input, and changesBefore its count of changes just before.
	world         *world
	changesBefore int
	// onlyTyped is true when the input was text in a field, which scrolls and reveals nothing.
	onlyTyped bool

	// effectPatience is how long to wait for a first change of any kind,
	// and listingPatience how long after the input to wait for one that the listing shows.
	effectPatience, listingPatience time.Duration
	// verify checks the effect once the page has settled.
	verify func(context.Context) error
	// failure is reported after the page has settled and been read.
	failure error
}

// The effects are what events tell of the action under way. Between actions they are zero.
type effects struct {
	underWay, unconfined bool
	// leaving is the tab that was told to go elsewhere, from the document leavingDocument.
	leaving         *tab
	leavingDocument int

	// stopped is the address off the boundary that the action was kept from.
	stopped    string
	chooser    *fileChooser
	dragged    *input.DragData
	downloaded bool
}

func (b *Browser) followInput(handlers cdp.Handlers) {
	note := func(edit func(*effects)) {
		b.effects.change(func(e *effects) {
			if e.underWay {
				edit(e)
			}
		})
	}
	cdp.On(handlers, input.DragIntercepted, func(_ cdp.Session, event *input.EventDragIntercepted) {
		note(func(e *effects) { e.dragged = event.Data })
	})
	cdp.On(handlers, page.FileChooserOpened, func(session cdp.Session, event *page.EventFileChooserOpened) {
		multiple := event.Mode == page.FileChooserOpenedModeSelectMultiple
		note(func(e *effects) { e.chooser = &fileChooser{session, event.BackendNodeID, multiple} })
	})
}

// errFaked ends an action at the point where read-only mode keeps it from the page.
var errFaked = errors.New("faked in read-only mode")

// act does an action, lets the page settle, checks the effect and reads the result.
func (b *Browser) act(ctx context.Context, request wire.Action) (wire.Outcome, error) {
	a := &action{Browser: b, Action: request, tabsBefore: b.tabs.everOpened(), urlBefore: b.tabs.current().get().url}
	a.listingBefore = b.reader.last.forget()
	b.effects.set(effects{underWay: true, unconfined: a.Unconfined})
	defer b.effects.set(effects{})

	err := a.send(ctx)
	if errors.Is(err, errFaked) {
		a.outcome.Faked, err = true, nil
	} else if err == nil {
		err = a.finish(ctx)
	}
	openedDialog := !a.inputSent.IsZero() && errors.Is(context.Cause(ctx), errDialog)
	if openedDialog && wire.KindOf(err) == wire.FaultInternal {
		err = nil // the dialog is the action's effect
	}
	if stopped := a.conclude(); stopped != "" {
		a.outcome.Page = nil
		return a.outcome, boundaryFault(stopped)
	}
	if err != nil || a.outcome.Dialog != nil || !a.outcome.Location.Inside {
		a.outcome.Page = nil
		return a.outcome, err
	}
	b.trace.addStill(ctx, b.screen)
	if err := a.readResult(ctx); err != nil {
		return a.outcome, err
	}
	a.noteUnlistedChange(ctx)
	return a.outcome, a.failure
}

// send gives the page the action's input, or the tab its address.
func (a *action) send(ctx context.Context) error {
	switch a.Kind {
	case wire.ActClick:
		return clicking{a}.click(ctx)
	case wire.ActHover:
		return clicking{a}.hover(ctx)
	case wire.ActUpload:
		return clicking{a}.upload(ctx)
	case wire.ActFill:
		return startFilling(ctx, a)
	case wire.ActPress:
		return keying{a}.press(ctx)
	case wire.ActScroll:
		return scrolling{a}.scroll(ctx)
	case wire.ActDrag:
		return startDragging(ctx, a)
	case wire.ActAnswer:
		return a.answerDialog()
	case wire.ActNavigate:
		return navigating{a}.navigate(ctx)
	case wire.ActHistory:
		return navigating{a}.history(ctx)
	case wire.ActSwitchTab:
		return navigating{a}.switchTab()
	case wire.ActCloseTab:
		return navigating{a}.closeTab()
	}
	return wire.Faultf(wire.FaultInput, "unknown action %q", a.Kind)
}

// finish follows an action whose input has been sent.
func (a *action) finish(ctx context.Context) error {
	if err := a.settle(ctx); err != nil {
		return err
	}
	if a.Unconfined {
		if err := (settling{a}).awaitLanding(ctx); err != nil {
			return err
		}
	}
	if extra := a.setup.get().ExtraSettle; extra > 0 {
		if err := errors.Join(pause(ctx, extra), a.settle(ctx)); err != nil {
			return err
		}
	}
	if err := (settling{a}).awaitListedChange(ctx); err != nil {
		return err
	}
	if !a.inputSent.IsZero() && !a.Unconfined && !a.tabs.location().Inside {
		return navigating{a}.turnBack(ctx)
	}
	if a.verify == nil {
		return nil
	}
	switch err := a.verify(ctx); {
	case wire.KindOf(err) == wire.FaultTarget:
		a.failure = err
	case !errors.Is(err, errGone): // a field that is gone was used, as when choosing submits
		return err
	}
	return nil
}

// conclude ends the time in which what happens is the action's doing.
// It returns the address off the boundary that the action was kept from, if any.
func (a *action) conclude() (stopped string) {
	var seen effects
	a.effects.change(func(e *effects) { seen, *e = *e, effects{} })
	a.causes.end()
	t := a.tabs.current()
	a.tabs.announce(t)
	a.outcome.Location, a.outcome.Tabs, a.outcome.Dialog = a.tabs.location(), len(a.tabs.open()), a.dialogs.shown()
	a.outcome.OpenedTab, a.outcome.Errors = t.number > a.tabsBefore, a.logs.takeErrors()
	if count := a.requests.release(); count > 0 {
		a.note(wire.RemedyWait, "%d of the page's requests had no answer yet", count)
	}
	if !t.get().parsed && a.outcome.Dialog == nil {
		a.note(wire.RemedyWait, "The page is still loading")
	}
	if seen.chooser != nil && a.Kind != wire.ActUpload {
		a.note(wire.RemedyUpload, "That asks for a file")
	}
	return seen.stopped
}

// readResult reads the page, unless the wait for a change has just done so.
func (a *action) readResult(ctx context.Context) error {
	if a.outcome.Page != nil {
		return nil
	}
	page, err := a.reader.read(ctx, wire.Reading{})
	switch {
	case err == nil:
		a.outcome.Page = &page
	case errors.Is(err, errDialog):
		a.outcome.Dialog, err = a.dialogs.shown(), nil
	case wire.KindOf(err) == wire.FaultOutside:
		a.outcome.Location, err = a.tabs.location(), nil
	}
	return err
}

// noteUnlistedChange finds out whether a page that reads as it did has changed in some other way.
func (a *action) noteUnlistedChange(ctx context.Context) {
	if a.outcome.Faked || a.failure != nil || !sameListing(a.listingBefore, a.outcome.Page) {
		return
	}
	if a.inputSent.IsZero() {
		a.outcome.Unchanged = true
		return
	}
	var change wire.Note
	// The host masks only a whole secret, and a selection could be any part of one.
	quoteSelection := !a.setup.get().CoverSecrets
	if a.world == nil || a.world.call(ctx, &change, "unlistedChange", quoteSelection) != nil {
		return
	}
	isOnlyDocument := a.world.parent == nil && len(a.world.children) == 0 // no other was watched
	a.outcome.Unchanged = change.Text == "" && isOnlyDocument
	if change.Text != "" && a.Kind != wire.ActScroll {
		a.outcome.Notes = append(a.outcome.Notes, change)
	}
}

func (a *action) note(remedy wire.Remedy, format string, args ...any) {
	a.outcome.Notes = append(a.outcome.Notes, wire.Note{Text: fmt.Sprintf(format, args...), Remedy: remedy})
}

// target resolves the control the action names.
func (a *action) target(ctx context.Context) (*control, error) {
	t, err := a.reader.usableTab(ctx)
	if err != nil {
		return nil, err
	}
	c, err := a.reader.resolve(ctx, t, a.Index)
	if err == nil {
		a.outcome.Control, a.world = &c.Control, c.world
	}
	return c, err
}

// A label is a name or visible text of something an input would activate.
type label struct {
	Text string `json:"text"`
	Link bool   `json:"link"`
}

// permit is the guard that every way of activating a control passes:
// it refuses forbidden verbs, and then fakes the action in read-only mode.
func (a *action) permit(labels []label) error {
	setup := a.setup.get()
	for _, l := range labels {
		if verb, found := setup.Verbs.Forbidden(l.Text, l.Link); found {
			return wire.Faultf(wire.FaultForbidden, "refused: '%s' names the forbidden action %q", l.Text, verb)
		}
	}
	if setup.ReadOnly {
		return errFaked
	}
	return nil
}

// permitFound is permit for the labels that a function of api.js finds for an element.
func (a *action) permitFound(ctx context.Context, e element, finder string, args ...any) error {
	var labels []label
	if err := e.call(ctx, &labels, finder, args...); err != nil {
		return err
	}
	return a.permit(labels)
}
