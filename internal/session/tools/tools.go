// Package tools holds what an agent can call. Each tool is one type: its JSON is the tool's
// arguments, and its run method is what the tool does. Start at [Call].
package tools

import (
	"context"
	"fmt"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/driver"
	"github.com/theseus/theseus/internal/session/journal"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/writes"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

// A Call is one use of a tool.
type Call interface {
	// Tool is the name that the agent knows the call by.
	Tool() string
	run(context.Context, *Kit, *Reply) error
}

// A looker is a call that is safe to run again on a page that the agent has not seen.
type looker interface{ onlyLooks() }

// OnlyLooks reports whether a call leaves the page alone.
func OnlyLooks(call Call) bool {
	_, looks := call.(looker)
	return looks
}

// A Kit is what the tools of one session work with. Its methods need the session's turn.
type Kit struct {
	Browser *driver.Driver
	Journal *journal.Journal
	Writes  *writes.Log
	Judge   *verdict.Judge
	// Inside reports whether the session may open an address.
	Inside    func(address string) bool
	StartURL  string
	UploadDir string

	// lastFilled is the control whose form a bare submit sends.
	lastFilled int
	// startUnseen is true while a dialog hides the start page from the judge.
	startUnseen bool
}

// A Reply is what a tool makes of a call: its own part of the result, and of the call's line in the trace.
// An ending in it ends the run.
type Reply struct {
	result.Result
	Trace record.Call
	// Unrecorded keeps Body out of the run's folder.
	Unrecorded bool
}

// Run runs a call. A reply may have been filled in part even on an error, and a panic fails only this call.
func (k *Kit) Run(ctx context.Context, call Call, r *Reply) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in %s: %v", call.Tool(), cause)
		}
	}()
	return call.run(ctx, k, r)
}

// act does an action and tells what came of it. done is its past tense, as in "Clicked", and the control follows.
func (k *Kit) act(ctx context.Context, r *Reply, done string, action wire.Action) (wire.Outcome, error) {
	outcome, err := k.send(ctx, r, action)
	if outcome.Control != nil {
		done += " " + view.Label(*outcome.Control)
	}
	k.report(r, done, outcome)
	return outcome, err
}

// send does an action, and notes its control for the trace.
func (k *Kit) send(ctx context.Context, r *Reply, action wire.Action) (wire.Outcome, error) {
	if action.Kind != wire.ActAnswer {
		k.startUnseen = false
	}
	outcome, err := k.Browser.Act(ctx, action)
	k.Judge.SeeAction()
	if outcome.Control != nil {
		r.Trace.Control = k.traced(*outcome.Control)
	}
	r.Trace.OpenedTab = outcome.OpenedTab
	return outcome, err
}

// report tells what was done, and how that left the browser.
func (k *Kit) report(r *Reply, done string, outcome wire.Outcome) {
	k.ShowOutcome(r, outcome)
	r.Done = done + "."
	switch {
	case outcome.Faked:
		r.Done = "Faked, as the session is read-only: " + r.Done
	case r.Body == "" && outcome.Unchanged:
		r.Done += " Nothing on the page changed."
	}
}

// ShowOutcome gives a reply the page, the dialog and the tabs as an action left them.
func (k *Kit) ShowOutcome(r *Reply, outcome wire.Outcome) {
	r.Dialog = outcome.Dialog
	r.Tabs = outcome.Tabs
	if outcome.Page != nil {
		k.show(r, view.Of(outcome.Page))
	}
}

// ShowChanges reads the page, and adds to a reply what is new on it.
func (k *Kit) ShowChanges(ctx context.Context, r *Reply) error {
	now, err := k.Browser.Read(ctx, 0)
	if err == nil {
		k.show(r, now)
	}
	return err
}

func (k *Kit) show(r *Reply, now *view.View) {
	if before := k.Browser.Shown(); before != nil && before.Page.Document != now.Page.Document {
		r.Trace.Loaded = true
	}
	changes := k.Browser.Show(now)
	if r.Body != "" && changes != "" {
		r.Body += "\n"
	}
	r.Body += changes
	r.Page = now.Page
}

// traced names a control so that a replay can find it again.
func (k *Kit) traced(c outline.Control) *record.Control {
	traced := &record.Control{Role: c.Role, Name: c.Name, Frame: c.Frame, Fallback: c.Fallback, Input: c.Input, Rank: 1}
	if page := k.Browser.Listing(c.Index); page != nil {
		traced.Rank, traced.Equals = view.Rank(page, c.Index)
	}
	return traced
}

// theOne returns the only control found for a name, or an error that lists the candidates.
func theOne(now *view.View, kind, name string, found []outline.Control) (outline.Control, error) {
	switch len(found) {
	case 0:
		return outline.Control{}, noSuch(now, kind, name)
	case 1:
		return found[0], nil
	}
	const format = "%s is ambiguous, as %d controls match: %s"
	err := result.Errorf(wire.FaultTarget, format, quote(name), len(found), now.Candidates(found))
	return outline.Control{}, err.With(result.RemedyChoose)
}

func noSuch(now *view.View, kind, name string) error {
	message := "no " + kind + " is named " + quote(name)
	if near := view.Nearest(now.Page, name); len(near) > 0 {
		message += "; the nearest are " + now.Candidates(near)
	}
	return result.Errorf(wire.FaultTarget, "%s", message).With(wire.RemedyRead)
}

func quote(text string) string { return view.Quote(text, limits.MaxShortText) }

func badInput(format string, args ...any) error {
	return result.Errorf(wire.FaultInput, format, args...)
}
