package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/text/phrase"
)

// writePoll is how often the writes are looked at while a declared one is missing.
const writePoll = 50 * time.Millisecond

// A player takes one session through one flow.
type player struct {
	Job
	session *session.Session
	strict  bool

	done int
	// page and screenshot are the last of each that the session gave.
	page       *outline.Page
	screenshot string
	// typed are the values given so far, which no message may repeat.
	typed []string
}

// play returns nil when the flow passes.
func (p *player) play(ctx context.Context) *Failure {
	for i, step := range p.bound.Steps {
		if failure := p.perform(ctx, step); failure != nil {
			return p.fail(ctx, failure, step.Line, p.written.Steps[i].String())
		}
		p.done++
	}
	line, criterion := p.written.CriterionLine, "criterion "+phrase.Quote(p.written.Criterion...)
	if failure := p.awaitText(ctx, p.bound.Criterion, false, flow.DefaultTimeout); failure != nil {
		return p.fail(ctx, failure, line, criterion)
	}
	// The writes come before the verdict, so that the run's own summary fails with the flow.
	if missing := p.awaitWrites(ctx); len(missing) > 0 {
		return p.fail(ctx, missingWrites(missing, p.session.Writes()), missing[0].Line, missing[0].String())
	}
	verdict := p.do(ctx, session.AssertState{})
	if verdict.Outcome != record.OutcomePassed {
		return p.fail(ctx, failureOf(verdict), line, criterion)
	}
	if caveats := p.unaccepted(verdict.Caveats); len(caveats) > 0 {
		message := "the page shows it, but --strict fails a pass with caveats: " + strings.Join(caveats, ", ")
		if slices.Contains(caveats, string(record.CaveatSimulated)) {
			message += "\nto accept simulated, declare the request under writes"
		}
		return p.fail(ctx, &Failure{Message: message}, line, criterion)
	}
	return nil
}

func (p *player) unaccepted(caveats []record.Caveat) (names []string) {
	for _, caveat := range caveats {
		if p.strict && (caveat != record.CaveatSimulated || len(p.bound.Writes) == 0) {
			names = append(names, string(caveat))
		}
	}
	return names
}

func (p *player) do(ctx context.Context, call session.Call) session.Result {
	result := p.session.Do(ctx, call)
	if result.Page != nil {
		p.page = result.Page
	}
	if result.Screenshot != "" {
		p.screenshot = result.Screenshot
	}
	return result
}

// awaitWrites gives a page that writes late, as an autosave does, the time to.
func (p *player) awaitWrites(ctx context.Context) []flow.Write {
	ctx, cancel := context.WithTimeout(ctx, flow.DefaultTimeout)
	defer cancel()
	for {
		missing := p.bound.Missing(p.session.Writes())
		if len(missing) == 0 || ctx.Err() != nil {
			return missing
		}
		select {
		case <-time.After(writePoll):
		case <-ctx.Done():
		}
	}
}

// fail completes a failure, and ends the run if it is still going.
func (p *player) fail(ctx context.Context, failure *Failure, line int, lookedFor string) *Failure {
	redact := func(text string) string { return record.RedactTyped(text, p.typed) }
	if p.page != nil {
		failure.URL = redact(p.page.URL)
		failure.Message += aboutPage(p.page)
	}
	failure.Line, failure.LookedFor, failure.Message = line, lookedFor, redact(failure.Message)
	for i, candidate := range failure.Nearest {
		failure.Nearest[i] = redact(candidate)
	}
	if ctx.Err() != nil {
		p.session.Interrupt()
	} else {
		p.do(ctx, session.GiveUp{Reason: fmt.Sprintf("the flow failed at line %d", line)})
	}
	failure.Screenshot = p.screenshot
	return failure
}
