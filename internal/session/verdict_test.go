package session

import (
	"context"
	"slices"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

func TestWhatLedToAPassDecidesItsCaveats(t *testing.T) {
	held := func(timing policy.Timing, path string) func(*rig) {
		return func(r *rig) {
			write := post(path)
			write.Cause.Timing = timing
			_ = r.hold(write)
		}
	}
	for name, c := range map[string]struct {
		happen func(*rig)
		want   record.Caveat
	}{
		"nothing":                        {func(*rig) {}, ""},
		"a write that no action caused":  {held(policy.Unprompted, "/orders"), ""},
		"a write":                        {held(policy.OnAction, "/orders"), record.CaveatSimulated},
		"a late write":                   {held(policy.Late, "/orders"), record.CaveatSimulated},
		"a write that is shown as noise": {held(policy.OnAction, "/analytics/collect"), record.CaveatSimulated},
		"the shadow":                     {func(r *rig) { _ = r.Gate.Emit(wire.Event{Shadowed: new(post("/"))}) }, record.CaveatSimulated},
		"a held read":                    {func(r *rig) { _ = r.hold(likelyRead("/search")) }, record.CaveatReadsHeld},
		"typing the phrase":              {func(r *rig) { r.fill(nameField, "order placed") }, record.CaveatEchoed},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.start()
			r.do(save)
			c.happen(r)
			r.show("Order placed")
			got := r.do(tools.AssertState{})
			summary := r.wantOutcome(record.OutcomePassed)
			if c.want == "" && len(got.Caveats) > 0 || c.want != "" && !slices.Contains(summary.Caveats, c.want) {
				t.Errorf("the caveats are %v; want %q", summary.Caveats, c.want)
			}
			r.match(got.Text, `^Passed`, string(c.want))
			if len(summary.Matched) != 1 || summary.Picture == "" {
				t.Errorf("the summary has the lines %q and the picture %q", summary.Matched, summary.Picture)
			}
		})
	}
}

func TestACriterionThatIsMetAtTheStart(t *testing.T) {
	r := newRig(t)
	r.show("Order placed")
	r.match(r.start().Text, `met already`)
	r.match(r.do(tools.AssertState{}).Text, `true_at_start`)
}

func TestAMissLetsTheRunGoOn(t *testing.T) {
	r := newRig(t)
	r.start()
	got := r.do(tools.AssertState{})
	if !got.Failed || got.Ended() || got.Verdict == nil || got.Verdict.Met {
		t.Errorf("got %+v", got)
	}
	r.match(got.Text, `Order placed.*wait_for, or give_up`)
	r.noMatch(got.Problem, `wait_for`)
}

func TestTheShadowIsExplainedOnce(t *testing.T) {
	r := newRig(t)
	r.start()
	r.onAct(func(context.Context, wire.Action) error {
		return r.Gate.Emit(wire.Event{Shadowed: new(post("/orders"))})
	})
	r.match(r.do(save).Text, `from the shadow.*will be simulated`)
	r.match(r.do(save).Text, `! The page shows held writes, from the shadow\.\n`)
}

func TestAnExpectedWriteIsAwaitedAndStandsAlone(t *testing.T) {
	r := newRig(t)
	r.options.Criterion = ""
	r.options.ExpectedWrites = []verdict.ExpectedWrite{
		{Method: "POST", Path: "/orders", Values: map[string]string{"name": "zq Ada"}},
	}
	r.start()
	r.do(save)
	r.session.results.watcher.Attach(onBegin(func() {
		go func() { _ = r.hold(post("/orders"), "name=zq Ada") }()
	}))
	r.match(r.do(tools.AssertState{}).Text, `^Passed`)
	if summary := r.wantOutcome(record.OutcomePassed); !summary.WritesOnly || len(summary.ExpectedWrites) != 1 {
		t.Errorf("summary: %+v", summary)
	}
	r.noMatch(r.recorded(), `zq Ada`)
}

func TestAWriteWithAnotherValueIsNamedByItsField(t *testing.T) {
	r := newRig(t)
	r.options.ExpectedWrites = []verdict.ExpectedWrite{
		{Method: "POST", Path: "/orders", Values: map[string]string{"surname": "Lovelace"}},
	}
	r.start()
	r.holdOnAct(post("/orders"), "surname=Byron")
	r.do(save)
	r.show("Order placed")
	got := r.do(tools.AssertState{})
	if got.Ended() || got.Verdict.Missing[0].Field != "surname" {
		t.Errorf("got %+v", got)
	}
}

func TestWaitingForText(t *testing.T) {
	r := newRig(t)
	r.start()
	r.match(r.do(tools.WaitFor{Description: "'Checkout'"}).Text, `^The page shows 'Checkout'`)
	r.match(r.do(tools.WaitFor{Description: "'Checkout'", Gone: true, MS: 1}).Text, `^Error: after 1ms the page`)
	r.match(r.do(tools.WaitFor{Description: "until 'Loading' is gone"}).Text, `^The page does not show 'Loading'`)
	r.match(r.do(tools.WaitFor{Gone: true}).Text, `^Error: gone needs`)
	r.match(r.do(tools.WaitFor{}).Text, `^The page has settled`)
}
