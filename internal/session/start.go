package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
	"github.com/theseus/theseus/sandbox"
)

// Start opens the start URL in a new sandbox; ctx bounds only that. The result
// is the start message. On an error nothing is left behind, not even a run's folder.
func Start(ctx context.Context, options Options) (*Session, Result, error) {
	call := SessionStart{options.StartURL, options.Criterion, options.Goal, options.Headed, options.ReadOnly}
	s, err := prepare(call, options)
	if err != nil {
		return nil, Result{}, err
	}
	s.turn <- struct{}{}
	began := time.Now()
	r := &reply{}
	s.startBrowserTrace(began)
	err = s.launch(ctx)
	if err == nil {
		err = s.open(ctx, r)
	}
	if err != nil {
		err = s.explainFailedStart(ctx, err)
		s.abandon()
		<-s.turn
		return nil, Result{}, errors.New(s.mask(err.Error()))
	}
	if s.illustrated() {
		s.illustrate(ctx, r)
	}
	s.idle = time.AfterFunc(s.plan.Limits.Idle, func() {
		s.endAs(record.OutcomeIdleTimeout, fmt.Sprintf("no call came for %s, which THESEUS_IDLE_TIMEOUT_SEC sets", s.plan.Limits.Idle))
	})
	go s.supervise()
	defer s.leaveTurn(ctx)
	return s, s.deliver(call, r, nil, began), nil
}

