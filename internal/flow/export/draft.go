// Package export turns a finished run into a flow, and a flow into a Playwright
// test. Start at [FromRun], then [Draft.Render].
package export

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/verdict"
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
	// effects holds what the run saw each step bring about, by the step's index.
	effects  map[int]effect
	door     record.Redactor
	startURL string
}

// An effect is what followed a step.
type effect struct {
	opensTab, loadsPage bool
	writes              []flow.Write
}

// FromRun drafts a flow from the calls that acted on the page.
func FromRun(run *record.Stored) (*Draft, error) {
	summary := run.Summary
	if len(phrase.Parse(summary.Criterion))+len(summary.ExpectedWrites) == 0 {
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
	d := newDraft(summary, calls)
	caused, err := d.addCalls(calls, writes, start.Host)
	if err != nil {
		return nil, fmt.Errorf("export run %s: %w", summary.ID, err)
	}
	d.addCriterion(summary.Criterion)
	d.Flow.Writes = flow.WritesOf(caused, start.Host)
	if len(summary.ExpectedWrites) > 0 {
		d.Flow.Writes = d.expectedWrites(summary.ExpectedWrites)
	}
	d.warnAbout(summary)
	return d, nil
}

func newDraft(summary record.Summary, calls []record.Call) *Draft {
	d := &Draft{
		Flow: &flow.Flow{}, startURL: summary.StartURL,
		controls: map[flow.Target]record.Control{}, effects: map[int]effect{},
	}
	learnt := map[string]bool{}
	learn := func(address string) {
		if !learnt[address] && len(learnt) <= flow.MaxSteps {
			learnt[address] = true
			d.door.Learn(address)
		}
	}
	learn(summary.StartURL)
	for _, call := range calls {
		learn(call.URL)
	}
	name := summary.Goal
	if phrases := phrase.Parse(summary.Criterion); len(phrases) > 0 {
		name = cmp.Or(name, phrases[0])
	}
	if writes := summary.ExpectedWrites; len(writes) > 0 {
		name = cmp.Or(name, writes[0].Method+" "+anySegmentForGaps(writes[0].Path))
	}
	d.Flow.Name = strings.TrimSpace(cut.Chars(phrase.Fold(d.door.Text(name)), maxNameLength))
	origin, rest := d.Flow.DeclareOrigin(summary.StartURL)
	d.Flow.StartURL = origin + d.address(rest)
	return d
}

// addCalls makes the steps, and returns the writes of the calls that were kept.
func (d *Draft) addCalls(calls []record.Call, writes []record.Write, startHost string) ([]record.Write, error) {
	byCall := map[int][]record.Write{}
	for _, write := range writes {
		byCall[write.Call] = append(byCall[write.Call], write)
	}
	var kept []record.Write
	for _, call := range calls {
		caused := d.stepsWrites(call, byCall[call.Number])
		if call.Failed && !leftAfterAWrite(call, caused) {
			d.warnOfFailed(call)
			if call.Control != nil {
				continue
			}
		} else if err := d.addCall(call); err != nil {
			return nil, fmt.Errorf("call %d (%s): %w", call.Number, call.Tool, err)
		}
		if len(d.Flow.Steps) > flow.MaxSteps {
			return nil, fmt.Errorf("it has more than the %d steps that a flow may have", flow.MaxSteps)
		}
		kept = append(kept, caused...)
		// A write that came during a later look at the page belongs to the step before.
		if last := len(d.Flow.Steps) - 1; last >= 0 && len(caused) > 0 {
			seen := d.effects[last]
			seen.writes = append(seen.writes, flow.WritesOf(caused, startHost)...)
			d.effects[last] = seen
		}
	}
	return kept, nil
}

func (d *Draft) addCriterion(sentence string) {
	criterion, err := verdict.ParseCriterion(sentence)
	if err != nil && !errors.Is(err, verdict.ErrNoPhrase) { // an earlier version took any wording
		criterion = verdict.Shows(phrase.Parse(sentence)...)
		d.warnf("the criterion's wording is unclear, so the flow asks that the page shows each of its phrases")
	}
	d.Flow.Criterion = criterion.Map(d.template)
}

// expectedWrites declares what the run was judged by. The record keeps no value, so each is a variable.
func (d *Draft) expectedWrites(stored []record.ExpectedWrite) []flow.Write {
	var declared []flow.Write
	for _, expected := range stored {
		w := flow.Write{ExpectedWrite: verdict.ExpectedWrite(expected)}
		w.Path = anySegmentForGaps(d.door.URL(w.Path))
		w.Values = maps.Clone(w.Values)
		for _, name := range slices.Sorted(maps.Keys(w.Values)) {
			if w.Values[name] == unnumberedGap {
				w.Values[name] = d.Flow.Declare(name, "the value expected in the field "+name, nil)
			} else {
				w.Values[name] = d.template(w.Values[name])
			}
		}
		declared = append(declared, w)
	}
	return declared
}

func (d *Draft) warnOfFailed(call record.Call) {
	if call.Control != nil || len(call.Fields) > 0 {
		d.warnf("call %d (%s) failed, and is left out", call.Number, call.Tool)
	}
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
