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

// Why an operation can be cut short.
var (
	errDialog  = errors.New("a dialog opened")
	errCrashed = errors.New("the tab crashed")
	errHung    = errors.New("the page does not answer")
	errSlow    = errors.New("the server does not answer")
)

const (
	// hangTimeout is how long a page may keep its thread before its script is stopped.
	hangTimeout = 8 * time.Second
	// busyTimeout is how much longer it has if it still loads things meanwhile, as a heavy page on a slow machine does.
	busyTimeout = 15 * time.Second
	// probeTimeout is how long a page already under suspicion has to answer.
	probeTimeout = 1500 * time.Millisecond
	// spinGrace gives a loop that restarts on a timer the time to show itself.
	spinGrace = 150 * time.Millisecond
)

// serve makes work a method that runs alone, and that a dialog, a crash or a hang cuts short.
func serve[In, Out any](b *Browser, method wire.Method[In, Out], work func(context.Context, In) (Out, error)) {
	method.Handle(b.link, func(ctx context.Context, in In) (out Out, err error) {
		select {
		case b.turn <- struct{}{}:
			defer func() { <-b.turn }()
		case <-ctx.Done():
			return out, ctx.Err()
		}
		working, interrupt := context.WithCancelCause(ctx)
		defer interrupt(nil)
		b.update(func() { b.interrupt = interrupt })
		out, err = work(working, in)
		if err != nil && working.Err() != nil && wire.KindOf(err) == wire.FaultInternal {
			err = context.Cause(working)
		}
		b.update(func() { b.interrupt = nil })
		return out, b.explain(ctx, err)
	})
}

func (b *Browser) interruptLocked(cause error) {
	if b.interrupt != nil {
		b.interrupt(cause)
	}
}

// explain mends what cut an operation short, and says so in the agent's terms.
func (b *Browser) explain(ctx context.Context, err error) error {
	t := b.currentTab()
	switch {
	case errors.Is(err, cdp.ErrClosed):
		return wire.Faultf(wire.FaultGone, "the browser has exited")
	case errors.Is(err, errDialog):
		return b.dialogFault()
	case errors.Is(err, errSlow):
		_, _ = cdp.Call(ctx, t.session, page.StopLoading, protocol.Empty{}) // the fault below holds either way
		b.update(t.endNavigationLocked)
		return wire.Faultf(wire.FaultPage, "the server did not answer within %s, so the navigation was stopped and the page stays as it was; "+
			"try again, or raise THESEUS_TIMEOUT_MS", locked(b, func() time.Duration { return b.setup.NavigationTimeout }))
	case errors.Is(err, errHung):
		if b.stopScript(ctx, t) {
			return wire.Faultf(wire.FaultPage, "the page's script was stuck and has been stopped; the page may be half updated, so call read_page")
		}
		return wire.Faultf(wire.FaultPage, "the page's script was stuck and would not stop; %s", b.revive(ctx, t))
	case errors.Is(err, errCrashed):
		return wire.Faultf(wire.FaultPage, "the tab crashed; %s", b.revive(ctx, t))
	case errors.Is(err, errGone), errors.Is(err, cdp.ErrDetached):
		return wire.Faultf(wire.FaultTarget, "the page changed in the middle of the call; call read_page to see where it is now")
	}
	return err
}

// patient returns a context for commands that the tab's page must answer. It ends
// with errHung, or with errSlow if they are held up behind a navigation.
func (b *Browser) patient(ctx context.Context, t *tab) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(hangTimeout, func() {
		err := b.awaitCommit(ctx, t)
		if giveUp := time.Now().Add(busyTimeout); err == nil {
			_, err = b.waitWhile(ctx, func() time.Time {
				if t.surveying {
					return giveUp
				}
				return earliest(t.heard.Add(hangTimeout), giveUp)
			})
		}
		if err == nil {
			err = errHung
		}
		cancel(err)
	})
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}

// ask sends a command that the tab's page must answer.
func ask[P, R any](ctx context.Context, t *tab, session cdp.Session, command protocol.Command[P, R], params P) (R, error) {
	ctx, cancel := t.browser.patient(ctx, t)
	defer cancel()
	return cdp.Call(ctx, session, command, params)
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *tab) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := cdp.Call(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	return err == nil
}

// stopScript ends whatever the tab and its frames are running, and reports whether the tab then stays usable.
func (b *Browser) stopScript(ctx context.Context, t *tab) bool {
	for _, session := range locked(b, t.sessionsLocked) {
		cdp.Send(session, runtime.TerminateExecution, protocol.Empty{})
	}
	t.answers(ctx) // takes the termination, if no script was running to take it
	return pause(ctx, spinGrace) == nil && t.answers(ctx)
}

// revive replaces the tab's process and loads its page again, or else the start page. It says what it did.
func (b *Browser) revive(ctx context.Context, t *tab) string {
	b.mu.Lock()
	pages := []string{t.url, "about:blank"}
	if b.confinement != nil && b.confinement.Home != t.url {
		pages = []string{t.url, b.confinement.Home, "about:blank"}
	}
	b.mu.Unlock()
	for i, url := range pages {
		if !locked(b, func() bool { return t.crashed }) {
			cdp.Send(t.session, page.Crash, protocol.Empty{})
			_, _ = b.waitFor(ctx, hangTimeout, func() bool { return t.crashed }) // loading is worth a try either way
		}
		loading, cancel := context.WithTimeout(ctx, hangTimeout)
		_, err := cdp.Call(loading, t.session, page.Navigate, page.NavigateParams{URL: url})
		if err == nil {
			_, err = b.waitFor(loading, 2*probeTimeout, func() bool { return !t.crashed && t.loaded })
		}
		cancel()
		if err != nil || pause(ctx, spinGrace) != nil || !t.answers(ctx) {
			continue
		}
		if i == 0 {
			return "the page was loaded afresh and what was typed is lost, so call read_page"
		}
		return "the page cannot be kept open, so the tab now shows " + url
	}
	return "close the tab, or end the session"
}
