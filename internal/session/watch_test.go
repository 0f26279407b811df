package session

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/wire"
)

// onBegin is a watcher that only hears that a call has begun.
type onBegin func()

func (begun onBegin) Tell(news watch.News) {
	if news.Began != nil {
		begun()
	}
}

// A diary is a watcher that keeps a line for each piece of news.
type diary struct {
	mu   sync.Mutex
	text strings.Builder
}

func (d *diary) Tell(news watch.News) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case news.Began != nil:
		fmt.Fprintln(&d.text, "began", news.Began.Number, news.Began.Tool)
	case news.Finished != nil:
		fmt.Fprintln(&d.text, "finished", news.Finished.Number, news.Finished.Detail)
	case news.Write != nil:
		fmt.Fprintln(&d.text, "write", news.Write.Path)
	case news.Challenge != nil:
		fmt.Fprintln(&d.text, "challenge", news.Challenge.Realm)
	case news.Limits != nil:
		fmt.Fprintln(&d.text, "limits", news.Limits)
	case news.Ended != nil:
		fmt.Fprintln(&d.text, "ended", news.Ended.Outcome, news.Ended.Caveats, news.Ended.Report, news.Ended.Picture != nil)
	}
}

func TestAWatcherHearsTheRunAsItGoes(t *testing.T) {
	r := newRig(t)
	r.options.Budget.Turns = Unlimited
	r.options.WriteReport = func(string) (string, error) { return "report.html", nil }
	r.start()
	heard := &diary{}
	r.session.results.watcher.Attach(heard)
	r.holdOnAct(post("/orders"))
	r.do(tools.Navigate{URL: "/pay?token=zq1"})
	r.show("Order placed")
	r.do(tools.AssertState{})
	r.match(heard.text.String(),
		`^began 1 navigate\nwrite /orders\nfinished 1 Navigated: `+site+`/pay\?token=REDACTED\nlimits \[\{Seconds`,
		`ended passed \[simulated\] report.html true\n$`)
}

func TestALateWatcherHearsThatTheStartPageWantsAPassword(t *testing.T) {
	r := newRig(t)
	r.onAct(func(context.Context, wire.Action) error {
		failure := wire.Failure{Message: "it asks for a password", Challenge: &wire.Challenge{Realm: "Staging"}}
		return r.Gate.Emit(wire.Event{Failure: &failure})
	})
	r.match(r.start().Text, `it asks for a password\. The user can .*http_auth`)
	heard := &diary{}
	r.session.results.watcher.Attach(heard)
	r.match(heard.text.String(), `challenge Staging`)
}

func TestAFlowGetsOnePictureForEachStateOfThePage(t *testing.T) {
	r := newRig(t)
	r.options.Kind = KindFlow
	first := r.start().Screenshot
	if idle := r.do(save).Screenshot; first == "" || idle != first {
		t.Errorf("the start has the picture %q, and a click that changed nothing %q", first, idle)
	}
	r.onAct(func(context.Context, wire.Action) error {
		r.show("Sending")
		return nil
	})
	clicked := r.do(save).Screenshot
	r.show("Order placed") // by itself, after the click
	passed := r.do(tools.AssertState{}).Screenshot
	summary := r.session.End()
	if clicked == first || passed == clicked || summary.Picture != passed || r.State().Pictures != 3 {
		t.Errorf("%d pictures: %q, %q, %q, and %q in the summary", r.State().Pictures, first, clicked, passed, summary.Picture)
	}
}
