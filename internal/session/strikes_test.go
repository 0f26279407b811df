package session

import (
	"context"
	"errors"
	"testing"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

// refuseClicks has a guard refuse every click, and hover break the boundary.
func (r *rig) refuseClicks() {
	r.onAct(func(_ context.Context, action wire.Action) error {
		switch action.Kind {
		case wire.ActClick:
			return wire.Faultf(wire.FaultForbidden, "the control names a forbidden verb")
		case wire.ActHover:
			return wire.Faultf(wire.FaultBoundary, "it led outside the boundary")
		default:
			return nil
		}
	})
}

func (r *rig) converse(options ConversationOptions) (do func(tools.Call) string, c *Conversation) {
	options.Settings = r.settings()
	options.Sandbox = r.sandbox
	c = NewConversation(options)
	r.Cleanup(c.Close)
	return func(call tools.Call) string { return c.Do(r.Context(), call, nil).Text }, c
}

var startCheckout = tools.SessionStart{StartURL: site, Criterion: "'Order placed'"}

func TestEachGuardCountsItsOwnStrikes(t *testing.T) {
	r := newRig(t)
	r.refuseClicks()
	r.start()
	r.match(r.do(save).Text, `Forbidden action 1 of 3`)
	r.match(r.do(tools.Hover{Index: saveButton}).Text, `Boundary violation 1 of 3`)
	r.match(r.do(save).Text, `Forbidden action 2 of 3`)
	r.match(r.do(tools.SessionStatus{}).Text, `Boundary violations: 1 of 3. Forbidden actions: 2 of 3`)
	if got := r.do(save); got.Fault != wire.FaultForbidden || got.Outcome != record.OutcomeForbiddenActions {
		t.Errorf("the third gave %+v", got)
	}
	if refusals := r.wantOutcome(record.OutcomeForbiddenActions).Refusals; len(refusals) != 2 || refusals[0].Count != 3 {
		t.Errorf("refusals: %+v", refusals)
	}
}

func TestStrikesOutlastASession(t *testing.T) {
	r := newRig(t)
	do, _ := r.converse(ConversationOptions{})
	for _, want := range []string{`1 of 3`, `2 of 3`, `run ended: forbidden_actions`} {
		r.renewEngine()
		r.refuseClicks()
		r.match(do(startCheckout), `Session started`)
		r.match(do(save), want)
		do(tools.SessionEnd{})
	}
	r.match(do(startCheckout), `locked out`)
}

func TestAnExplorationGetsNoStrikes(t *testing.T) {
	r := newRig(t)
	r.options.Kind = KindExplore
	r.refuseClicks()
	r.start()
	for range 5 {
		if got := r.do(save); got.Fault != wire.FaultForbidden || got.Ended() {
			t.Fatalf("got %+v", got)
		}
	}
}

func TestAConversationHasOneSessionAtATime(t *testing.T) {
	r := newRig(t)
	seats := make(chan struct{}, 1)
	do, c := r.converse(ConversationOptions{Admit: func() (func(), error) {
		select {
		case seats <- struct{}{}:
			return func() { <-seats }, nil
		default:
			return nil, errors.New("no seat")
		}
	}})
	r.match(do(save), `^Error: no session has started; call session_start first\n\[theseus\] no session$`)
	r.match(do(tools.SessionStatus{}), `^No session`)
	r.match(do(tools.SessionStart{StartURL: site}), `success_criterion: .*quotes`)
	r.match(do(startCheckout), `Session started`)
	r.match(do(startCheckout), `already running.*session_end`)
	r.match(do(tools.GiveUp{Reason: "lost"}), `session_end gives its summary`)
	if c.Running() || len(seats) != 0 {
		t.Errorf("running: %t, with %d seats taken", c.Running(), len(seats))
	}

	r.renewEngine()
	r.match(do(startCheckout), `Session started`)
	c.Close()
	r.match(do(tools.SessionEnd{}), `outcome: interrupted`)
}

func TestSessionEndCutsAStartShort(t *testing.T) {
	r := newRig(t)
	do, c := r.converse(ConversationOptions{})
	r.onAct(func(ctx context.Context, action wire.Action) error {
		go do(tools.SessionEnd{})
		return hang(ctx, action)
	})
	r.match(do(startCheckout), `^Error: the start was cancelled`)
	if c.Running() || len(r.runs()) > 0 {
		t.Errorf("running: %t, with the runs %v", c.Running(), r.runs())
	}
}
