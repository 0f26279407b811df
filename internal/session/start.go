package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/briefing"
	"github.com/theseus/theseus/internal/session/intake"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/news"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/rules"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/vault"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
	"github.com/theseus/theseus/sandbox"
)

// A starter puts a session together. Until it is done, the session lacks some of its parts.
type starter struct {
	*Session
	began  time.Time
	judge  *verdict.Judge
	intake *intake.Intake
}

// Start opens the start URL in a new sandbox; ctx bounds only that. The result is the start message.
// On an error nothing is left behind, but for the run's folder if a request that may have changed data was sent.
func Start(ctx context.Context, options Options) (*Session, Result, error) {
	st, err := prepare(options)
	if err != nil {
		return nil, Result{}, err
	}
	if options.startsAsCall {
		var cancel context.CancelFunc
		ctx, cancel = st.life.clock.WithTimeout(ctx, st.life.callLimit)
		defer cancel()
	}
	// The live view can stop the session while it starts.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(st.life.ctx, cancel)()

	st.life.turn <- struct{}{}
	defer st.life.leaveTurn(0)
	reply := &tools.Reply{}
	err = st.launch(ctx)
	if err == nil {
		err = st.open(ctx, reply)
	}
	if err != nil {
		return nil, Result{}, st.fail(ctx, err)
	}
	s := st.Session
	s.life.shut = s.shut
	if s.options.Kind == KindFlow || s.options.Kind == KindExplore {
		s.pictures.illustrate(ctx, reply)
	}
	go s.engine.supervise(s.life)
	return s, s.results.ofCall(startCall(s.options), reply, nil, st.began), nil
}

func startCall(o Options) tools.SessionStart {
	return tools.SessionStart{
		StartURL: o.StartURL, Criterion: o.Criterion, Goal: o.Goal, Device: o.Device, Headed: o.Headed, ReadOnly: o.ReadOnly,
	}
}

// prepare checks all that can be checked before anything is started.
func prepare(options Options) (*starter, error) {
	if err := limits.CheckArguments(record.ArgsOf(startCall(options))); err != nil {
		return nil, err
	}
	if err := vault.CheckUserInfo(options.StartURL); err != nil {
		return nil, err
	}
	// From here on nothing has the password but the vault, so that no message and no file can.
	bareURL, credentials := vault.SplitCredentials(options.StartURL)
	options.StartURL = bareURL

	judge, err := newJudge(options)
	if err != nil {
		return nil, err
	}
	plan, err := profiles.NewPlan(options.Settings, profiles.Start{
		URL: options.StartURL, Writes: options.Writes, ReadOnly: options.ReadOnly, Remote: options.Remote,
		Wary: options.Kind == KindExplore, Device: options.Device,
	})
	if err != nil {
		return nil, err
	}
	if options.hasAsker() {
		plan.Policy.Ask = options.Settings.Ask
	}
	secrets, err := vault.Open(vault.Config{
		File: options.Settings.SecretsFile, Site: plan.Origin.String(), Rules: plan.Secrets, HTTPAuth: plan.HTTPAuth,
		Remote: options.Remote,
	})
	if err != nil {
		return nil, err
	}
	secrets.SetCredentials(credentials...)

	s := &Session{
		options: options,
		life:    newLife(options.Settings.Timeout, plan.Limits.Idle),
		rules:   rules.New(plan),
		strikes: limits.NewStrikes(options.lockout),
		vault:   secrets,
		news:    &news.Box{},
	}
	st := &starter{Session: s, began: time.Now(), judge: judge}
	s.life.shut = st.abandon
	return st, nil
}

func newJudge(options Options) (*verdict.Judge, error) {
	needsVerdict := options.Kind == KindAgent || options.Kind == KindFlow
	var criterion verdict.Criterion
	if options.Criterion != "" || needsVerdict && len(options.ExpectedWrites) == 0 {
		var err error
		criterion, err = verdict.ParseCriterion(options.Criterion)
		if err != nil {
			return nil, result.Errorf(wire.FaultInput, "success_criterion: %v", err)
		}
	}
	judge, err := verdict.New(criterion, options.ExpectedWrites)
	if err != nil {
		return nil, result.Errorf(wire.FaultInput, "%v", err)
	}
	return judge, nil
}

