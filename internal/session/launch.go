package session

import (
	"cmp"
	"context"

	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/host/dialer"
	"github.com/theseus/theseus/internal/page/device"
	"github.com/theseus/theseus/internal/run/pwtrace"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/briefing"
	"github.com/theseus/theseus/internal/session/driver"
	"github.com/theseus/theseus/internal/session/intake"
	"github.com/theseus/theseus/internal/session/journal"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/questions"
	"github.com/theseus/theseus/internal/session/signin"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/wording"
	"github.com/theseus/theseus/internal/session/writes"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
	"github.com/theseus/theseus/sandbox"
)

// launch starts the sandbox and the record, joins them, and gives the engine its rules.
func (st *starter) launch(ctx context.Context) error {
	for _, step := range []func(context.Context) error{st.borrowLogin, st.startEngine, st.startJournal, st.connect} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (st *starter) borrowLogin(ctx context.Context) (err error) {
	o := st.options
	config := signin.Config{
		StartURL: o.StartURL, Origin: st.rules.Plan().Origin, Remote: o.Remote, Vault: st.vault, News: st.news,
	}
	if !o.Remote && o.Kind != KindLogin {
		config.Lender, err = login.NewLender(o.Settings)
		if err != nil {
			return err
		}
		config.Lender.OnProgress(o.Progress)
	}
	st.signIn, err = signin.New(ctx, config)
	return err
}

func (st *starter) startEngine(ctx context.Context) error {
	o, plan := st.options, st.rules.Plan()
	out, err := dialer.New(ctx, dialer.Config{
		Settings: o.Settings, Start: plan.Origin, Egress: plan.Policy.Egress, Never: []string{sandbox.DaemonAddress()},
	})
	if err != nil {
		return err
	}
	config := sandbox.ConfigFrom(o.Settings)
	config.ImageWait = o.ImageWait
	config.Progress = o.Progress
	source := o.Sandbox
	if source == nil {
		source = NewSandbox
	}
	started, err := source(ctx, config)
	if err != nil {
		return err
	}
	st.engine = &engine{Sandbox: started, dialer: out}
	return nil
}

func (st *starter) startJournal(context.Context) (err error) {
	o, plan := st.options, st.rules.Plan()
	st.journal, err = journal.Create(o.Settings.RunsDir, o.Remote)
	if err != nil {
		return err
	}
	if o.Settings.Trace {
		window, _ := device.Named(cmp.Or(plan.Emulation.Device, "desktop")) // the plan has checked the name
		width, height := cmp.Or(plan.Viewport.Width, window.Width), cmp.Or(plan.Viewport.Height, window.Height)
		st.journal.StartBrowserTrace(st.vault.Mask(o.Goal), st.began, width, height)
		const format = "Tracing is on: the run's %s will hold the login's cookies and all that is typed, " +
			"so share it with care."
		st.news.Notef(format, pwtrace.File)
	}
	if plan.Policy.Live {
		if err := st.journal.WritesAreLive(); err != nil {
			return err
		}
	}
	return st.journal.Update(st.describeRun)
}

func (st *starter) describeRun(summary *record.Summary) {
	o, plan := st.options, st.rules.Plan()
	summary.Kind = cmp.Or(string(o.Kind), "agent")
	summary.User = cmp.Or(o.User, summary.User)
	summary.StartURL = st.vault.Mask(o.StartURL)
	summary.Criterion = st.vault.Mask(o.Criterion)
	summary.ExpectedWrites = st.judge.Expected()
	summary.Goal = st.vault.Mask(o.Goal)
	summary.ReadOnly = o.ReadOnly
	summary.WriteBlockGaps = append(summary.WriteBlockGaps, st.engine.Gaps()...)
	summary.DroppedLimits = st.engine.DroppedLimits()
	if p := plan.Profile; p != nil {
		summary.Profile = &record.Profile{File: p.File, Changes: p.Changes, AuthorizedBy: p.AuthorizedBy}
	}
	for _, ignored := range plan.Ignored {
		summary.ProfilesIgnored = append(summary.ProfilesIgnored, record.IgnoredProfile(ignored))
	}
}

// connect serves all that the engine may ask of the host, and then configures it.
func (st *starter) connect(ctx context.Context) error {
	st.assemble()
	o, plan, link := st.options, st.rules.Plan(), st.engine.Link()
	st.engine.dialer.Serve(link)
	st.intake.Serve(link)
	st.questions.Serve(link)
	st.vault.Serve(link)
	wire.Visit.Handle(link, func(ctx context.Context, origin weburl.Origin) (*policy.Policy, error) {
		return nil, st.visit(ctx, origin) // it has sent any new policy itself, in order with the others
	})
	_, err := wire.Configure.Call(ctx, link, wire.Setup{
		Policy: plan.Policy, Verbs: plan.Verbs, ReadOnly: o.ReadOnly,
		Width: plan.Viewport.Width, Height: plan.Viewport.Height, Emulation: wire.Emulation(plan.Emulation),
		NavigationTimeout: o.Settings.Timeout, ExtraSettle: o.Settings.Settle,
		Trace: o.Settings.Trace, CoverSecrets: st.vault.HasSecrets(),
	})
	return err
}

// assemble makes the parts that need the engine and the journal.
func (st *starter) assemble() {
	s, o := st.Session, st.options
	isSealed := s.rules.Plan().Policy.Sealed
	browser := &driver.Driver{
		Link: s.engine.Link(), Vault: s.vault, News: s.news, Clock: s.life.clock, CallNumber: s.journal.NextCall,
	}
	s.kit = &tools.Kit{
		Browser: browser, Journal: s.journal, Writes: &writes.Log{}, Judge: st.judge,
		Inside: s.rules.Inside, StartURL: o.StartURL, UploadDir: o.Settings.UploadDir,
	}
	s.pictures = &illustrator{browser: browser, journal: s.journal}
	s.results = &resultMaker{
		life: s.life, meter: limits.NewMeter(st.budget()), vault: s.vault, news: s.news, journal: s.journal, browser: browser,
		words: wording.Writer{Sealed: isSealed},
		// An exploration has limits of its own, and shows them with ShowLimits.
		tellsLimits: o.Kind == KindAgent || o.Kind == KindFlow,
	}
	st.intake = &intake.Intake{
		Vault: s.vault, Journal: s.journal, Judge: st.judge, News: s.news, Writes: s.kit.Writes, Loads: &browser.Loads,
		Watcher: &s.results.watcher, RecordFields: o.Settings.RecordFields, Sealed: isSealed,
	}
	s.questions = &questions.Service{
		Intake: st.intake, Clock: s.life.clock, Life: s.life.ctx,
		AlwaysSends: func() { s.tellSending(true) },
	}
	if o.Asker != nil {
		s.questions.AddAsker("client", o.Asker)
	}
	if !o.Remote { // one user of a shared server must not change the rules of all
		s.questions.Extend = func(addition profiles.Addition) (string, error) {
			return profiles.Extend(o.Settings.ProfilesDir, s.rules.Plan().Origin, addition)
		}
	}
}

// visit puts the guards of an origin's profile in force, before a page of that origin is loaded.
func (s *Session) visit(ctx context.Context, origin weburl.Origin) error {
	added, err := s.rules.Visit(origin, func(plan profiles.Plan) error {
		s.engine.dialer.SetEgress(plan.Policy.Egress)
		if _, err := wire.SetVerbs.Call(ctx, s.engine.Link(), plan.Verbs); err != nil {
			return err
		}
		_, err := wire.SetPolicy.Call(ctx, s.engine.Link(), plan.Policy)
		return err
	})
	for _, profile := range added {
		note := briefing.Guards(profile)
		s.news.Notef("%s", note)
		_ = s.journal.Update(func(summary *record.Summary) { // the next save reports a lasting failure
			summary.Notes = append(summary.Notes, note)
		})
	}
	return err
}
