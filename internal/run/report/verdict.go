package report

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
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

// A verdict is what a report leads with.
type verdict struct {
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

var outcomeSentences = map[record.Outcome]string{
	record.OutcomePassed:             "The page showed the success criterion.",
	record.OutcomeGaveUp:             "The agent stopped before the page showed the success criterion.",
	record.OutcomeEnded:              "The session was closed without a pass.",
	record.OutcomeBoundaryViolations: "A guard ended the run after repeated attempts to leave the site.",
	record.OutcomeForbiddenActions:   "A guard ended the run after repeated attempts at a forbidden action.",
	record.OutcomeLoginRequired:      "The site kept asking for a sign-in.",
	record.OutcomeTurnLimit:          "The run used up its calls.",
	record.OutcomeTimeLimit:          "The run used up its browser time.",
	record.OutcomeTokenLimit:         "The run used up its tokens.",
	record.OutcomeMemoryLimit:        "The browser reached its memory limit.",
	record.OutcomeIdleTimeout:        "The session was closed after a long time without a call.",
	record.OutcomeInterrupted:        "Theseus was stopped before the run ended.",
	record.OutcomeError:              "The run could not go on.",
}

// Result says in one word how a run went. For a flow or an exploration that is
// its verdict, where the outcome only says how its session ended.
func Result(run *record.Stored) (string, error) {
	v, err := judge(run)
	return v.Result, err
}

func judge(run *record.Stored) (verdict, error) {
	summary := run.Summary
	v := verdict{Result: string(summary.Outcome), Sentence: outcomeSentences[summary.Outcome], Detail: summary.Reason}
	for _, c := range summary.Caveats {
		v.Caveats = append(v.Caveats, caveat{spaced(string(c)), sentence(c.Explain())})
	}
	var err error
	if v.flow, err = readFlowResult(run.Dir); err != nil {
		return v, err
	}
	if v.exploration, err = explore.ReadReport(filepath.Join(run.Dir, explore.ReportFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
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
		v.Detail, v.Screenshot = cmp.Or(v.flow.Problem, summary.Reason), v.flow.Screenshot
	}
	return v, nil
}

func (v verdict) Headline() string {
	if v.Result == "passed" && len(v.Caveats) > 0 {
		return "Passed, with caveats"
	}
	return capitalized(spaced(v.Result))
}

func (v verdict) Tone() string {
	switch {
	case v.Result == "running" || v.Result == string(record.OutcomeEnded):
		return tonePlain
	case v.Result != string(record.OutcomePassed):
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
