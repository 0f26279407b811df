package replay

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/text/phrase"
)

const (
	maxNearest = 5
	// maxQuoted is how many characters of the page's text a candidate shows.
	maxQuoted = 200
)

var (
	// controlNumber means something only to an agent inside the session.
	controlNumber = regexp.MustCompile(`\[\d+\] `)
	covered       = regexp.MustCompile(`' is covered by `)
)

// failureOf keeps a call's error and the session's news, and leaves out the page.
func failureOf(result session.Result) *Failure {
	var lines []string
	for line := range strings.Lines(result.Text) {
		for _, prefix := range []string{"Error: ", view.News} {
			if rest, ok := strings.CutPrefix(line, prefix); ok && (prefix == view.News || len(lines) == 0) {
				lines = append(lines, controlNumber.ReplaceAllString(strings.TrimSpace(rest), ""))
			}
		}
	}
	return &Failure{Message: cmp.Or(strings.Join(lines, "\n"), "the run ended: "+string(result.Outcome))}
}

// aboutPage gives lines for a failure's message, where the page itself is the likely cause.
func aboutPage(page *outline.Page) string {
	if page.Ours {
		return "\nthe tab shows a page of Theseus's own, as it does after a form post was held or a page did not load; a back step leaves it"
	}
	var lines strings.Builder
	if page.Status >= http.StatusBadRequest {
		fmt.Fprintf(&lines, "\nthe server answered this page with %d %s", page.Status, http.StatusText(page.Status))
	}
	if page.AsksForPassword() {
		lines.WriteString("\nthe page asks for a password; if the flow should start signed in, see 'theseus login'")
	}
	faulty := slices.DeleteFunc(slices.Clone(page.Controls), func(c outline.Control) bool { return c.Problem == "" || !slices.Contains(c.States, "invalid") })
	for _, field := range faulty[:min(len(faulty), maxNearest)] {
		fmt.Fprintf(&lines, "\n%s is not valid: %s", flow.TargetOf(page, field), view.Clip(field.Problem, maxQuoted))
	}
	return lines.String()
}

// missedControl lists the candidates as a flow would name them, with the text beside each.
func missedControl(target flow.Target, miss *flow.Miss, page *outline.Page) *Failure {
	failure := &Failure{Message: miss.Error()}
	if len(miss.Equals) == 0 && target.Role == "" && says(page, target.Name) {
		failure.Message += "; to point at plain text, write text '…'"
	}
	candidates := miss.Equals
	if len(candidates) == 0 {
		candidates = view.Nearest(page, target.Name)
	}
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(page.Controls), func(c outline.Control) bool { return target.Role != "" && c.Role != target.Role })
	}
	for _, control := range candidates[:min(len(candidates), maxNearest)] {
		text := flow.TargetOf(page, control).String()
		holds := func(line outline.Line) bool {
			return slices.ContainsFunc(line.Parts, func(part outline.Part) bool { return part.Control == control.Index })
		}
		if i := slices.IndexFunc(page.Lines, holds); i >= 0 && textOf(page.Lines[i]) != "" {
			text += ", beside '" + textOf(page.Lines[i]) + "'"
		}
		failure.Nearest = append(failure.Nearest, text)
	}
	return failure
}

// says reports whether the text is on the page outside any control.
func says(page *outline.Page, text string) bool {
	return slices.ContainsFunc(page.Lines, func(line outline.Line) bool {
		return slices.ContainsFunc(line.Parts, func(part outline.Part) bool {
			return strings.Contains(strings.ToLower(phrase.Fold(part.Text)), strings.ToLower(phrase.Fold(text)))
		})
	})
}

func textOf(line outline.Line) string {
	var words []string
	for _, part := range line.Parts {
		words = append(words, strings.Fields(part.Text)...)
	}
	return view.Clip(strings.Join(words, " "), maxQuoted)
}

// missedText lists the page's errors, and the lines that share the most words with the phrases.
func missedText(phrases []string, gone bool, waited time.Duration, page *outline.Page) *Failure {
	if gone {
		return &Failure{Message: fmt.Sprintf("after %s the page still shows it", waited)}
	}
	failure := &Failure{Message: fmt.Sprintf("after %s the page does not show it", waited)}
	if page == nil {
		return failure
	}
	words := strings.Fields(strings.ToLower(strings.Join(phrases, " ")))
	scores := map[string]int{}
	for _, line := range page.Lines {
		text, score := textOf(line), 0
		for _, word := range words {
			if strings.Contains(strings.ToLower(text), word) {
				score += len(word)
			}
		}
		if line.Kind == outline.LineError || line.Kind == outline.LineAlert {
			score += maxQuoted
		}
		if score > 0 && text != "" && scores[text] == 0 {
			scores[text], failure.Nearest = score, append(failure.Nearest, text)
		}
	}
	slices.SortStableFunc(failure.Nearest, func(a, b string) int { return scores[b] - scores[a] })
	failure.Nearest = failure.Nearest[:min(len(failure.Nearest), maxNearest)]
	return failure
}

// missingWrites lists the writes that were attempted, those that an action caused first.
func missingWrites(missing []flow.Write, attempted []record.Write) *Failure {
	failure := &Failure{Message: "the page shows the criterion, but this write was not attempted"}
	for _, other := range missing[1:] {
		failure.Message += fmt.Sprintf("\nnor was that of line %d: %s", other.Line, other)
	}
	for _, background := range []bool{false, true} {
		for _, attempt := range attempted {
			text := attempt.String()
			if fields := slices.Concat(attempt.Fields, attempt.Query); len(fields) > 0 {
				text += " with " + strings.Join(fields, ", ")
			}
			if more := attempt.FieldsMore + attempt.QueryMore; more > 0 {
				text += fmt.Sprintf(" and %d more, which a flow cannot match", more)
			}
			if attempt.Background == background && len(failure.Nearest) < maxNearest && !slices.Contains(failure.Nearest, text) {
				failure.Nearest = append(failure.Nearest, text)
			}
		}
	}
	return failure
}
