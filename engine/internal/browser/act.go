package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/theseus/theseus/internal/wire"
)

// An action is a [wire.Action] being carried out.
type action struct {
	wire.Action
	browser *Browser
	outcome wire.Outcome

	// world is the document that got the input, and changesBefore its count of changes just before.
	world         *world
	changesBefore int
	// effectPatience is how long to wait for a first effect.
	effectPatience time.Duration
	// verify checks the effect once the page has settled.
	verify func(context.Context) error
	// failure is reported after the page has settled and been read.
	failure   error
	inputSent bool
	// onlyTyped is true when the input was text in a field, which scrolls and reveals nothing.
	onlyTyped  bool
	tabsBefore int
	urlBefore  string

	// Events set the rest, under Browser.mu.
	stopped         string
	finished        map[string]int
	leaving         *tab
	leavingDocument int
	chooser         *fileChooser
	dragged         *input.DragData
	downloaded      bool
}

var performers = map[wire.ActionKind]func(*action, context.Context) error{
	wire.ActClick:     (*action).click,
	wire.ActFill:      (*action).fill,
	wire.ActPress:     (*action).press,
	wire.ActHover:     (*action).hover,
	wire.ActScroll:    (*action).scroll,
	wire.ActDrag:      (*action).drag,
	wire.ActUpload:    (*action).upload,
	wire.ActAnswer:    (*action).answer,
	wire.ActNavigate:  (*action).navigate,
	wire.ActHistory:   (*action).history,
	wire.ActSwitchTab: (*action).switchTab,
	wire.ActCloseTab:  (*action).closeTab,
}

// errFaked ends an action at the point where read-only mode keeps it from the page.
var errFaked = errors.New("faked in read-only mode")

// act performs an action, lets the page settle, checks the effect and reads the result.
func (b *Browser) act(ctx context.Context, request wire.Action) (wire.Outcome, error) {
	perform := performers[request.Kind]
	if perform == nil {
		return wire.Outcome{}, wire.Faultf(wire.FaultInput, "unknown action %q", request.Kind)
	}
	b.lastReading.world = nil
	a := &action{Action: request, browser: b, finished: map[string]int{}}
	b.update(func() { b.action, a.tabsBefore, a.urlBefore = a, b.tabsOpened, b.current.url })
	defer b.update(func() { b.action = nil })

	err := perform(a, ctx)
	if errors.Is(err, errFaked) {
		a.outcome.Faked, err = true, nil
	} else if err == nil {
		err = a.finish(ctx)
	}
	if a.inputSent && errors.Is(context.Cause(ctx), errDialog) && wire.KindOf(err) == wire.FaultInternal {
		err = nil // the dialog is the action's effect
	}
	if stopped := a.conclude(); stopped != "" {
		return a.outcome, boundaryFault(stopped)
	}
	if err != nil || a.outcome.Dialog != nil || !a.outcome.Location.Inside {
		return a.outcome, err
	}
	b.traceScreen(ctx)
	return a.outcome, errors.Join(a.readResult(ctx), a.failure)
}

// finish follows an action whose input has been sent.
func (a *action) finish(ctx context.Context) error {
	b := a.browser
	if err := a.settle(ctx); err != nil {
		return err
	}
	if a.Unconfined {
		if err := a.awaitLanding(ctx); err != nil {
			return err
		}
	}
	if extra := locked(b, func() time.Duration { return b.setup.ExtraSettle }); extra > 0 {
		if err := errors.Join(pause(ctx, extra), a.settle(ctx)); err != nil {
			return err
		}
	}
	if a.inputSent && !a.Unconfined && !locked(b, b.locationLocked).Inside {
		return a.turnBack(ctx)
	}
	if a.verify != nil {
		if err := a.verify(ctx); wire.KindOf(err) == wire.FaultTarget {
			a.failure = err
		} else if !errors.Is(err, errGone) { // a field that is gone was used, as when choosing submits
			return err
		}
	}
	return nil
}

// conclude ends the time in which what happens is the action's doing.
// It returns the address off the boundary that the action was kept from, if any.
func (a *action) conclude() (stopped string) {
	b := a.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	b.action = nil
	b.announceLocked(b.current)
	if count := b.releaseRequestsLocked(); count > 0 {
		a.remark("%d of the page's requests had no answer yet; wait_for waits longer.", count)
	}
	if !b.current.parsed && len(b.dialogs) == 0 {
		a.remark("The page is still loading; wait_for waits longer.")
	}
	if a.chooser != nil && a.Kind != wire.ActUpload {
		a.remark("That asks for a file: use upload on it.")
	}
	a.outcome.Location, a.outcome.Tabs, a.outcome.Dialog = b.locationLocked(), len(b.openTabsLocked()), b.openDialogLocked()
	a.outcome.OpenedTab, a.outcome.Errors = b.current.number > a.tabsBefore, b.logs.takeErrorsLocked()
	return a.stopped
}

func (a *action) readResult(ctx context.Context) error {
	b := a.browser
	page, err := b.read(ctx, wire.Reading{})
	switch {
	case err == nil:
		a.outcome.Page = &page
	case errors.Is(err, errDialog):
		a.outcome.Dialog, err = locked(b, b.openDialogLocked), nil
	case wire.KindOf(err) == wire.FaultOutside:
		a.outcome.Location, err = locked(b, b.locationLocked), nil
	}
	return err
}

func (a *action) remark(format string, args ...any) {
	a.outcome.Remarks = append(a.outcome.Remarks, fmt.Sprintf(format, args...))
}

// target resolves the control the action names.
func (a *action) target(ctx context.Context) (*control, error) {
	t, err := a.browser.usableTab(ctx)
	if err != nil {
		return nil, err
	}
	c, err := a.browser.resolve(ctx, t, a.Index)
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
	setup := locked(a.browser, func() wire.Setup { return a.browser.setup })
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

// announceInput tells the host that what the page does from now on may be this action's doing.
func (a *action) announceInput() {
	b := a.browser
	if !a.inputSent && !a.Unconfined {
		b.notify(wire.NoticeInput, "", "")
	}
	a.inputSent = true
	b.update(func() {
		b.lastInput = time.Now()
		if a.Kind == wire.ActNavigate || a.Kind == wire.ActHistory {
			b.lastInput = time.Time{} // the new page has had no input, so what it does later is its own
		}
	})
}
