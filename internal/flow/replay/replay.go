// Package replay runs flows through guarded sessions, with no model. Start at
// [Prepare], then [Run]; the results can be written as text, JSON or JUnit XML.
package replay

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/run/report"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/warm"
	"github.com/theseus/theseus/internal/settings"
)

// A flow's budget follows from its length. These only stop a runaway.
const (
	turnsPerStep  = 100
	tokensPerStep = 500_000
	timePerStep   = time.Minute
)

// maxSpares bounds the memory of browsers that wait. With more flows at once, starts overlap with steps anyway.
const maxSpares = 8

// Options say how flows are run.
type Options struct {
	Settings settings.Settings
	// Parallel is how many run at once. Zero is one.
	Parallel int
	// Strict fails a pass that has caveats.
	Strict bool
	// Progress hears of slow preparations, and Finished of each result as it comes.
	// Either may be nil, and they are called one at a time.
	Progress func(string)
	Finished func(Result)
}

// A runner replays the jobs of one [Run].
type runner struct {
	Options
	// spares has the sandbox of each job.
	spares    []*warm.Spare
	reporting sync.Mutex
}

// Run replays each job in a session of its own, and returns the results in the jobs' order.
func Run(ctx context.Context, jobs []Job, options Options) []Result {
	r := &runner{Options: options}
	r.Parallel = max(r.Parallel, 1)
	for range jobs {
		r.spares = append(r.spares, warm.NewSpare(r.Settings))
	}
	results := make([]Result, len(jobs))
	var group errgroup.Group
	group.SetLimit(r.Parallel)
	for i, job := range jobs {
		group.Go(func() error {
			defer r.spares[i].Close()
			results[i] = r.run(ctx, i, job)
			r.finished(results[i])
			return nil
		})
	}
	_ = group.Wait() // each result holds its own error
	return results
}

func (r *runner) progress(text string) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	if r.Progress != nil {
		r.Progress(text)
	}
}

func (r *runner) finished(result Result) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	if r.Finished != nil {
		r.Finished(result)
	}
}

func (r *runner) run(ctx context.Context, index int, j Job) (result Result) {
	result = Result{File: j.written.File, Name: j.written.Name, Steps: len(j.written.Steps)}
	result.StartedAt = time.Now().UTC()
	defer func() { result.DurationMS = time.Since(result.StartedAt).Milliseconds() }()
	if ctx.Err() != nil {
		result.Status, result.Failure = StatusError, &Failure{Message: "interrupted before it started"}
		return result
	}
	s, _, err := session.Start(ctx, session.Options{
		Settings: r.Settings, Kind: session.KindFlow, Budget: j.budget(),
		Sandbox: r.spares[index].Take, Progress: r.progress,
		StartURL: j.bound.StartURL, Device: j.bound.Device, Goal: j.written.Name,
		Criterion: j.bound.Criterion.String(), ExpectedWrites: j.bound.ExpectedWrites(),
	})
	if err != nil {
		result.Status = StatusError
		result.Failure = &Failure{Line: j.written.StartLine, Message: redact.Text(err.Error())}
		return result
	}
	// A flow mostly waits for its page, which leaves the processor free to start the browser of a later one.
	if later := index + r.Parallel; later < len(r.spares) && r.Parallel <= maxSpares {
		r.spares[later].Start(ctx)
	}
	p := &player{Job: j, session: s, strict: r.Strict}
	result.Failure = p.play(ctx)
	result.StepsDone, result.Notes = p.done, p.notes
	result.conclude(ctx, s.Dir(), s.End())
	return result
}

func (j Job) budget() session.Budget {
	steps := len(j.bound.Steps) + 1
	budget := session.Budget{
		Turns: steps * turnsPerStep, Tokens: steps * tokensPerStep, BrowserTime: time.Duration(steps) * timePerStep,
	}
	for _, step := range j.bound.Steps {
		budget.BrowserTime += step.Timeout + step.Pause
	}
	return budget
}

// conclude gives the verdict and leaves it, with the report, in the run's folder.
func (r *Result) conclude(ctx context.Context, dir string, summary record.Summary) {
	r.RunDir, r.Outcome, r.Caveats = dir, summary.Outcome, summary.Caveats
	r.BlockedWrites, r.AllowedWrites = summary.BlockedWrites, summary.AllowedWrites
	r.Notes = append(r.Notes, summary.Warnings()...)
	for _, suspect := range summary.SuspectedWrites {
		r.Notes = append(r.Notes, "data may have changed: "+suspect.String()+" was answered as writes are")
	}
	switch {
	case r.Failure == nil:
		r.Status = StatusPassed
	case ctx.Err() != nil:
		r.Status, r.Failure.Message = StatusError, "interrupted"
	case summary.Outcome == record.OutcomeError:
		r.Status = StatusError
	default:
		r.Status = StatusFailed
	}
	verdict := report.FlowResult{File: r.File, Passed: r.Failure == nil}
	if r.Failure != nil {
		verdict.Problem, verdict.Screenshot = r.problem(), r.Failure.Screenshot
		if r.Failure.Screenshot != "" {
			r.Failure.Screenshot = filepath.Join(dir, r.Failure.Screenshot)
		}
	}
	err := report.SaveFlowResult(dir, verdict)
	if err == nil {
		r.Report, err = report.Write(dir)
	}
	if err != nil {
		r.Notes = append(r.Notes, "the report could not be written: "+err.Error())
	}
}
