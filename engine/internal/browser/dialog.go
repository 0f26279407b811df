package browser

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/wire"
)

// A dialog is a JavaScript dialog that waits for an answer. It stops every tab that shares its process.
type dialog struct {
	wire.Dialog
	tab *tab
	// prefill is the whole of a prompt's default.
	prefill string
	// openedBy is the control whose press the dialog came after. Accepting it goes on with that press.
	openedBy press
}

// dialogs has the dialogs that are open, oldest first.
type dialogs struct {
	*core
	turn *turn
	tabs *tabSet

	mu      sync.Mutex
	waiting []*dialog
}

func (ds *dialogs) follow(handlers cdp.Handlers) {
	cdp.On(handlers, page.JavascriptDialogOpening, func(session cdp.Session, e *page.EventJavascriptDialogOpening) {
		if t := ds.tabs.of(session); t != nil {
			ds.receive(t, session, e)
		}
	})
	cdp.On(handlers, page.JavascriptDialogClosed, func(session cdp.Session, _ *page.EventJavascriptDialogClosed) {
		ds.forget(ds.tabs.of(session))
	})
	cdp.On(handlers, inspector.TargetCrashed, func(session cdp.Session, _ *inspector.EventTargetCrashed) {
		ds.forget(ds.tabs.withSession(session))
	})
}

// receive keeps a new dialog for the host to answer, unless it must not hold the browser up.
func (ds *dialogs) receive(t *tab, session cdp.Session, e *page.EventJavascriptDialogOpening) {
	d := &dialog{tab: t, prefill: e.DefaultPrompt, openedBy: ds.causes.current()}
	d.Type = string(e.Type)
	d.Message, d.Default = cut.Bytes(e.Message, maxNoticeBytes), cut.Bytes(d.prefill, maxNoticeBytes)
	state, action := t.get(), ds.effects.get()
	leaving := action.underWay && action.leaving == t && action.leavingDocument == state.document
	switch {
	case leaving && e.Type == page.DialogTypeBeforeunload:
		ds.notify(wire.NoticeDialog, "The page warned of unsaved changes, and was left as asked.", "")
		ds.answer(d, true, "")
	case leaving: // a page that opens dialogs without end must not keep the agent
		cdp.Send(session, runtime.TerminateExecution, protocol.Empty{})
		ds.answer(d, false, "")
	case state.closed || !ds.tabs.inside(state.url):
		ds.answer(d, e.Type == page.DialogTypeBeforeunload, "")
	default:
		ds.mu.Lock()
		ds.waiting = append(ds.waiting, d)
		ds.mu.Unlock()
		ds.turn.interrupt(errDialog)
	}
}

func (ds *dialogs) forget(t *tab) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.waiting = slices.DeleteFunc(ds.waiting, func(d *dialog) bool { return d.tab == t })
}

// first returns the dialog to answer next, or nil.
func (ds *dialogs) first() *dialog {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	ds.waiting = slices.DeleteFunc(ds.waiting, func(d *dialog) bool { return d.tab.get().closed })
	if len(ds.waiting) == 0 {
		return nil
	}
	return ds.waiting[0]
}

// shown is the first dialog as the host gets it, or nil.
func (ds *dialogs) shown() *wire.Dialog {
	if d := ds.first(); d != nil {
		return new(d.Dialog)
	}
	return nil
}

func (ds *dialogs) answer(d *dialog, accept bool, text string) {
	ds.forget(d.tab)
	if d.Type == string(page.DialogTypeBeforeunload) {
		d.tab.change(func(state *tabState) {
			state.started = time.Now() // the time spent on the question is not the server's
			if !accept {
				state.endNavigation()
			}
		})
	}
	answer := page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text}
	cdp.Send(d.tab.session, page.HandleJavaScriptDialog, answer)
	ds.waits.wake()
}

// dismissAll reports whether there was a dialog to dismiss.
func (ds *dialogs) dismissAll() (dismissed bool) {
	for d := ds.first(); d != nil; d = ds.first() {
		ds.answer(d, false, "")
		dismissed = true
	}
	return dismissed
}

func (ds *dialogs) fault() error {
	open := "dialog"
	if d := ds.first(); d != nil {
		open = fmt.Sprintf("%s dialog, '%s',", d.Type, d.Message)
	}
	const message = "the page's %s is open and stops everything else"
	return wire.Faultf(wire.FaultDialog, message, open).With(wire.RemedyAnswerDialog)
}

func (a *action) answerDialog() error {
	d := a.dialogs.first()
	if d == nil {
		const message = "no JavaScript dialog is open; one drawn by the page is closed with its own buttons"
		return wire.Faultf(wire.FaultInput, message)
	}
	accept, pressed := a.Accept, d.openedBy
	if accept && d.Type != string(page.DialogTypeAlert) {
		if verb, found := a.setup.get().Verbs.Named(d.Message); found {
			const message = "refused: the dialog asks to confirm the forbidden action %q, and is still open"
			return wire.Faultf(wire.FaultForbidden, message, verb).With(wire.RemedyDismiss)
		}
		if a.permit(nil) != nil {
			accept, a.outcome.Faked = false, true
		}
		// Where the control has no words, the question says what it does.
		pressed.Role, pressed.Name = cmp.Or(pressed.Role, "dialog"), cmp.Or(pressed.Name, d.Message)
	}
	a.announceInput(d.tab, pressed)
	a.dialogs.answer(d, accept, cmp.Or(a.Text, d.prefill))
	return nil
}
