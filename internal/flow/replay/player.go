package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
)

// A player takes one session through one flow.
type player struct {
	Job
	session *session.Session
	strict  bool

	done  int
	notes []string
	// page and screenshot are the last of each that the session gave.
	page       *outline.Page
	screenshot string
	// door knows the values given so far, which no message may repeat.
	door record.Redactor
}

// play returns nil when the flow passes.
func (p *player) play(ctx context.Context) *Failure {
	for i, step := range p.bound.Steps {
		var next flow.Step
		if i+1 < len(p.bound.Steps) {
			next = p.bound.Steps[i+1]
		}
		if failure := p.playStep(ctx, step, next); failure != nil {
			failure.Line, failure.LookedFor = step.Line, p.written.Steps[i].String()
			return p.fail(ctx, failure)
		}
		p.done++
	}
	failure := p.askVerdict(ctx)
	if failure == nil {
		return nil
	}
	switch {
	case failure.Line > 0:
	case len(p.written.Criterion) > 0:
		failure.Line, failure.LookedFor = p.written.CriterionLine, "criterion "+p.written.Criterion.String()
	default:
		failure.Line, failure.LookedFor = p.written.Writes[0].Line, "writes"
	}
	return p.fail(ctx, failure)
}

// askVerdict waits for the criterion and the writes, and has the session judge them.
func (p *player) askVerdict(ctx context.Context) *Failure {
	if len(p.bound.Criterion) > 0 {
		if failure := p.checkText(ctx, p.bound.Criterion, flow.DefaultTimeout, flow.DefaultTimeout); failure != nil {
			return failure
		}
	}
	result := p.do(ctx, tools.AssertState{})
	if lacksWrites(result) { // one call waits less long for them than a step does for its control
		result = p.do(ctx, tools.AssertState{})
	}
	switch {
	case lacksWrites(result):
		return missingWrites(result.Verdict.Missing, p.written.Writes, p.session.Writes())
	case result.Outcome != record.OutcomePassed:
		return failureOf(result)
	}
	caveats := p.unaccepted(result.Caveats)
	if len(caveats) == 0 {
		return nil
	}
	message := "it is met, but --strict fails a pass with caveats: " + strings.Join(caveats, ", ")
	if slices.Contains(caveats, string(record.CaveatSimulated)) {
		message += "\nto accept simulated, declare the request under writes"
	}
	return &Failure{Message: message}
}

func lacksWrites(result session.Result) bool {
	return result.Verdict != nil && len(result.Verdict.Missing) > 0
}

func (p *player) unaccepted(caveats []record.Caveat) []string {
	return caveatNames(slices.DeleteFunc(slices.Clone(caveats), func(caveat record.Caveat) bool {
		return !p.strict || caveat == record.CaveatSimulated && len(p.bound.Writes) > 0
	}))
}

func caveatNames(caveats []record.Caveat) []string {
	var names []string
	for _, caveat := range caveats {
		names = append(names, string(caveat))
	}
	return names
}

func (p *player) do(ctx context.Context, call tools.Call) session.Result {
	result := p.session.Do(ctx, call)
	if result.Page != nil {
		p.page = result.Page
		p.door.Learn(p.page.URL)
	}
	if result.Screenshot != "" {
		p.screenshot = result.Screenshot
	}
	return result
}

// fail completes a failure, and ends the run if it is still going.
func (p *player) fail(ctx context.Context, failure *Failure) *Failure {
	p.hideFilledInPhrases()
	if p.page != nil {
		failure.URL = p.door.URL(p.page.URL)
		failure.Message += aboutPage(p.page)
	}
	failure.Message = p.door.Text(failure.Message)
	for i, candidate := range failure.Nearest {
		failure.Nearest[i] = p.door.Text(candidate)
	}
	if ctx.Err() != nil {
		p.session.Interrupt()
	} else {
		p.do(ctx, tools.GiveUp{Reason: fmt.Sprintf("the flow failed at line %d", failure.Line)})
	}
	failure.Screenshot = p.screenshot
	return failure
}

// hideFilledInPhrases keeps a variable's value out of a message that quotes the text which was waited for.
func (p *player) hideFilledInPhrases() {
	written, bound := p.written.Criterion.Phrases(), p.bound.Criterion.Phrases()
	if p.done < len(p.bound.Steps) {
		step := p.bound.Steps[p.done]
		if step.Action != flow.WaitFor && step.Action != flow.WaitGone {
			return
		}
		written, bound = []string{p.written.Steps[p.done].Text}, []string{step.Text}
	}
	for i, text := range bound {
		if text != written[i] {
			p.door.Typed(text)
		}
	}
}
