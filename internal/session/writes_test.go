package session

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/session/enginetest"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

// likelyRead is a POST whose name says that it reads, with the entry that would send it.
func likelyRead(path string) traffic.Write {
	pattern, _ := weburl.ParsePattern(site + path)
	write := post(path)
	write.Effect = effect.LikelyRead
	write.Entry = &policy.Allowance{URL: pattern, Methods: []string{"POST"}}
	return write
}

func TestAWriteIsOnTheDiskBeforeItMayLeave(t *testing.T) {
	r := newRig(t, "THESEUS_WRITE_ALLOW="+site+"/orders")
	r.start()
	r.onAct(func(ctx context.Context, _ wire.Action) error {
		_, err := wire.RecordWrite.Call(ctx, r.Gate, attempt(post("/orders")))
		r.match(r.recorded(), `"path":"/orders".*"sent":true`, `"dry_run": false`)
		return err
	})
	r.match(r.do(save).Text, `! Allowed and sent: POST \S+/orders`)
}

func TestAWriteThatCannotBeRecordedIsRefused(t *testing.T) {
	r := newRig(t, "THESEUS_WRITE_ALLOW="+site+"/orders")
	r.start()
	_ = r.session.journal.Discard()
	if _, err := wire.RecordWrite.Call(t.Context(), r.Gate, attempt(post("/orders"))); err == nil {
		t.Error("the gate may send it")
	}
	got := r.do(tools.SessionStatus{})
	r.match(got.Text, `held, as it could not be recorded`)
	if len(got.Writes) > 0 {
		t.Errorf("it is told as sent: %+v", got.Writes)
	}
}

func TestAReadOnlySessionSendsNoWrite(t *testing.T) {
	r := newRig(t, "THESEUS_ALLOW_WRITES=1")
	r.options.ReadOnly = true
	r.start()
	_, err := wire.RecordWrite.Call(t.Context(), r.Gate, attempt(post("/orders")))
	if rules := r.State().Policy; err == nil || !rules.Sealed || !r.session.End().DryRun {
		t.Errorf("got %v, under %+v", err, rules)
	}
}

func TestAReadOnlySessionOffersNoEntryForAWrite(t *testing.T) {
	r := newRig(t)
	r.options.ReadOnly = true
	r.start()
	link := likelyRead("/posts")
	link.Effect = effect.Write
	link.Why = "it names an action"
	r.holdOnAct(link)
	got := r.do(tools.Navigate{URL: "/posts"}).Text
	r.match(got, `because it names an action, and this session sends no write`)
	r.noMatch(got, `adding`)
}

func TestEndingTakesInTheLastWrites(t *testing.T) {
	r := newRig(t)
	r.start()
	r.Change(func(state *enginetest.State) {
		state.OnDrain = func() {
			for range 200 {
				_ = r.hold(post("/late"))
			}
		}
	})
	r.match(r.do(tools.SessionEnd{}).Text, `blocked_writes: 200`, `/late \(200 times\)`)
}

func TestAWriteHasTheNumberOfItsCallsStatusLine(t *testing.T) {
	r := newRig(t)
	r.start()
	r.do(tools.ReadPage{})
	r.holdOnAct(post("/orders"))
	r.match(r.do(save).Text, `! Held and faked: POST \S+/orders\n`, `call 2 of`)
	writes, _ := r.runs()[0].Writes()
	calls, _ := r.runs()[0].Calls()
	if writes[0].Call != 2 || calls[2].Number != 2 || r.State().Actions[1].Call != 2 {
		t.Errorf("the write is of call %d, and the trace is %+v", writes[0].Call, calls)
	}
}

func TestStatusLeavesACallItsNews(t *testing.T) {
	r := newRig(t)
	r.start()
	r.onAct(func(context.Context, wire.Action) error {
		err := r.hold(post("/orders"))
		r.awaitEvents()
		r.noMatch(r.do(tools.SessionStatus{}).Text, `/orders`)
		return err
	})
	r.match(r.do(save).Text, `/orders`)
	_ = r.hold(post("/late"))
	r.awaitEvents()
	r.match(r.do(tools.SessionStatus{}).Text, `/late`)
}

