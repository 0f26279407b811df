package session

import (
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

// A reply is a result being put together.
type reply struct {
	// headline says what was done. body quotes the page, and gets the notice that says so.
	headline, body string
	result         Result
	trace          record.Call
}

// deliver turns a reply into the result, records it and charges its tokens.
func (s *Session) deliver(call Call, r *reply, err error, began time.Time) Result {
	var lines []string
	if err != nil {
		r.result.Failed, r.result.Fault, r.headline = true, wire.KindOf(err), "Error: "+s.explain(err)
	}
	if err != nil {
		r.result.Problem, r.result.Err = s.explain(err), err
	}
	if r.headline != "" {
		lines = append(lines, r.headline)
	}
	news, writes := s.news.take()
	lines, r.result.Writes = append(lines, news...), writes
	for _, line := range news {
		r.result.Notes = append(r.result.Notes, s.mask(strings.TrimPrefix(line, view.News)))
	}
	recorded := lines
	if r.body != "" {
		lines = append(lines, r.body, view.Untrusted)
	}
	if _, isLog := call.(InspectLogs); !isLog { // a page's requests and console may hold anything it knows
		recorded = lines
	}
	s.spendTokens(view.Tokens(strings.Join(lines, "\n")), r.result.Image != nil)

	s.showCall(call, r)

	trace := r.trace
	trace.At, trace.DurationMS = began, time.Since(began).Milliseconds()
	trace.Tool, trace.Args = call.Tool(), s.maskArgs(record.ArgsOf(call))
	trace.Result, trace.Failed, trace.Fault = s.mask(strings.Join(recorded, "\n")), r.result.Failed, string(r.result.Fault)
	if s.seen != nil {
		trace.URL = s.seen.Page.URL
	}
	s.traceAction(trace)
	if err := s.run.AddCall(trace); err != nil {
		lines = append(lines, view.News+"This call could not be recorded: "+view.Safe(err.Error())+".")
	}
	if outcome, reason := s.ending(); outcome != "" && reason != "" && outcome != record.OutcomeGaveUp {
		lines = append(lines, fmt.Sprintf("%sThe run has ended (%s): %s.", view.News, outcome, view.Safe(reason)))
	}
	return s.sign(r.result, lines)
}

// aside is the result of a call that uses no turn.
func (s *Session) aside(text string, err error) Result {
	if err != nil {
		return s.sign(Result{Failed: true, Fault: wire.KindOf(err)}, []string{"Error: " + s.explain(err)})
	}
	news, writes := s.news.take()
	return s.sign(Result{Writes: writes}, append([]string{text}, news...))
}

// sign ends a result with the status line.
func (s *Session) sign(result Result, lines []string) Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	result.Outcome, result.Caveats = s.outcome, s.caveats
	result.Reason = s.mask(s.reason)
	result.Text = strings.ToValidUTF8(s.mask(strings.Join(append(lines, s.statusLineLocked()), "\n")), "\uFFFD")
	return result
}

func (s *Session) maskArgs(args map[string]any) map[string]any {
	for name, value := range args {
		if text, ok := value.(string); ok {
			args[name] = s.mask(text)
		}
	}
	return args
}
