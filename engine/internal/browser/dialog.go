package browser

import (
	"context"
	"fmt"
	"slices"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// A dialog is a JavaScript dialog that waits for an answer. It stops every tab that shares its process.
type dialog struct {
	wire.Dialog
	tab     *tab
	prefill string
}

func (b *Browser) followDialogs(handlers cdp.Handlers) {
	cdp.On(handlers, page.JavascriptDialogOpening, func(session cdp.Session, e *page.EventJavascriptDialogOpening) {
		t := b.tabOfLocked(session)
		if t == nil {
			return
		}
		d := &dialog{wire.Dialog{Type: string(e.Type), Message: clip(e.Message, maxNoticeBytes)}, t, e.DefaultPrompt}
		leaving := b.action != nil && b.action.leaving == t && b.action.leavingDocument == t.document
		switch {
		case leaving && e.Type == page.DialogTypeBeforeunload:
			b.answerLocked(d, true, "")
			b.notify(wire.NoticeDialog, "The page warned of unsaved changes, and was left as asked.", "")
		case leaving: // a page that opens dialogs without end must not keep the agent
			cdp.Send(session, runtime.TerminateExecution, protocol.Empty{})
			b.answerLocked(d, false, "")
		case t.closed || !b.insideLocked(t.url):
			b.answerLocked(d, e.Type == page.DialogTypeBeforeunload, "")
		default:
			b.dialogs = append(b.dialogs, d)
			b.interruptLocked(errDialog)
		}
	})
	cdp.On(handlers, page.JavascriptDialogClosed, func(session cdp.Session, _ *page.EventJavascriptDialogClosed) {
		b.forgetDialogsLocked(b.tabOfLocked(session))
	})
}

func (b *Browser) forgetDialogsLocked(t *tab) {
	b.dialogs = slices.DeleteFunc(b.dialogs, func(d *dialog) bool { return d.tab == t })
}

func (b *Browser) answerLocked(d *dialog, accept bool, text string) {
	b.forgetDialogsLocked(d.tab)
	cdp.Send(d.tab.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
	if d.Type == string(page.DialogTypeBeforeunload) {
		d.tab.started = time.Now() // the time spent on the question is not the server's
		if !accept {
			d.tab.endNavigationLocked()
		}
	}
}

func (b *Browser) openDialogLocked() *wire.Dialog {
	if len(b.dialogs) == 0 {
		return nil
	}
	return new(b.dialogs[0].Dialog)
}

func (b *Browser) dialogFault() error {
	open := "dialog"
	if d := locked(b, b.openDialogLocked); d != nil {
		open = fmt.Sprintf("%s dialog, '%s',", d.Type, d.Message)
	}
	return wire.Faultf(wire.FaultDialog, "the page's %s is open and stops everything else; answer it with the dialog tool", open)
}

func (a *action) answer(context.Context) error {
	b := a.browser
	b.mu.Lock()
	dialogs, verbs := slices.Clone(b.dialogs), b.setup.Verbs
	b.mu.Unlock()
	if len(dialogs) == 0 {
		return wire.Faultf(wire.FaultInput, "no JavaScript dialog is open; one drawn by the page is closed with its own buttons")
	}
	d, accept, text := dialogs[0], a.Accept, a.Text
	if accept && d.Type != string(page.DialogTypeAlert) {
		if verb, found := verbs.Named(d.Message); found {
			return wire.Faultf(wire.FaultForbidden, "refused: the dialog asks to confirm the forbidden action %q; it is still open, so answer it with accept false", verb)
		}
		if a.permit(nil) != nil {
			accept, a.outcome.Faked = false, true
		}
	}
	if text == "" {
		text = d.prefill
	}
	a.announceInput()
	b.update(func() { b.answerLocked(d, accept, text) })
	return nil
}
