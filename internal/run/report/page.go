package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/theseus/theseus/internal/explore"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/verdict"
)

// A page is all that the template shows.
type page struct {
	Summary     record.Summary
	Verdict     lead
	Exploration *explore.Report
	Flow        *FlowResult
	Timeline    []entry
	Writes      []*write
	Suspected   []*write
	// Errors are the calls that failed for another reason than a refusal.
	Errors []entry

	pictures *album
}

// A figure is one of the counts under the verdict.
type figure struct{ Value, Label, Tone string }

var kindNames = map[string]string{
	"agent": "Agent run", "flow": "Flow", "explore": "Exploration", "login": "Sign-in", "record": "Recording",
}

func load(run *record.Stored) (*page, error) {
	lead, err := leadOf(run)
	if err != nil {
		return nil, err
	}
	calls, err := run.Calls()
	if err != nil {
		return nil, err
	}
	writes, err := run.Writes()
	if err != nil {
		return nil, err
	}
	p := &page{
		Summary: run.Summary, Verdict: lead, Exploration: lead.exploration, Flow: lead.flow,
		Timeline: timeline(run.Summary.StartedAt, calls, writes), Writes: foldWrites(writes),
		Suspected: foldWrites(run.Summary.SuspectedWrites), pictures: &album{dir: run.Dir},
	}
	for _, e := range p.Timeline {
		if e.Mark == markFailed {
			p.Errors = append(p.Errors, e)
		}
	}
	return p, nil
}

func (p *page) Kind() string {
	if name, ok := kindNames[p.Summary.Kind]; ok {
		return name
	}
	return "Run"
}

// Safety says whether the run could have changed the site.
func (p *page) Safety() figure {
	switch s := p.Summary; {
	case s.AllowedWrites == nil:
		return figure{"Writes were live", "Nothing was held back, so this run may have changed the site.", toneBad}
	case *s.AllowedWrites > 0:
		return figure{"Not a dry run", phrase.Count(*s.AllowedWrites, "write") + " reached the server.", toneWarn}
	case len(s.SuspectedWrites) > 0:
		suspects := phrase.Count(len(s.SuspectedWrites), "GET request")
		return figure{"Suspected writes", suspects + " reached the server and may have changed the site.", toneWarn}
	}
	return figure{"Dry run", "No write that Theseus can recognise reached the server.", toneGood}
}

// HasEvidence reports whether the summary has what a pass rests on. That of an earlier release has not.
func (p *page) HasEvidence() bool {
	s := p.Summary
	return s.Outcome == record.OutcomePassed && (len(s.Matched) > 0 || len(s.CausedWrites) > 0)
}

// Expected names each expected write.
func (p *page) Expected() []string {
	var names []string
	for _, w := range p.Summary.ExpectedWrites {
		names = append(names, verdict.ExpectedWrite(w).String())
	}
	return names
}

// Warnings are what weakens the run's guards or its record.
func (p *page) Warnings() []caveat {
	var warnings []caveat
	for _, gap := range p.Summary.WriteBlockGaps {
		warnings = append(warnings, caveat{"gap in the write block", gap})
	}
	for _, limit := range p.Summary.DroppedLimits {
		warnings = append(warnings, caveat{"limit not applied", limit})
	}
	for _, profile := range p.Summary.ProfilesIgnored {
		warnings = append(warnings, caveat{"profile ignored", profile.File + ": " + profile.Reason})
	}
	for _, note := range p.Summary.Notes {
		warnings = append(warnings, caveat{"note", note})
	}
	return warnings
}

func (p *page) Figures() []figure {
	var figures []figure
	add := func(n int, label, toneIfAny string) {
		if n == 0 {
			toneIfAny = ""
		}
		figures = append(figures, figure{strconv.Itoa(n), label, toneIfAny})
	}
	if found := p.Exploration; found != nil {
		add(found.Counts.Pages, "Pages", "")
		add(len(found.Map), "Templates", "")
		add(found.Counts.Controls, "Controls tried", "")
		add(len(found.Writes), "Distinct writes", "")
		add(len(found.Faults()), "Errors", toneBad)
	} else {
		add(len(p.Timeline), "Calls", "")
		if s := p.Summary; s.BlockedWrites != nil && s.AllowedWrites != nil {
			add(*s.BlockedWrites, "Writes held", "")
			add(*s.AllowedWrites, "Writes sent", toneWarn)
		}
		add(len(p.Summary.Refusals), "Refusals", toneWarn)
		add(len(p.Errors), "Failed calls", toneBad)
	}
	if !p.Summary.EndedAt.IsZero() {
		took := p.Summary.EndedAt.Sub(p.Summary.StartedAt)
		figures = append(figures, figure{Value: shortDuration(took), Label: "Duration"})
	}
	return figures
}

func shortDuration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%dm %02ds", int(d.Minutes()), int(d.Seconds())%60)
}
