// Package export turns a finished run into a flow, and a flow into a Playwright
// test. Start at [FromRun], then [Draft.Render].
package export

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/wire"
)

// Formats are the names [Draft.Render] takes.
var Formats = []string{"flow", "playwright-ts", "playwright-python"}

// maxNameLength keeps a long goal from becoming an unreadable name.
const maxNameLength = 100

// A Draft is a flow to export, and what a run's trace knows beyond it.
type Draft struct {
	Flow *flow.Flow
	// Warnings say what a person should check.
	Warnings []string

	// controls holds what was recorded of each target.
	controls map[flow.Target]record.Control
	// opensTab holds the indexes of the steps that opened a tab unasked.
	opensTab map[int]bool
	door     record.Redactor
	startURL string
}

// FromRun drafts a flow from the calls that acted on the page and succeeded.
func FromRun(run *record.Stored) (*Draft, error) {
	summary := run.Summary
	phrases := phrase.Parse(summary.Criterion)
	if len(phrases) == 0 {
		return nil, fmt.Errorf("run %s has no success criterion, so it is no flow; export a run of an agent", summary.ID)
	}
	calls, err := run.Calls()
	writes, writesErr := run.Writes()
	if err := errors.Join(err, writesErr); err != nil {
		return nil, fmt.Errorf("read run %s: %w", summary.ID, err)
	}
	start, err := url.Parse(summary.StartURL)
	if err != nil {
		return nil, fmt.Errorf("read run %s: its start URL is not an address", summary.ID)
	}
	name := []rune(phrase.Fold(cmp.Or(summary.Goal, phrases[0])))
	d := &Draft{
		Flow:     &flow.Flow{Name: strings.TrimSpace(string(name[:min(len(name), maxNameLength)]))},
		controls: map[flow.Target]record.Control{}, opensTab: map[int]bool{},
		startURL: summary.StartURL,
	}
	d.door.Learn(summary.StartURL)
	for _, call := range calls {
		d.door.Learn(call.URL)
	}
	origin, rest := d.Flow.DeclareOrigin(summary.StartURL)
	d.Flow.StartURL = origin + d.template(rest)
	for _, call := range calls {
		if err := d.addCall(call); err != nil {
			return nil, fmt.Errorf("export call %d (%s) of run %s: %w", call.Number, call.Tool, summary.ID, err)
		}
	}
	for _, text := range phrases {
		d.Flow.Criterion = append(d.Flow.Criterion, d.template(text))
	}
	d.Flow.Writes = flow.WritesOf(withoutPageLoads(writes, calls), start.Host)
	d.warnAbout(summary)
	return d, nil
}

// withoutPageLoads drops the requests that a page made on being opened, and the writes of calls that are left out.
func withoutPageLoads(writes []record.Write, calls []record.Call) []record.Write {
	return slices.DeleteFunc(writes, func(w record.Write) bool {
		i := slices.IndexFunc(calls, func(call record.Call) bool { return call.Number == w.Call })
		if i < 0 {
			return false
		}
		opensPage := calls[i].Tool == "navigate" || calls[i].Tool == "history"
		return opensPage && w.Kind != wire.WriteDocument || calls[i].Failed && calls[i].Control != nil
	})
}

func (d *Draft) warnAbout(summary record.Summary) {
	if summary.Outcome != record.OutcomePassed {
		d.warnf("the run did not pass (%s), so its steps may not reach the criterion", summary.Outcome)
	}
	if summary.ReadOnly {
		d.warnf("the run was read-only, so its actions were never tried on the page")
	}
	var needed []string
	for _, variable := range d.Flow.Used() {
		if variable.Default == nil {
			needed = append(needed, variable.Name)
		}
	}
	if len(needed) > 0 {
		d.warnf("a run keeps no typed text, so give these variables a value: %s", strings.Join(needed, ", "))
	}
}

func (d *Draft) warnf(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// FormatOf is the format that a file's name suggests.
func FormatOf(name string) string {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".ts":
		return "playwright-ts"
	case ".py":
		return "playwright-python"
	}
	return "flow"
}

// Render writes the draft in one of [Formats].
func (d *Draft) Render(format string) ([]byte, error) {
	switch format {
	case "flow":
		return d.Flow.Marshal()
	case "playwright-ts":
		return d.script(&typescript)
	case "playwright-python":
		return d.script(&python)
	}
	return nil, fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats, ", "))
}

// template turns recorded text into a template. A run of an earlier version may still hold tokens.
func (d *Draft) template(text string) string {
	return d.Flow.FromRecord(d.door.Text(text))
}

func (d *Draft) target(control *record.Control) flow.Target {
	if control == nil {
		return flow.Target{}
	}
	target := flow.Target{Role: control.Role, Name: phrase.Fold(d.template(control.Name)), Frame: d.template(control.Frame)}
	if control.Equals > 1 {
		target.Nth = control.Rank
	}
	if d.controls[target].Input == "" {
		d.controls[target] = *control
	}
	return target
}