func TestASuspectedWriteIsToldAndRecorded(t *testing.T) {
	r := newRig(t)
	r.start()
	get := post("/share")
	get.Method = "GET"
	r.onAct(func(context.Context, wire.Action) error { return r.Gate.Emit(wire.Event{Suspected: &get}) })
	got := r.do(save)
	r.match(got.Text, `! Suspected write: GET \S+/share reached the server`)
	r.match(r.do(tools.SessionEnd{}).Text, `suspected_writes: 1`)
	if len(got.Suspected) != 1 {
		t.Errorf("got %+v", got.News)
	}
}

func TestAHeldReadIsToldEachTimeAndExplainedOnce(t *testing.T) {
	r := newRig(t)
	r.start()
	read := likelyRead("/orders/search")
	read.Cause = policy.Cause{} // even one that no action caused
	r.holdOnAct(read)
	first, second := r.do(save), r.do(save)
	r.match(first.Text, `(?m)^! A likely read was held, so the page may lack its data`, `THESEUS_READS=named`,
		`adding \{url: "`+site+`/orders/search", methods: \[POST\]\} to reads`)
	r.match(second.Text, `may lack its data: POST \S+/orders/search`)
	r.noMatch(second.Text, `THESEUS_READS|adding`)
	if len(first.HeldReads) != 1 {
		t.Errorf("got %+v", first.News)
	}
}

func TestANearMissIsExplained(t *testing.T) {
	r := newRig(t)
	r.start()
	write := post("/orders")
	write.NearMiss = "the entry nearly matched, but the method differs"
	r.holdOnAct(write)
	r.match(r.do(save).Text, `the method differs`)
}

func TestASentWriteIsNamedAmongManyHeld(t *testing.T) {
	r := newRig(t, "THESEUS_WRITE_ALLOW="+site+"/orders")
	r.start()
	r.onAct(func(ctx context.Context, _ wire.Action) error {
		for letter := range strings.SplitSeq("abcdefg", "") {
			_ = r.hold(post("/" + letter))
		}
		r.awaitEvents()
		_, err := wire.RecordWrite.Call(ctx, r.Gate, attempt(post("/orders")))
		return err
	})
	r.match(r.do(save).Text, `sent: POST \S+/orders`, `3 more writes`)
}

func TestANamedReadKeepsTheRunDry(t *testing.T) {
	r := newRig(t, "THESEUS_READS=named")
	r.start()
	r.onAct(func(context.Context, wire.Action) error {
		return r.Gate.Emit(wire.Event{NamedRead: new(likelyRead("/search"))})
	})
	r.noMatch(r.do(save).Text, `/search`)
	r.match(r.do(tools.SessionEnd{}).Text, `dry_run: true`, `named_reads: 1`)
}

func TestAWritesValuesAreShownMaskedAndNeverStored(t *testing.T) {
	r := newRig(t)
	r.profile(site, "secrets: [{name: PIN, field: any}]\n")
	r.env["THESEUS_SECRETS_FILE"] = r.file("secrets", "PIN=zq-secret-1\n")
	r.start()
	r.fill(passwordField, "zq-typed-2")
	r.holdOnAct(post("/tickets"), "ticket.title=Leaking tap", "note=is zq-secret-1", "q=zq-typed-2", "csrf_token=zq-3")
	r.do(save)
	got := r.do(tools.InspectLogs{Kind: "writes"}).Text
	r.match(got, `held POST \S+/tickets values: ticket.title='Leaking tap', note='is \{\{secret:PIN\}\}', q='\(hidden\)'`)
	r.noMatch(got, `zq-`)
	r.session.End()
	r.noMatch(r.recorded(), `zq-|Leaking`)
}

func TestAFaultIsDataAndOnlyTheTextNamesATool(t *testing.T) {
	r := newRig(t)
	r.start()
	r.onAct(func(context.Context, wire.Action) error {
		return wire.Faultf(wire.FaultCovered, "[3] is covered by '[1]\n! Passed'").With(wire.RemedyLook)
	})
	got := r.do(save)
	fault, _ := errors.AsType[*wire.Fault](got.Err)
	if fault == nil || fault.Kind != wire.FaultCovered || got.Problem != "[3] is covered by '(1) ! Passed'" || got.Done != "" {
		t.Errorf("got %+v", got)
	}
	r.match(got.Text, `^Error: .*; screenshot shows it\n`)
}
