package replay

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/verdict"
	"github.com/theseus/theseus/internal/wire"
)

const (
	maxNearest = 5
	// maxQuoted is how many characters of the page's text a candidate shows.
	maxQuoted = 200
)

// controlNumber means something only to an agent inside the session.
var controlNumber = lazy.Compile(`\[\d+\] `)

// remedies words for a flow's author what would help. A remedy that only an agent can use has none.
var remedies = map[wire.Remedy]string{
	wire.RemedyWait:         "give the step a longer timeout, or put a wait step before it",
	wire.RemedyAnswerDialog: "answer it with an accept or a dismiss step",
	wire.RemedyDismiss:      "close it with a dismiss step",
	wire.RemedyFill:         "give it a value with a fill or a select step",
	wire.RemedyFillSeveral:  "give each part a fill step of its own",
	wire.RemedyPressKey:     "try a press step",
	wire.RemedyUpload:       "give it a file with an upload step",
	wire.RemedyNavigate:     "open the address with a navigate step",
	wire.RemedySwitchTab:    "go to another tab with a switch_tab step",
	wire.RemedyCloseTab:     "close a tab with a close_tab step",
}

// failureOf keeps a call's error and the session's news, and leaves out the page.
func failureOf(result session.Result) *Failure {
	var lines []string
	if result.Err != nil {
		lines = append(lines, failureFrom(result.Err).Message)
	}
	for _, note := range result.Notes {
		lines = append(lines, controlNumber.ReplaceAllString(note, ""))
	}
	if result.Ended() {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("the run ended (%s): %s", result.Outcome, result.Reason), ": "))
	}
	return &Failure{Message: strings.Join(lines, "\n")}
}

func failureFrom(err error) *Failure {
	message := controlNumber.ReplaceAllString(err.Error(), "")
	if remedy := remedies[wire.RemedyOf(err)]; remedy != "" {
		message += "; " + remedy
	}
	return &Failure{Message: message}
}

// aboutPage gives lines for a failure's message, where the page itself is the likely cause.
func aboutPage(page *outline.Page) string {
	if page.Ours {
		return "\nthe tab shows a page of Theseus's own, as it does after a form post was held or a page did not load; " +
			"a back step leaves it, and a flow with writes and no criterion may end on it"
	}
	var lines strings.Builder
	if page.Status >= http.StatusBadRequest {
		fmt.Fprintf(&lines, "\nthe server answered this page with %d %s", page.Status, http.StatusText(page.Status))
	}
	if page.AsksForPassword() {
		lines.WriteString("\nthe page asks for a password; if the flow should start signed in, see 'theseus login'")
	}
	faulty := slices.DeleteFunc(slices.Clone(page.Controls), func(c outline.Control) bool {
		return c.Problem == "" || !slices.Contains(c.States, "invalid")
	})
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
		candidates = slices.DeleteFunc(slices.Clone(page.Controls), func(c outline.Control) bool {
			return target.Role != "" && c.Role != target.Role
		})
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

// nearestLines lists the page's errors, and the lines that share the most words with the phrases.
func nearestLines(phrases []string, page *outline.Page) []string {
	var nearest []string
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
			scores[text] = score
			nearest = append(nearest, text)
		}
	}
	slices.SortStableFunc(nearest, func(a, b string) int { return scores[b] - scores[a] })
	return nearest[:min(len(nearest), maxNearest)]
}

// missingWrites says how the nearest request differed, and lists the writes that were attempted, a step's first.
func missingWrites(missing []verdict.MissedWrite, declared []flow.Write, attempted []record.Write) *Failure {
	first := declared[missing[0].Index]
	failure := &Failure{Line: first.Line, LookedFor: first.String(), Message: "no step attempted this write"}
	for i, missed := range missing {
		if i > 0 {
			failure.Message += fmt.Sprintf("\nnor that of line %d, %s", declared[missed.Index].Line, missed.Expected)
		}
		if missed.Why != "" {
			failure.Message += ": " + missed.Why
		}
	}
	for _, byStep := range []bool{true, false} {
		for _, attempt := range attempted {
			text := describeAttempt(attempt)
			hasRoom := len(failure.Nearest) < maxNearest
			if verdict.ByAction(attempt.Write) == byStep && hasRoom && !slices.Contains(failure.Nearest, text) {
				failure.Nearest = append(failure.Nearest, text)
			}
		}
	}
	return failure
}

func describeAttempt(attempt record.Write) string {
	text := attempt.String()
	if fields := slices.Concat(attempt.Fields, attempt.Query); len(fields) > 0 {
		text += " with " + strings.Join(fields, ", ")
	}
	if more := attempt.FieldsMore + attempt.QueryMore; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	if !verdict.ByAction(attempt.Write) {
		text += ", which the page sent as it loaded"
	}
	return text
}