// prepare checks all that can be checked before anything is started.
func prepare(call SessionStart, options Options) (*Session, error) {
	if err := checkLengths(call); err != nil {
		return nil, err
	}
	s := &Session{options: options, closed: make(chan struct{}), turn: make(chan struct{}, 1), strikes: map[wire.FaultKind]int{}}
	var err error
	if options.Kind == KindAgent || options.Kind == KindFlow || options.Criterion != "" {
		if s.verdict, err = newVerdict(options.Criterion); err != nil {
			return nil, err
		}
	}
	s.plan, err = profiles.NewPlan(options.Settings, profiles.Start{
		URL: options.StartURL, Writes: options.Writes, Remote: options.Remote, Wary: options.Kind == KindExplore,
		NeedsProfileWhole: options.Kind == KindExplore, // it opens every link that the profile was meant to block
	})
	if err != nil {
		return nil, err
	}
	if err := s.openVault(); err != nil {
		return nil, err
	}
	limits, budget := &s.plan.Limits, options.Budget
	limits.Turns, limits.Tokens = cmp.Or(budget.Turns, limits.Turns), cmp.Or(budget.Tokens, limits.Tokens)
	limits.BrowserTime = cmp.Or(budget.BrowserTime, limits.BrowserTime)
	s.life, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// launch starts the sandbox and the record, and joins them.
func (s *Session) launch(ctx context.Context) (err error) {
	settings := s.options.Settings
	s.dialer, err = dialer.New(ctx, dialer.Config{Settings: settings, Start: s.plan.Origin, Egress: s.plan.Policy.Egress, Never: []string{sandbox.DaemonAddress()}})
	if err != nil {
		return err
	}
	if err := s.findLogin(ctx); err != nil {
		return err
	}
	config := sandbox.ConfigFrom(settings)
	config.ImageWait, config.Progress = s.options.ImageWait, s.options.Progress
	source := s.options.Sandbox
	if source == nil {
		source = NewSandbox
	}
	if s.sandbox, err = source(ctx, config); errors.Is(err, sandbox.ErrImageNotReady) {
		return fmt.Errorf("%w, which happens once; call session_start again in a moment", err)
	} else if err != nil {
		return err
	}
	if s.run, err = record.Create(settings.RunsDir); err != nil {
		return err
	}
	if err := s.describeRun(); err != nil {
		return err
	}
	s.link = s.sandbox.Link()
	s.dialer.Serve(s.link)
	s.link.OnEvent(s.onEvent)
	wire.Download.Handle(s.link, s.saveDownload)
	_, err = wire.Configure.Call(ctx, s.link, wire.Setup{
		Policy: s.plan.Policy, Verbs: s.plan.Verbs, Width: settings.ViewportWidth, Height: settings.ViewportHeight,
		NavigationTimeout: settings.Timeout, ExtraSettle: settings.Settle, ReadOnly: s.options.ReadOnly, Trace: settings.Trace,
	})
	return err
}

// explainFailedStart replaces an error that only says that the sandbox died, or that time ran out, with its cause.
func (s *Session) explainFailedStart(ctx context.Context, err error) error {
	switch {
	case s.link != nil && errors.Is(err, wire.ErrClosed):
		_, reason := s.deathOf(s.sandbox.Err())
		return errors.New(reason)
	case ctx.Err() != nil && errors.Is(err, context.DeadlineExceeded):
		return errors.New("the session did not start in time\nhint: the machine or Docker is overloaded; try again")
	}
	return err
}

func (s *Session) describeRun() error {
	if s.plan.Policy.Live {
		if err := s.run.WritesAreLive(); err != nil {
			return err
		}
	}
	return s.run.Update(func(summary *record.Summary) {
		o := s.options
		summary.Kind, summary.User = cmp.Or(string(o.Kind), "agent"), cmp.Or(o.User, summary.User)
		summary.StartURL, summary.Criterion, summary.Goal, summary.ReadOnly = s.mask(o.StartURL), s.mask(o.Criterion), s.mask(o.Goal), o.ReadOnly
		summary.WriteBlockGaps = append(summary.WriteBlockGaps, s.sandbox.Gaps()...)
		if p := s.plan.Profile; p != nil {
			summary.Profile = &record.Profile{File: p.File, Changes: p.Changes, AuthorizedBy: p.AuthorizedBy}
		}
		for _, ignored := range s.plan.Ignored {
			summary.ProfilesIgnored = append(summary.ProfilesIgnored, record.IgnoredProfile(ignored))
		}
	})
}

// open loads the start URL, fixes the boundary where it lands, and writes the start message.
func (s *Session) open(ctx context.Context, r *reply) error {
	for _, note := range append(s.plan.Notes, s.sandbox.Gaps()...) {
		s.news.add("%s", note)
	}
	if s.options.ReadOnly {
		s.news.add("Read-only: every click, fill and submit is faked.")
	}
	if err := s.watch(); err != nil {
		return err
	}
	landed, err := s.openStart(ctx)
	if err != nil {
		if errors.Is(err, wire.ErrClosed) {
			return err
		}
		return fmt.Errorf("the start URL did not open: %s", s.explain(err))
	}
	origin, err := weburl.OriginOf(landed.Location.URL)
	if err != nil {
		return errors.New("the start URL gave a download or an empty answer, not a page; start on a page of the site")
	}
	if err := s.plan.CheckLanding(landed.Location.URL); err != nil {
		return err
	}
	s.plan.Boundary.Origins = append(s.plan.Boundary.Origins, origin)
	if s.options.Kind != KindLogin { // a person who signs in goes wherever the sign-in leads
		if _, err := wire.Confine.Call(ctx, s.link, wire.Confinement{Boundary: s.plan.Boundary, Home: s.options.StartURL}); err != nil {
			return err
		}
	}
	r.headline = "Session started. Navigation stays on " + s.plan.Boundary.String() + "."
	s.report(r, landed)
	s.verdict.supplyAddress(s.options.StartURL)
	s.judgeStart(ctx)
	return ctx.Err()
}

// abandon clears up after a start that failed.
func (s *Session) abandon() {
	s.stop()
	if s.sandbox != nil {
		_ = s.sandbox.Close() // the start's own error is the one to report
	}
	s.conclude(record.OutcomeError, "the session did not start")
	close(s.closed)
	if s.run == nil {
		return
	}
	// A start that let a write out has done something that must stay on record.
	if allowed := s.run.Summary().AllowedWrites; allowed != nil && *allowed > 0 {
		_, _ = s.run.Finish(record.OutcomeError, "the session did not start")
	} else {
		_ = s.run.Discard()
	}
}
