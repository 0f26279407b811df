// Package wording writes a session's results in the agent's words. It is the last step of a
// call, and the one part of a session whose advice names tools. Start at [Writer.Lines].
package wording

import (
	"fmt"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

// maxDialogText is how many characters of a dialog's message a result quotes.
const maxDialogText = 700

// The status, and the status line, while no session has started.
const (
	NotStarted = "No session has started; session_start starts one."
	NoSession  = "[theseus] no session"
)

// A Writer words the results of one session. It gives each explanation once, as the agent
// pays for every word. The zero value is ready, and it is safe for concurrent use.
type Writer struct {
	// Sealed is a session that sends no write, so that no profile entry would let one through.
	Sealed bool

	mu        sync.Mutex
	explained map[string]bool
}

// Lines words a result, but for its ending. ours is what Theseus says, and page the part that quotes the page.
func (w *Writer) Lines(r result.Result) (ours, page []string) {
	if headline := Headline(r); headline != "" {
		ours = append(ours, headline)
	}
	var news []string
	if r.Verdict != nil && r.Verdict.Met {
		news = r.Verdict.Lines()[1:]
	}
	for _, note := range r.Notes {
		if remedy := r.Remedies[note]; remedy != "" {
			note = advise(strings.TrimSuffix(note, "."), remedy) + "."
		}
		news = append(news, note)
	}
	for _, line := range append(news, w.traffic(r.News)...) {
		ours = append(ours, view.News+line)
	}

	if r.Dialog != nil {
		const format = "%sA JavaScript %s dialog is open: %s. Answer it with the dialog tool."
		message := view.Quote(r.Dialog.Message, maxDialogText)
		page = append(page, fmt.Sprintf(format, view.News, view.Safe(r.Dialog.Type), message))
	}
	if r.Body != "" {
		page = append(page, r.Body)
	}
	if len(page) > 0 {
		page = append(page, view.Untrusted)
	}
	return ours, page
}

// Headline is a result's first line: what was done, or why it was not.
func Headline(r result.Result) string {
	if r.Failed {
		return "Error: " + advise(r.Problem, wire.RemedyOf(r.Err))
	}
	if r.Outcome == record.OutcomeGaveUp && r.Done != "" {
		return advise(strings.TrimSuffix(r.Done, "."), result.RemedySummary) + "."
	}
	return r.Done
}

// Ended is the line for the result of the call that ended a run, or "" where the result says so already.
func Ended(ending result.Ending) string {
	if ending.Reason == "" || ending.Outcome == record.OutcomeGaveUp {
		return ""
	}
	return fmt.Sprintf("%sThe run has ended (%s): %s.", view.News, ending.Outcome, view.Safe(ending.Reason))
}

// StatusLine ends every result.
func StatusLine(usage result.Usage, ending result.Ending) string {
	timeLeft := max(usage.Limit.BrowserTime-usage.Spent.BrowserTime, 0)
	const format = "[theseus] call %d of %d, %.0f s of browser time left"
	line := fmt.Sprintf(format, usage.Spent.Turns, usage.Limit.Turns, timeLeft.Seconds())
	if ending.Ended() {
		line += "; run ended: " + string(ending.Outcome)
	}
	return line
}

// isFirst reports whether a subject is explained for the first time.
func (w *Writer) isFirst(subject string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.explained[subject] {
		return false
	}
	if w.explained == nil {
		w.explained = map[string]bool{}
	}
	w.explained[subject] = true
	return true
}
