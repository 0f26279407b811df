// Package explore works through a site with no model: it follows links, opens menus
// and dialogs, fills in forms and sends them, in a session that holds every write.
// [Run] is the way in, and a [Report] is what comes out.
package explore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/profiles"
)

// Options say what to explore and how far.
type Options struct {
	Settings settings.Settings
	StartURL string
	// MaxPages, MaxTime and Rate must be above zero. Rate is in page loads and script requests a second.
	MaxPages int
	MaxTime  time.Duration
	Rate     float64
	// Samples is how many pages of one template are opened. Zero opens all.
	Samples int
	// UseAllow sends the requests that allow entries match. Nothing else lets a write through.
	UseAllow bool
	// Headed shows the session in the live view.
	Headed bool
	// WriteReport, if set, makes the HTML report, for the live view to name.
	WriteReport func(runDir string) (path string, err error)
	// Baseline, if set, is what the verdict compares with.
	Baseline *Report
	// Notify gets sentences for a person, and Progress a count after each step. Either may be nil.
	Notify   func(string)
	Progress func(Progress)
}

// Progress is how far an exploration has come.
type Progress struct {
	Counts
	Errors, Writes int
	Elapsed        time.Duration
	// Page is the address the browser is on.
	Page string
}

// sessionGrace lets the explorer's own deadline come before the session's.
const sessionGrace = time.Minute

var errOutOfTime = errors.New("out of time")

// An explorer is one exploration under way.
type explorer struct {
	Options
	*driver
	links   *frontier
	agenda  *agenda
	visits  []*visit
	byURL   map[string]*visit
	started time.Time
	tried   int
	caveats []string
}

// Run explores, stores the report in the run's folder and returns both. A run that was
// cut short has a report too, whose [Stop] says so; the error is for one that has none.
func Run(ctx context.Context, options Options) (report *Report, runDir string, err error) {
	writes := profiles.WritesHeld
	if options.UseAllow {
		writes = profiles.WritesHeldButAllowed
	}
	s, first, err := session.Start(ctx, session.Options{
		Settings: options.Settings, StartURL: options.StartURL, Headed: options.Headed,
		Kind: session.KindExplore, Writes: writes, Progress: options.Notify, WriteReport: options.WriteReport,
		Budget: session.Budget{
			Turns: session.Unlimited, Tokens: session.Unlimited, BrowserTime: options.MaxTime + sessionGrace,
		},
	})
	if err != nil {
		return nil, "", err
	}
	defer s.End()

	e := &explorer{
		Options: options, driver: newDriver(s, options.Rate),
		agenda: newAgenda(), byURL: map[string]*visit{}, started: time.Now(),
	}
	ctx, cancel := context.WithTimeoutCause(ctx, options.MaxTime, errOutOfTime)
	defer cancel()
	if err := e.begin(ctx, first); err != nil {
		return nil, s.Dir(), err
	}
	e.work(ctx)
	if e.tried > 0 {
		e.lookAgain(ctx)
		e.work(ctx)
	}
	e.fileErrors()
	stop := e.whyStopped(ctx)
	report = e.report(stop, s.End())

	data, err := report.JSON()
	if err == nil {
		err = os.WriteFile(filepath.Join(s.Dir(), ReportFile), data, 0o600)
	}
	if err != nil {
		return nil, s.Dir(), fmt.Errorf("save the exploration: %w", err)
	}
	return report, s.Dir(), nil
}

// work shares the time between opening pages and trying controls, so that a limit
// finds both under way. Pages get more of it while there are paths never seen.
func (e *explorer) work(ctx context.Context) {
	var onPages, onControls time.Duration
	for e.alive(ctx) {
		var next *link
		if !e.atMaxPages() {
			next = e.links.next()
		}
		control := e.agenda.newAt(e.here)
		if control == nil && (next == nil || onControls*time.Duration(e.links.urgency(next)) < onPages) {
			control = e.agenda.next(e.here)
		}
		began := time.Now()
		switch {
		case control != nil:
			e.try(ctx, control)
			onControls += time.Since(began)
		case next != nil:
			e.follow(ctx, next)
			onPages += time.Since(began)
		default:
			return
		}
		e.showProgress()
	}
}

func (e *explorer) atMaxPages() bool { return len(e.visits) >= e.MaxPages }

func (e *explorer) counts() Counts {
	return Counts{
		Pages: len(e.visits), PagesLeft: len(e.links.waiting()),
		Controls: e.tried, ControlsLeft: len(e.agenda.waiting()),
	}
}

func (e *explorer) showProgress() {
	seconds := int(e.MaxTime.Seconds())
	e.session.ShowLimits(
		watch.Limit{Name: "Pages", Left: max(0, e.MaxPages-len(e.visits)), Total: e.MaxPages},
		watch.Limit{Name: "Seconds", Left: max(0, seconds-int(time.Since(e.started).Seconds())), Total: seconds},
	)
	if e.Progress == nil {
		return
	}
	e.Progress(Progress{
		Counts: e.counts(), Errors: len((&Report{Errors: e.found.errors}).Faults()), Writes: len(e.found.writes),
		Elapsed: time.Since(e.started), Page: e.found.shown(e.page.URL),
	})
}

func (e *explorer) whyStopped(ctx context.Context) Stop {
	switch {
	case errors.Is(context.Cause(ctx), errOutOfTime), e.outcome == record.OutcomeTimeLimit:
		return StopMaxTime
	case ctx.Err() != nil:
		return StopInterrupted
	case e.outcome != "" || e.blind >= maxBlindSteps:
		return StopError
	case len(e.links.waiting()) > 0:
		return StopMaxPages
	}
	return StopComplete
}
