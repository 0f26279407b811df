package tools

import (
	"context"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

// writePoll is how often the writes are looked at while an expected one is missing.
const writePoll = 25 * time.Millisecond

// SeeStart shows the judge the start page. Behind a dialog it cannot be seen until that is answered.
func (k *Kit) SeeStart(ctx context.Context) {
	if !k.Judge.NeedsSight() {
		return
	}
	sight, err := k.Browser.Sight(ctx)
	k.startUnseen = wire.KindOf(err) == wire.FaultDialog
	if err == nil && k.Judge.SeeStart(sight) {
		k.Browser.News.Notef("The criterion is met already, so a pass will carry the caveat true_at_start.")
	}
}

// AssertState checks the page against the criterion, and the writes against those expected. A match passes the run.
type AssertState struct{}

func (AssertState) Tool() string { return "assert_state" }
func (AssertState) onlyLooks()   {}

func (AssertState) run(ctx context.Context, k *Kit, r *Reply) error {
	if !k.Judge.NeedsSight() && len(k.Judge.Expected()) == 0 {
		return badInput("this session has no criterion")
	}
	if err := k.awaitExpectedWrites(ctx); err != nil {
		return err
	}
	var sight outline.Sight
	if k.Judge.NeedsSight() {
		var err error
		sight, err = k.Browser.Sight(ctx)
		if err != nil {
			return err
		}
	}
	found := k.Judge.Assess(sight)
	r.Verdict = &found
	if !found.Met {
		return result.Errorf(wire.FaultTarget, "not met: %s", found.Miss()).With(result.RemedyGoOn)
	}
	r.Done = found.Lines()[0]
	r.Ending = result.Ending{Outcome: record.OutcomePassed, Caveats: found.Caveats}
	if err := k.Journal.Update(found.Record); err != nil {
		k.Browser.News.Notef("The verdict's details could not be recorded: %v.", err)
	}
	return nil
}

// awaitExpectedWrites gives a page that writes late, as an autosave does, the time to.
func (k *Kit) awaitExpectedWrites(ctx context.Context) error {
	clock := k.Browser.Clock
	until := clock.Now() + verdict.WritePatience
	for len(k.Judge.Missing()) > 0 && clock.Now() < until {
		if err := clock.Sleep(ctx, writePoll); err != nil {
			return err
		}
	}
	return nil
}

// GiveUp ends the run as failed.
type GiveUp struct {
	Reason string `json:"reason"`
}

func (GiveUp) Tool() string { return "give_up" }

func (c GiveUp) run(_ context.Context, _ *Kit, r *Reply) error {
	r.Done = "The run has ended as failed."
	r.Ending = result.Ending{Outcome: record.OutcomeGaveUp, Reason: c.Reason}
	return nil
}
