package replay

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// resultsFormat is the version of what [JSON] writes.
const resultsFormat = 1

// A Status is the verdict on one flow.
type Status string

// The verdicts.
const (
	StatusPassed  Status = "passed"
	StatusFailed  Status = "failed"
	StatusError   Status = "error"   // the session could not start, or was cut short
	StatusRefused Status = "refused" // the file is no valid flow, or a variable has no value
)

// A Result is what became of one flow.
type Result struct {
	File   string `json:"file"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Outcome is the session's. A flow can fail although its session passed.
	Outcome record.Outcome  `json:"outcome,omitempty"`
	Caveats []record.Caveat `json:"caveats,omitempty"`
	Failure *Failure        `json:"failure,omitempty"`
	Notes   []string        `json:"notes,omitempty"`

	Steps         int       `json:"steps"`
	StepsDone     int       `json:"steps_done"`
	BlockedWrites *int      `json:"blocked_writes"`
	AllowedWrites *int      `json:"allowed_writes"`
	StartedAt     time.Time `json:"started_at,omitzero"`
	DurationMS    int64     `json:"duration_ms"`
	RunDir        string    `json:"run_dir,omitempty"`
	Report        string    `json:"report,omitempty"`
}

// A Failure says where and why a flow did not pass.
type Failure struct {
	Line int `json:"line,omitempty"`
	// LookedFor is the step, phrase or write as the file has it.
	LookedFor string `json:"looked_for,omitempty"`
	Message   string `json:"message"`
	// Nearest are the controls, lines or writes that came closest.
	Nearest    []string `json:"nearest,omitempty"`
	URL        string   `json:"url,omitempty"`
	Screenshot string   `json:"screenshot,omitempty"`
}

// problem tells the failure in lines that are safe to print. Only the first has no indent.
func (r *Result) problem() string {
	f := r.Failure
	if r.Status == StatusRefused {
		return termsafe.Text(f.Message)
	}
	lines := []string{fmt.Sprintf("%s:%d: %s", r.File, max(f.Line, 1), f.LookedFor)}
	if f.LookedFor == "" {
		lines[0] += "could not run"
	}
	for line := range strings.Lines(f.Message) {
		lines = append(lines, "  "+strings.TrimSuffix(line, "\n"))
	}
	for _, candidate := range f.Nearest {
		lines = append(lines, "  nearest: "+candidate)
	}
	if f.URL != "" {
		lines = append(lines, "  page: "+f.URL)
	}
	for i, line := range lines {
		lines[i] = termsafe.Line(line)
	}
	return strings.Join(lines, "\n")
}

// details are the lines below a result's headline.
func (r *Result) details() []string {
	var lines []string
	if r.Failure != nil {
		lines = strings.Split(r.problem(), "\n")
		if r.Failure.Screenshot != "" {
			lines = append(lines, "  screenshot: "+termsafe.Line(r.Failure.Screenshot))
		}
	}
	for _, caveat := range r.Caveats {
		lines = append(lines, fmt.Sprintf("caveat %s: %s", caveat, caveat.Explain()))
	}
	if r.RunDir != "" && r.AllowedWrites == nil {
		lines = append(lines, "writes were live: all of them reached the site")
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+termsafe.Line(note))
	}
	if r.Report != "" {
		lines = append(lines, "report: "+termsafe.Line(r.Report))
	}
	return lines
}

// Text gives the result for a terminal or a CI log.
func (r *Result) Text() string {
	text := fmt.Sprintf("%-7s %s", strings.ToUpper(string(r.Status)), termsafe.Line(r.File))
	if r.RunDir != "" {
		text += fmt.Sprintf(" (%d of %d steps, %.1f s", r.StepsDone, r.Steps, float64(r.DurationMS)/1000)
		if r.BlockedWrites != nil && r.AllowedWrites != nil {
			text += fmt.Sprintf(", writes: %d held, %d sent", *r.BlockedWrites, *r.AllowedWrites)
		}
		text += ")"
	}
	return termsafe.Text(strings.Join(append([]string{text}, r.details()...), "\n  | ")) + "\n"
}

// A Tally counts results. Errors are the flows that could not run.
type Tally struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	Errors int `json:"errors"`
}

// Count tallies results.
func Count(results []Result) Tally {
	var t Tally
	for _, r := range results {
		switch r.Status {
		case StatusPassed:
			t.Passed++
		case StatusFailed:
			t.Failed++
		case StatusError, StatusRefused:
			t.Errors++
		}
	}
	return t
}

// JSON writes the results as one object.
func JSON(results []Result) ([]byte, error) {
	data, err := json.MarshalIndent(struct {
		Format int `json:"format"`
		Tally
		Flows []Result `json:"flows"`
	}{resultsFormat, Count(results), append([]Result{}, results...)}, "", "  ")
	return append(termsafe.JSON(data), '\n'), err
}
