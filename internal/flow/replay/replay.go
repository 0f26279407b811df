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
	"github.com/theseus/theseus/internal/settings"
)

// A flow's budget follows from its length. These only stop a runaway.
const (
	turnsPerStep  = 100
	tokensPerStep = 500_000
	timePerStep   = time.Minute
)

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

// Run replays each job in a session of its own, and returns the results in the jobs' order.
func Run(ctx context.Context, jobs []Job, options Options) []Result {
	var reporting sync.Mutex
	progress := func(text string) {
		reporting.Lock()
		defer reporting.Unlock()
		if options.Progress != nil {
			options.Progress(text)
		}
	}
	results := make([]Result, len(jobs))
	var group errgroup.Group
	group.SetLimit(max(options.Parallel, 1))
	for i, job := range jobs {
		group.Go(func() error {
			results[i] = job.run(ctx, options, progress)
			reporting.Lock()
			defer reporting.Unlock()
			if options.Finished != nil {
				options.Finished(results[i])
			}
			return nil
		})
	}
	_ = group.Wait() // each result holds its own error
	return results
}

func (j Job) run(ctx context.Context, options Options, progress func(string)) (result Result) {
	result = Result{File: j.written.File, Name: j.written.Name, Steps: len(j.written.Steps)}
	result.StartedAt = time.Now().UTC()
	defer func() { result.DurationMS = time.Since(result.StartedAt).Milliseconds() }()
	if ctx.Err() != nil {
		result.Status, result.Failure = StatusError, &Failure{Message: "interrupted before it started"}
		return result
	}
	s, _, err := session.Start(ctx, session.Options{
		Settings: options.Settings, Kind: session.KindFlow, Budget: j.budget(), Progress: progress,
		StartURL: j.bound.StartURL, Device: j.bound.Device, Goal: j.written.Name,
		Criterion: j.bound.Criterion.String(), ExpectedWrites: j.bound.ExpectedWrites(),
	})
	if err != nil {
		result.Status = StatusError
		result.Failure = &Failure{Line: j.written.StartLine, Message: redact.Text(err.Error())}
		return result
	}
	p := &player{Job: j, session: s, strict: options.Strict}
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
