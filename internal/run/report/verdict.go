package report

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/explore"
	"github.com/theseus/theseus/internal/run/record"
)

// The tones are classes of the style sheet.
const (
	toneGood  = "good"
	toneWarn  = "warn"
	toneBad   = "bad"
	tonePlain = "plain"
)

// A lead is what a report opens with: the verdict on its run.
type lead struct {
	// Result is one word: an outcome, or "failed", "unfinished" or "running".
	Result   string
	Sentence string
	// Detail is quoted as it stands: an agent's reason, or a flow's failed step.
	Detail     string
	Screenshot string
	Caveats    []caveat

	exploration *explore.Report
	flow        *FlowResult
}

type caveat struct{ Name, Text string }

// Result says in one word how a run went. For a flow or an exploration that is
// its verdict, where the outcome only says how its session ended.
func Result(run *record.Stored) (string, error) {
	v, err := leadOf(run)
	return v.Result, err
}

func leadOf(run *record.Stored) (lead, error) {
	summary := run.Summary
	v := lead{
		Result: string(summary.Outcome), Sentence: explainOutcome(summary), Detail: summary.Reason,
		Screenshot: summary.Picture,
	}
	for _, c := range summary.Caveats {
		v.Caveats = append(v.Caveats, caveat{spaced(string(c)), sentence(c.Explain())})
	}
	if summary.WritesOnly && slices.Contains(summary.Caveats, record.CaveatSimulated) {
		v.Caveats = append(v.Caveats, caveat{"writes only", record.WritesOnlyNotice})
	}
	var err error
	v.flow, err = readFlowResult(run.Dir)
	if err != nil {
		return v, err
	}
	v.exploration, err = explore.ReadReport(filepath.Join(run.Dir, explore.ReportFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return v, err
	}
	switch {
	case run.Live:
		v.Result, v.Sentence = "running", "This is the run so far."
	case v.exploration != nil:
		v.Result, v.Sentence, v.Detail = v.exploration.Result(), v.exploration.Verdict(), ""
		for _, text := range v.exploration.Caveats {
			v.Caveats = append(v.Caveats, caveat{Text: text})
		}
	case v.flow != nil && !v.flow.Passed:
		v.Result, v.Sentence = "failed", "The flow did not pass."
		v.Detail = cmp.Or(v.flow.Problem, summary.Reason)
		v.Screenshot = cmp.Or(v.flow.Screenshot, summary.Picture)
	}
	return v, nil
}

// explainOutcome speaks of a pass only for the kinds of run that can have one.
func explainOutcome(summary record.Summary) string {
	subject := map[string]string{"login": "sign-in", "record": "recording", "explore": "exploration"}[summary.Kind]
	switch {
	case subject != "" && summary.Outcome == record.OutcomeSaved:
		return "The " + subject + " was saved."
	case subject != "" && summary.Outcome == record.OutcomeEnded:
		return "The " + subject + " has ended."
	case summary.Outcome == record.OutcomePassed && summary.WritesOnly:
		return "The run attempted the expected writes."
	}
	return sentence(summary.Outcome.Explain())
}

func (v lead) Headline() string {
	if v.Result == "passed" && len(v.Caveats) > 0 {
		return "Passed, with caveats"
	}
	return capitalized(spaced(v.Result))
}

func (v lead) Tone() string {
	switch {
	case v.Result == "running" || v.Result == string(record.OutcomeEnded):
		return tonePlain
	case v.Result != string(record.OutcomePassed) && v.Result != string(record.OutcomeSaved):
		return toneBad
	case len(v.Caveats) > 0:
		return toneWarn
	}
	return toneGood
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

func capitalized(text string) string {
	for _, first := range text {
		return strings.ToUpper(string(first)) + strings.TrimPrefix(text, string(first))
	}
	return ""
}

func sentence(clause string) string { return capitalized(strings.TrimSuffix(clause, ".")) + "." }
