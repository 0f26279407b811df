// Package result is what came of a session's call, as data. Front ends branch on its
// fields; package wording turns it into the agent's text.
package result

import (
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

// A Result is what came of a call. Secrets are masked in all of it, and only Text names a tool.
type Result struct {
	// Text is the rest in the agent's words. It ends with the status line.
	Text string

	// Done says in a sentence what the call did, and Body is the page's text that goes with it.
	Done, Body string
	// Failed is true when the call did not do what was asked. Err then wraps a [*wire.Fault], whose kind is Fault
	// and whose message is Problem.
	Failed  bool
	Fault   wire.FaultKind
	Problem string
	Err     error

	// Image is a screenshot, of the media type ImageType.
	Image     []byte
	ImageType string
	// Screenshot names the run's latest picture of the page, in a session that takes one after each call.
	Screenshot string
	// Page is the tab after a call that read it.
	Page *outline.Page
	// Dialog and Tabs describe the browser after an action.
	Dialog *wire.Dialog
	Tabs   int
	// Verdict is set by a check of the criterion, whether it was met or not.
	Verdict *verdict.Verdict

	News
	Ending
}

// News is what has happened since the last result, besides the call itself.
type News struct {
	// Notes are a sentence each. Remedies has, for some of them, what would help.
	Notes    []string
	Remedies map[string]wire.Remedy
	// Writes were held or sent. UnlistedWrites counts those that came after the list was full.
	Writes         []record.Write
	UnlistedWrites int
	// HeldReads are those of Writes that seem only to read, so that the page may lack its data.
	HeldReads []record.Write
	// Suspected are GETs that passed and were answered as writes are.
	Suspected []record.Write
	// Shadowed is true when a read was changed to show a held write, which the server does not have.
	Shadowed bool
}

// An Ending is how a run ended. Its zero value is a run that goes on.
type Ending struct {
	Outcome record.Outcome
	Reason  string
	Caveats []record.Caveat
}

// Ended reports whether the run has an outcome.
func (e Ending) Ended() bool { return e.Outcome != "" }

// A Budget is an amount of what a session's limits count.
type Budget struct {
	Turns       int
	BrowserTime time.Duration
	Tokens      int
}

// A Usage is what a session has spent, and may spend.
type Usage struct {
	Spent, Limit Budget
}
