package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/text/phrase"
)

const maxTextRunes = 300

// clean makes a site's text fit to store.
func clean(text string) string {
	return view.Clip(redact.Text(strings.TrimSpace(text)), maxTextRunes)
}

// Verdict sums the report up in a sentence or two.
func (r *Report) Verdict() string {
	faults := len(r.Faults())
	var found string
	switch {
	case r.Baseline != nil && r.Baseline.NewErrors+r.Baseline.NewWrites == 0:
		found = "Nothing new since the baseline"
	case r.Baseline != nil:
		found = fmt.Sprintf("%s and %s since the baseline",
			phrase.Count(r.Baseline.NewErrors, "new error"), phrase.Count(r.Baseline.NewWrites, "new write"))
	case faults == 0:
		found = "No errors"
	default:
		found = phrase.Count(faults, "error")
	}
	pages, controls := phrase.Count(r.Counts.Pages, "page"), phrase.Count(r.Counts.Controls, "control")
	verdict := fmt.Sprintf("%s, in %s and %s tried.", found, pages, controls)
	if len(r.Shortfalls) > 0 {
		return "Too little of the site was seen. " + verdict
	}
	return verdict
}

// A Branch is a template with those first reached from it.
type Branch struct {
	Template
	Children []Branch
}

// Tree arranges the map by how its templates were reached.
func (r *Report) Tree() []Branch {
	// A parent comes before its children. Holding to that keeps a damaged report from looping.
	position := map[string]int{}
	children := map[int][]int{}
	for i, template := range r.Map {
		parent, ok := position[template.Parent]
		if !ok {
			parent = -1
		}
		children[parent] = append(children[parent], i)
		position[template.Template] = i
	}
	var grow func(parent int) []Branch
	grow = func(parent int) []Branch {
		var branches []Branch
		for _, i := range children[parent] {
			branches = append(branches, Branch{r.Map[i], grow(i)})
		}
		return branches
	}
	return grow(-1)
}

// Size says how many pages a template stands for, or nothing when it is one.
func (t Template) Size() string {
	switch total := len(t.Opened) + t.Folded; {
	case t.Folded > 0:
		return fmt.Sprintf("%d pages, %d opened", total, len(t.Opened))
	case total > 1:
		return phrase.Count(total, "page")
	}
	return ""
}

// Lines is the report as plain text. The lines quote the site, so a terminal needs them escaped.
func (r *Report) Lines() []string {
	lines := slices.Concat(
		section("Site map", mapLines(r.Tree(), "  ")),
		section("Writes", writeLines(r.Writes)),
		section("Suspected writes: these GETs reached the server", writeLines(r.SuspectedWrites)),
		section("Links left alone", r.doubtedLines()),
		section("Errors that were gone on a second try", errorLines(r.Strays())),
		section("Errors after a faked reply (probably not the site's)", errorLines(r.SetApart())),
		section("Errors", errorLines(r.Faults())),
	)
	if r.Baseline != nil {
		var gone []string
		for _, what := range slices.Concat(r.Baseline.GoneErrors, r.Baseline.GoneWrites, r.Baseline.GonePages) {
			gone = append(gone, "  "+what)
		}
		lines = append(lines, section("In the baseline, not seen this time", gone)...)
	}
	lines = slices.Concat(lines, r.Caveats, r.Shortfalls)
	return append(lines, strings.ToUpper(r.Result())+"  "+r.Verdict())
}

// Result is "passed", "failed" or "unfinished".
func (r *Report) Result() string {
	switch {
	case r.Passed:
		return "passed"
	case r.Stopped.Finished():
		return "failed"
	}
	return "unfinished"
}

func section(title string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return slices.Concat([]string{title}, lines, []string{""})
}

func mapLines(branches []Branch, indent string) []string {
	var lines []string
	for _, branch := range branches {
		line := indent + branch.Template.Template + "  " + branch.Title
		if branch.Status >= 400 {
			line += fmt.Sprintf("  [%d]", branch.Status)
		}
		if size := branch.Size(); size != "" {
			line += "  (" + size + ")"
		}
		lines = append(append(lines, line), mapLines(branch.Children, indent+"  ")...)
	}
	return lines
}

// doubtedLines lists the links that were not opened for fear of a write. The rest of Avoided is no surprise.
func (r *Report) doubtedLines() []string {
	var lines []string
	for _, link := range r.Avoided {
		if link.Why == whyMayWrite || link.Why == whySuspected {
			lines = append(lines, fmt.Sprintf("  '%s' on %s: %s", link.Name, link.Page, link.Why))
		}
	}
	return lines
}

func writeLines(writes []Write) []string {
	var lines []string
	for _, write := range writes {
		fate := "held"
		if write.Sent {
			fate = "SENT"
		}
		lines = append(lines, "  "+newMark(write.New)+fate+" "+write.Request())
		if len(write.NewFields) > 0 {
			lines = append(lines, "      new fields: "+strings.Join(write.NewFields, ", "))
		}
		for _, sender := range write.Senders {
			lines = append(lines, "      by "+sender.Control()+" on "+sender.Page)
		}
	}
	return lines
}

func errorLines(errors []Error) []string {
	var lines []string
	for _, e := range errors {
		line := "  " + newMark(e.New) + e.Kind.String() + ": " + e.Message
		if e.Script() != "" {
			line += " in " + e.Script()
		}
		lines = append(lines, line)
		if len(e.NewPages) > 0 {
			lines = append(lines, "      now also on "+some(e.NewPages))
		}
		for i, step := range e.Steps {
			lines = append(lines, fmt.Sprintf("      %d. %s", i+1, step))
		}
	}
	return lines
}

func newMark(isNew bool) string {
	if isNew {
		return "NEW "
	}
	return ""
}
