package session

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

func TestTheTurnAfterTheLastIsNotRun(t *testing.T) {
	r := newRig(t, "THESEUS_MAX_TURNS=2")
	r.start()
	r.match(r.do(tools.Note{Text: strings.Repeat("a", 2001)}).Text, `limit is 2000`, `call 0 of 2`)
	r.match(r.do(tools.SessionStatus{}).Text, `call 0 of 2`)
	r.do(tools.ReadPage{})
	r.match(r.do(save).Text, `^Clicked`, `call 2 of 2`)
	r.match(r.do(save).Text, `no turn is left`, `THESEUS_MAX_TURNS`)
	r.match(r.do(save).Text, `the run has ended \(turn_limit.*session_end`)
	if summary := r.wantOutcome(record.OutcomeTurnLimit); summary.Turns != 2 || len(r.State().Actions) != 2 {
		t.Errorf("%d turns, and the actions %+v", summary.Turns, r.State().Actions)
	}
}

func TestBrowserTimeCutsACallShort(t *testing.T) {
	r := newRig(t)
	r.options.Budget.BrowserTime = 20 * time.Millisecond
	r.start()
	r.onAct(hang)
	if got := r.do(save); !got.Failed {
		t.Errorf("a call that never ended gave %q", got.Text)
	}
	r.wantOutcome(record.OutcomeTimeLimit)
}

func hang(ctx context.Context, _ wire.Action) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestTokensEndTheRunAfterTheirResult(t *testing.T) {
	r := newRig(t, "THESEUS_MAX_TOKENS=1000")
	r.start()
	if got := r.do(tools.Screenshot{}); got.Failed || got.Image == nil || got.ImageType != "image/jpeg" {
		t.Errorf("got %+v", got)
	}
	r.wantOutcome(record.OutcomeTokenLimit)
}

func TestAnIdleSessionEnds(t *testing.T) {
	r := newRig(t, "THESEUS_IDLE_TIMEOUT_SEC=1")
	r.start()
	r.wantOutcome(record.OutcomeIdleTimeout)
	<-r.Link().Done()
}

func TestADeadSandboxEndsTheRun(t *testing.T) {
	r := newRig(t)
	r.start()
	r.onAct(func(context.Context, wire.Action) error { return r.Gate.Close() })
	r.match(r.do(save).Text, `cut short`)
	r.match(r.wantOutcome(record.OutcomeError).Reason, `the fake engine stopped`)
}

func TestTheMemoryLimitEndsTheRun(t *testing.T) {
	r := newRig(t)
	r.start()
	r.RunOutOfMemory()
	r.wantOutcome(record.OutcomeMemoryLimit)
}

func TestEndCutsACallShort(t *testing.T) {
	r := newRig(t)
	r.start()
	r.onAct(func(ctx context.Context, action wire.Action) error {
		go r.session.Interrupt()
		return hang(ctx, action)
	})
	r.match(r.do(save).Text, `cut short by the end of the run`)
	r.wantOutcome(record.OutcomeInterrupted)
}

func TestOnlyTheJudgeGivesAPass(t *testing.T) {
	r := newRig(t)
	r.start()
	r.session.EndAs(record.OutcomePassed, "")
	r.wantOutcome(record.OutcomeEnded)
}
