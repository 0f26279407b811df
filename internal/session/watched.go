package session

import (
	"strings"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/session/wording"
)

// maxDetail is how many characters of a call's result a watcher is told.
const maxDetail = 200

// began tells the watcher of a call that is about to run.
func (m *resultMaker) began(call tools.Call) {
	m.watcher.Tell(watch.News{Began: &watch.Call{Number: m.journal.NextCall(), Tool: call.Tool()}})
}

// finished tells the watcher what came of a call, before that is recorded.
func (m *resultMaker) finished(call tools.Call, r Result) {
	if !m.watcher.Watched() {
		return
	}
	detail := view.Clip(m.vault.Mask(detailOf(call, r)), maxDetail)
	told := watch.Call{Number: m.journal.NextCall(), Tool: call.Tool(), Detail: detail, Failed: r.Failed}
	m.watcher.Tell(watch.News{Finished: &told})
	if m.tellsLimits {
		m.watcher.Tell(watch.News{Limits: limitsOf(m.meter.Usage())})
	}
}

func detailOf(call tools.Call, r Result) string {
	if r.Failed {
		return wording.Headline(r)
	}
	switch call := call.(type) {
	case tools.Note:
		return call.Text
	case tools.Navigate, tools.History:
		if r.Page != nil {
			return strings.TrimSuffix(r.Done, ".") + ": " + redact.URL(r.Page.URL)
		}
	}
	return r.Done
}

func limitsOf(usage result.Usage) (shown []watch.Limit) {
	add := func(name string, spent, total int) {
		if total < Unlimited {
			shown = append(shown, watch.Limit{Name: name, Left: max(0, total-spent), Total: total})
		}
	}
	add("Calls", usage.Spent.Turns, usage.Limit.Turns)
	add("Seconds", int(usage.Spent.BrowserTime.Seconds()), int(usage.Limit.BrowserTime.Seconds()))
	add("Tokens", usage.Spent.Tokens, usage.Limit.Tokens)
	return shown
}

func (m *resultMaker) tellEnded(ending result.Ending, report string, picture []byte) {
	m.watcher.Tell(watch.News{Ended: &watch.Ending{
		Outcome: ending.Outcome, Reason: m.vault.Mask(ending.Reason), Caveats: ending.Caveats,
		Report: report, Picture: picture,
	}})
}
