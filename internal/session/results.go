package session

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/driver"
	"github.com/theseus/theseus/internal/session/journal"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/news"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/vault"
	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/session/wording"
	"github.com/theseus/theseus/internal/wire"
)

// imageTokens is about what a model pays for a screenshot.
const imageTokens = 1500

// A resultMaker turns a tool's reply into the call's result. On the way it
// charges the tokens, records the call and tells whoever watches.
type resultMaker struct {
	life    *life
	meter   *limits.Meter
	vault   *vault.Vault
	news    *news.Box
	journal *journal.Journal
	browser *driver.Driver

	words   wording.Writer
	watcher watch.Relay
	// tellsLimits is true where the watcher is shown the meter.
	tellsLimits bool
}

// ofCall is the result of a call that had the turn.
func (m *resultMaker) ofCall(call tools.Call, reply *tools.Reply, err error, began time.Time) Result {
	r := reply.Result
	r.News = m.news.Take()
	m.setError(&r, err)
	m.mask(&r)
	ours, page := m.words.Lines(r)
	lines := slices.Concat(ours, page)

	tokens := view.Tokens(strings.Join(lines, "\n"))
	if r.Image != nil {
		tokens += imageTokens
	}
	m.life.conclude(m.meter.SpendTokens(tokens))
	spent := m.meter.Usage().Spent
	m.journal.Spend(spent.Turns, spent.BrowserTime, spent.Tokens)
	m.finished(call, r)

	recorded := lines
	if reply.Unrecorded {
		recorded = ours
	}
	if err := m.record(call, reply.Trace, r, recorded, began); err != nil {
		note := "This call could not be recorded: " + view.Safe(err.Error()) + "."
		r.Notes = append(r.Notes, note)
		lines = append(lines, view.News+note)
	}
	if line := wording.Ended(m.life.end()); line != "" {
		lines = append(lines, line)
	}
	return m.complete(r, lines)
}

// ofNoTurn is the result of a call that needs no turn.
func (m *resultMaker) ofNoTurn(answer string, news result.News) Result {
	r := Result{Done: answer, News: news}
	m.mask(&r)
	lines, _ := m.words.Lines(r)
	return m.complete(r, lines)
}

// ofRefusal is the result of a call that was not run. It leaves the news for the next.
func (m *resultMaker) ofRefusal(err error) Result {
	var r Result
	m.setError(&r, err)
	m.mask(&r)
	return m.complete(r, []string{wording.Headline(r)})
}

// complete gives a result the run's ending and its text.
func (m *resultMaker) complete(r Result, lines []string) Result {
	r.Ending = m.life.end()
	r.Reason = m.vault.Mask(r.Reason)
	lines = append(lines, wording.StatusLine(m.meter.Usage(), r.Ending))
	r.Text = strings.ToValidUTF8(m.vault.Mask(strings.Join(lines, "\n")), "\uFFFD")
	return r
}

// mask covers what may repeat the agent's own words. All that comes from the browser is masked already.
func (m *resultMaker) mask(r *Result) {
	r.Done = m.vault.Mask(r.Done)
	for i, note := range r.Notes {
		r.Notes[i] = m.vault.Mask(note)
	}
}

func (m *resultMaker) setError(r *Result, err error) {
	if err == nil {
		return
	}
	fault := m.explain(err)
	r.Done = "" // it would claim what did not happen
	r.Failed = true
	r.Fault = fault.Kind
	r.Problem = fault.Message
	r.Err = fault
}

// explain gives any error as a fault that is safe to show.
func (m *resultMaker) explain(err error) *result.Error {
	if fault, isSafe := errors.AsType[*result.Error](err); isSafe {
		return result.Errorf(fault.Kind, "%s", m.vault.Mask(fault.Message)).With(fault.Remedy)
	}
	switch {
	case isCutShort(err) && m.life.end().Ended():
		return result.Errorf(wire.FaultInternal, "the call was cut short by the end of the run")
	case errors.Is(err, context.Canceled):
		return result.Errorf(wire.FaultInternal, "the call was cancelled, and may have been done in part")
	case errors.Is(err, context.DeadlineExceeded):
		const message = "the call ran out of time, and may have been done in part"
		return result.Errorf(wire.FaultInternal, message).With(wire.RemedyRead)
	}
	return result.Errorf(wire.KindOf(err), "%s", m.vault.Safe(err.Error())).With(wire.RemedyOf(err))
}

func isCutShort(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, wire.ErrClosed)
}

func (m *resultMaker) record(call tools.Call, trace record.Call, r Result, lines []string, began time.Time) error {
	trace.At = began
	trace.DurationMS = time.Since(began).Milliseconds()
	trace.Tool = call.Tool()
	trace.Args = record.ArgsOf(call)
	for name, value := range trace.Args {
		if text, isText := value.(string); isText {
			trace.Args[name] = m.vault.Mask(text)
		}
	}
	trace.Result = m.vault.Mask(strings.Join(lines, "\n"))
	trace.Failed = r.Failed
	trace.Fault = string(r.Fault)
	if shown := m.browser.Shown(); shown != nil {
		trace.URL = shown.Page.URL
	}
	return m.journal.AddCall(trace)
}