// open loads the start URL, fixes the boundary where it lands, and writes the start message.
func (st *starter) open(ctx context.Context, reply *tools.Reply) error {
	for _, line := range append(briefing.Lines(st.rules.Plan(), st.options.Settings), st.engine.Gaps()...) {
		st.news.Notef("%s", line)
	}
	if st.options.ReadOnly {
		st.news.Notef("Read-only: every click, fill and submit is faked.")
	}
	if st.strikes.Count(wire.FaultBoundary)+st.strikes.Count(wire.FaultForbidden) > 0 {
		st.news.Notef("The boundary violations and forbidden actions of earlier sessions still count.")
	}
	if err := st.showIfHeaded(); err != nil {
		return err
	}
	st.results.began(startCall(st.options))
	landed, err := st.signIn.Open(ctx, st.kit.Browser)
	if err != nil {
		return fmt.Errorf("the start URL did not open: %w", err)
	}
	if st.options.Kind != KindLogin {
		st.signIn.ExplainLanding(landed)
	}
	boundary, err := st.confine(ctx, landed.Location.URL)
	if err != nil {
		return err
	}
	reply.Done = "Session started. Navigation stays on " + boundary.String() + "."
	st.kit.ShowOutcome(reply, landed)
	st.judge.SeeAddress(st.options.StartURL)
	st.kit.SeeStart(ctx)
	st.awaitAnswer(ctx, reply)
	return ctx.Err()
}

// confine keeps the session to the origin where it has landed, under the guards of that origin's profile.
func (st *starter) confine(ctx context.Context, landedAt string) (weburl.Boundary, error) {
	origin, err := weburl.OriginOf(landedAt)
	if err != nil {
		const message = "the start URL gave a download or an empty answer, not a page; start on a page of the site"
		return weburl.Boundary{}, errors.New(message)
	}
	if err := st.rules.Plan().CheckLanding(landedAt); err != nil {
		return weburl.Boundary{}, err
	}
	if err := st.visit(ctx, origin); err != nil {
		return weburl.Boundary{}, err
	}
	boundary := st.rules.Admit(origin)
	if st.options.Kind == KindLogin { // a person who signs in goes wherever the sign-in leads
		return boundary, nil
	}
	_, err = wire.Confine.Call(ctx, st.engine.Link(), wire.Confinement{Boundary: boundary, Home: st.options.StartURL})
	return boundary, err
}

// fail closes a session that did not start, and returns the error to report.
func (st *starter) fail(ctx context.Context, err error) error {
	failure := result.Errorf(wire.KindOf(err), "%s", err).With(wire.RemedyOf(err))
	_, isSafe := errors.AsType[*result.Error](err)
	_, isEngines := errors.AsType[*wire.Fault](err)
	switch {
	case errors.Is(err, sandbox.ErrImageNotReady):
		failure = result.Errorf(wire.FaultInternal, "%s, which happens once", err).With(result.RemedyStartAgain)
	case st.engine != nil && errors.Is(err, wire.ErrClosed):
		failure.Message = st.engine.endingAfter(err).Reason
	case errors.Is(context.Cause(ctx), context.DeadlineExceeded) && isCutShort(err):
		failure.Message = "the session did not start in time\nhint: the machine, Docker or the site is slow; try again"
	case errors.Is(err, context.Canceled):
		failure.Message = "the start was cancelled"
	case isEngines && !isSafe && wire.KindOf(err) != wire.FaultSandbox:
		failure.Message = st.vault.Safe(failure.Message)
	}
	failure.Message = st.vault.Mask(failure.Message)

	st.life.conclude(result.Ending{Outcome: record.OutcomeError, Reason: "the session did not start"})
	st.life.closeInTurn(0)
	if st.intake != nil && st.intake.SentAny() {
		failure.Message += "\nRequests that may have changed data were sent first. Run folder: " + st.journal.Locate("")
	}
	return failure
}

// abandon clears up after a start that failed. One that sent something has done what must stay on record.
func (st *starter) abandon(ending result.Ending, _ time.Duration) {
	if st.intake != nil {
		st.engine.drain()
	}
	if st.engine != nil {
		_ = st.engine.Close() // the start's own error is the one to report
	}
	if st.journal == nil {
		return
	}
	if st.intake != nil && st.intake.SentAny() {
		_, _ = st.journal.Finish(ending.Outcome, ending.Reason)
	} else {
		_ = st.journal.Discard()
	}
	if st.results != nil {
		st.results.tellEnded(ending, "", nil)
	}
}

// budget is the options' where they give one, and else the plan's.
func (st *starter) budget() Budget {
	asked, planned := st.options.Budget, st.rules.Plan().Limits
	return Budget{
		Turns:       cmp.Or(asked.Turns, planned.Turns),
		BrowserTime: cmp.Or(asked.BrowserTime, planned.BrowserTime),
		Tokens:      cmp.Or(asked.Tokens, planned.Tokens),
	}
}
