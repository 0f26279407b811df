package session

import (
	"context"
	"errors"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/wording"
	"github.com/theseus/theseus/internal/wire"
)

// Do runs one call within the session's limits, and records it. It blocks while a person is asked a question.
// In a flow or an exploration, where no model asks for pictures, a call that changed the page gets one.
func (s *Session) Do(ctx context.Context, call tools.Call) Result {
	return s.do(ctx, call, s.options.Kind == KindFlow || s.options.Kind == KindExplore)
}

// DoWithoutPicture is [Session.Do] without the picture.
func (s *Session) DoWithoutPicture(ctx context.Context, call tools.Call) Result {
	return s.do(ctx, call, false)
}

func (s *Session) do(ctx context.Context, call tools.Call, withPicture bool) Result {
	switch call.(type) {
	case tools.SessionEnd:
		s.End()
		return s.results.ofNoTurn(s.standing().End(), s.news.Take())
	case tools.SessionStatus:
		var news result.News
		s.life.ifNoCallRuns(func() { news = s.news.Take() }) // or else the news is that call's
		return s.results.ofNoTurn(s.standing().Status(), news)
	}
	if err := limits.CheckArguments(record.ArgsOf(call)); err != nil {
		return s.results.ofRefusal(err)
	}
	ctx, leave, err := s.life.takeTurn(ctx)
	if err != nil {
		return s.results.ofRefusal(err)
	}
	defer leave()

	began := time.Now()
	reply := &tools.Reply{}
	if ending := s.results.meter.SpendTurn(); ending.Ended() {
		s.life.conclude(ending)
		err := result.Errorf(wire.FaultInput, "no turn is left, so the call was not run")
		return s.results.ofCall(call, reply, err, began)
	}
	s.results.began(call)
	err = s.runTimed(ctx, call, reply)
	if withPicture {
		s.pictures.illustrate(ctx, reply)
	}
	return s.results.ofCall(call, reply, err, began)
}

// runTimed runs a call in the browser time that is left, and ends the run where the call has earned that.
func (s *Session) runTimed(ctx context.Context, call tools.Call, reply *tools.Reply) error {
	clock, meter := s.life.clock, s.results.meter
	began := clock.Now()
	ctx, cancel := clock.WithTimeout(ctx, meter.TimeLeft())
	defer cancel()

	// A call must not act on a page, or judge it, while one of its requests waits for a person.
	s.awaitAnswer(ctx, nil)
	s.questions.BeginCall()
	err := s.runInside(ctx, call, reply)
	if err == nil && !reply.Ended() {
		s.awaitAnswer(ctx, reply)
	}
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		err = context.DeadlineExceeded
	}
	s.life.conclude(reply.Ending)
	s.weigh(err)
	s.life.conclude(meter.SpendTime(clock.Now() - began))
	return err
}

// awaitAnswer waits while a question is open, and then for the page. A reply, if given, gets what has changed.
func (s *Session) awaitAnswer(ctx context.Context, reply *tools.Reply) {
	if !s.life.clock.AwaitRunning(ctx) {
		return
	}
	// The call stands without these: a page that cannot be read now says so at the next.
	if s.kit.Browser.Settle(ctx) == nil && reply != nil {
		_ = s.kit.ShowChanges(ctx, reply)
	}
}

// runInside runs a call, and first brings back a page that has left the boundary by itself.
func (s *Session) runInside(ctx context.Context, call tools.Call, reply *tools.Reply) error {
	err := s.kit.Run(ctx, call, reply)
	if wire.KindOf(err) != wire.FaultOutside {
		return err
	}
	*reply = tools.Reply{}
	if err := s.signIn.ReturnInside(ctx, s.kit.Browser); err != nil {
		return err
	}
	if tools.OnlyLooks(call) {
		return s.kit.Run(ctx, call, reply)
	}
	// The agent meant the action for the page that it last saw.
	if err := s.kit.ShowChanges(ctx, reply); err != nil {
		return err
	}
	return result.Errorf(wire.FaultPage, "the page had moved, so nothing was done; try again on the page as it is now")
}

// weigh counts a guard's refusal as a strike, and concludes a run that cannot go on after an error.
func (s *Session) weigh(err error) {
	if fault, ok := errors.AsType[*result.Error](err); ok {
		s.life.conclude(fault.Ends)
	}
	s.life.conclude(s.engine.endingAfter(err))
	kind := wire.KindOf(err)
	if !limits.IsStrike(kind) {
		return
	}
	s.journal.AddRefusal(string(kind), s.results.explain(err).Message)
	if s.options.Kind == KindExplore { // it cannot foresee where each button leads, and is stopped all the same
		return
	}
	count, ending := s.strikes.Add(kind)
	s.life.conclude(ending)
	what := "Forbidden action"
	if kind == wire.FaultBoundary {
		what = "Boundary violation"
	}
	s.news.Notef("%s %d of %d.", what, count, limits.MaxStrikes)
}

func (s *Session) standing() wording.Standing {
	return wording.Standing{
		Ending:           s.life.end(),
		Usage:            s.results.meter.Usage(),
		Summary:          s.journal.Summary(),
		Criterion:        s.options.Criterion,
		Boundary:         s.rules.Plan().Boundary.String(),
		Folder:           s.journal.Locate(""),
		BoundaryStrikes:  s.strikes.Count(wire.FaultBoundary),
		ForbiddenStrikes: s.strikes.Count(wire.FaultForbidden),
	}
}
