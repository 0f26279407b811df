package browser

import (
	"context"
	"errors"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// Why a call can be cut short.
var (
	errDialog  = errors.New("a dialog opened")
	errCrashed = errors.New("the tab crashed")
	errHung    = errors.New("the page does not answer")
	errSlow    = errors.New("the server does not answer")
)

const (
	// hangTimeout is how long a page may keep its thread before its script is stopped.
	hangTimeout = 8 * time.Second
	// busyTimeout is how much longer it has if it still loads things, as a heavy page on a slow machine does.
	busyTimeout = 15 * time.Second
	// probeTimeout is how long a page already under suspicion has to answer.
	probeTimeout = 1500 * time.Millisecond
	// spinGrace gives a loop that restarts on a timer the time to show itself.
	spinGrace = 150 * time.Millisecond
)

// The turn lets the host's calls work the browser one at a time, and lets an event cut that call short.
type turn struct {
	taken  chan struct{}
	cancel guarded[context.CancelCauseFunc]
}

func newTurn() *turn { return &turn{taken: make(chan struct{}, 1)} }

// interrupt ends the context of the call that has the turn, if one has.
func (t *turn) interrupt(cause error) {
	if cancel := t.cancel.get(); cancel != nil {
		cancel(cause)
	}
}

// shield keeps events from interrupting the rest of the call that has the turn.
func (t *turn) shield() { t.cancel.set(nil) }

// serve makes work a method that runs alone, and that a dialog, a crash or a hang cuts short.
func serve[In, Out any](b *Browser, method wire.Method[In, Out], work func(context.Context, In) (Out, error)) {
	method.Handle(b.link, func(ctx context.Context, in In) (out Out, err error) {
		select {
		case b.turn.taken <- struct{}{}:
			defer func() { <-b.turn.taken }()
		case <-ctx.Done():
			return out, ctx.Err()
		}
		working, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		b.turn.cancel.set(cancel)
		out, err = work(working, in)
		if err != nil && working.Err() != nil && wire.KindOf(err) == wire.FaultInternal {
			err = context.Cause(working)
		}
		b.turn.shield()
		return out, b.recoverFrom(ctx, err)
	})
}

// recoverFrom mends what cut a call short, and returns the fault that says so. Other errors stay as they are.
func (b *Browser) recoverFrom(ctx context.Context, err error) error {
	t := b.tabs.current()
	switch {
	case errors.Is(err, cdp.ErrClosed):
		return wire.Faultf(wire.FaultGone, "the browser has exited")
	case errors.Is(err, errDialog):
		return b.dialogs.fault()
	case errors.Is(err, errSlow):
		_, _ = cdp.Call(ctx, t.session, page.StopLoading, protocol.Empty{}) // the fault below holds either way
		t.change((*tabState).endNavigation)
		return wire.Faultf(wire.FaultPage, "the server did not answer within %s, so the navigation was stopped and "+
			"the page stays as it was; try again, or raise THESEUS_TIMEOUT_MS", b.setup.get().NavigationTimeout)
	case errors.Is(err, errHung) && t.stopScript(ctx):
		const message = "the page's script was stuck and has been stopped, so the page may be half updated"
		return wire.Faultf(wire.FaultPage, message).With(wire.RemedyRead)
	case errors.Is(err, errHung):
		return t.revive(ctx, b.tabs.home(), "the page's script was stuck and would not stop")
	case errors.Is(err, errCrashed):
		return t.revive(ctx, b.tabs.home(), "the tab crashed")
	case errors.Is(err, errGone), errors.Is(err, cdp.ErrDetached):
		return wire.Faultf(wire.FaultTarget, "the page changed in the middle of the call").With(wire.RemedyRead)
	}
	return err
}

// withHangLimit returns a context for commands that the tab's page must answer.
// It ends with errHung, or with errSlow if they are held up behind a navigation.
func (t *tab) withHangLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(hangTimeout, func() { cancel(t.awaitHang(ctx)) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}

// awaitHang waits while a page that does not answer has a reason not to, and returns why it is given up.
func (t *tab) awaitHang(ctx context.Context) error {
	if err := t.awaitCommit(ctx); err != nil {
		return err
	}
	start := time.Now()
	_, err := t.waits.while(ctx, func() time.Time {
		giveUp, state := t.waits.deadline(start, busyTimeout), t.get()
		if state.surveying {
			return giveUp
		}
		return earliest(t.waits.deadline(state.heard, hangTimeout), giveUp)
	})
	if err != nil {
		return err
	}
	return errHung
}

// ask sends a command that the tab's page must answer.
func ask[P, R any](ctx context.Context, t *tab, to cdp.Session, command protocol.Command[P, R], params P) (R, error) {
	ctx, cancel := t.withHangLimit(ctx)
	defer cancel()
	return cdp.Call(ctx, to, command, params)
}

// awaitPage returns once the session's page has run all that was sent to it before.
func awaitPage(ctx context.Context, session cdp.Session) error {
	_, err := cdp.Call(ctx, session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	return err
}

func (t *tab) answers(ctx context.Context) bool {
	ctx, cancel := t.waits.withLimit(ctx, probeTimeout, errHung)
	defer cancel()
	return awaitPage(ctx, t.session) == nil
}

// stopScript ends whatever the tab and its frames are running, and reports whether the tab then stays usable.
func (t *tab) stopScript(ctx context.Context) bool {
	for _, session := range t.sessions() {
		cdp.Send(session, runtime.TerminateExecution, protocol.Empty{})
	}
	t.answers(ctx) // takes the termination, if no script was running to take it
	return pause(ctx, spinGrace) == nil && t.answers(ctx)
}

// kill ends the tab's process, so that its next page gets a new one.
func (t *tab) kill(ctx context.Context) {
	if t.get().crashed {
		return
	}
	cdp.Send(t.session, page.Crash, protocol.Empty{})
	_, _ = t.waits.until(ctx, hangTimeout, func() bool { return t.get().crashed }) // a load is worth a try either way
}

// revive replaces the tab's process and loads its page again, or else home. The fault says what became of the tab.
func (t *tab) revive(ctx context.Context, home, trouble string) error {
	own := t.get().url
	if t.loadAfresh(ctx, own) {
		const message = "%s; the page was loaded afresh and what was typed is lost"
		return wire.Faultf(wire.FaultPage, message, trouble).With(wire.RemedyRead)
	}
	for _, url := range []string{home, blankPage} {
		if url != own && t.loadAfresh(ctx, url) {
			const message = "%s; the page cannot be kept open, so the tab now shows %s"
			return wire.Faultf(wire.FaultPage, message, trouble, url)
		}
	}
	return wire.Faultf(wire.FaultPage, "%s; close the tab, or end the session", trouble)
}

func (t *tab) loadAfresh(ctx context.Context, url string) bool {
	t.kill(ctx)
	loading, cancel := context.WithTimeout(ctx, hangTimeout)
	defer cancel()
	if _, err := cdp.Call(loading, t.session, page.Navigate, page.NavigateParams{URL: url}); err != nil {
		return false
	}
	_, err := t.waits.until(loading, 2*probeTimeout, func() bool {
		state := t.get()
		return !state.crashed && state.loaded
	})
	return err == nil && pause(ctx, spinGrace) == nil && t.answers(ctx)
}
