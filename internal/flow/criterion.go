package flow

import (
	"strings"

	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/text/yamldoc"
	"github.com/theseus/theseus/internal/verdict"
)

// sentenceWords matches all that may stand around the phrases of a sentence such as "the page does not show …".
var sentenceWords = lazy.Compile(`(?i)\b(?:(?:shows?|has|displays|contains|is) no\b(?: longer)?|no longer|` +
	`(?:does|is|are|should|must)(?:n['’]t)?|the|page|shows?|says?|displays?|contains?|has|have|be|text|message|` +
	`visible|shown|both|and|or|either|neither|nor|but|not|gone|absent|any ?more)\b|[\pP\s]`)

// readCriterion takes a sentence with quoted phrases as an agent writes it, plain
// text as one phrase, and each item of a list just as it stands.
func readCriterion(v yamldoc.Value) verdict.Criterion {
	if !v.Present() {
		return nil
	}
	if !v.IsList() && !v.IsMapping() {
		return readSentence(v)
	}
	var criterion verdict.Criterion
	for _, item := range readList(v, maxListItems) {
		criterion = append(criterion, readClause(item))
	}
	if len(criterion) == 0 {
		v.Problemf("the criterion needs at least one phrase")
	}
	return criterion
}

func readSentence(v yamldoc.Value) verdict.Criterion {
	text := readFilled(v, maxCriterionLength)
	phrases, around := phrase.Split(text)
	if len(phrases) == 0 {
		return verdict.Shows(text)
	}
	if sentenceWords.ReplaceAllString(strings.Join(around, " "), "") != "" {
		v.Problemf("it is unclear whether the words outside the quotes must be on the page; " +
			"write each phrase whole, as an item of a list, and one that must be absent as {not: …}")
		return nil
	}
	criterion, err := verdict.ParseCriterion(text)
	if err != nil {
		v.Problemf("criterion: %v", err)
	}
	return criterion
}

// readClause reads a term, or {any: [TERM, …]}.
func readClause(v yamldoc.Value) verdict.Clause {
	if !v.IsMapping() {
		return verdict.Clause{readTerm(v)}
	}
	fields := v.Fields("not", "any")
	if len(fields) != 1 {
		v.Problemf("write one of {not: TEXT} and {any: [TEXT, TEXT]}, and put quotes around text that holds ': '")
		return nil
	}
	if fields["not"].Present() {
		return verdict.Clause{readTerm(v)}
	}
	var clause verdict.Clause
	for _, item := range readList(fields["any"], maxListItems) {
		clause = append(clause, readTerm(item))
	}
	if len(clause) == 0 {
		v.Problemf("any needs at least one phrase")
	}
	return clause
}

// readTerm reads a phrase, or {not: PHRASE}.
func readTerm(v yamldoc.Value) verdict.Term {
	if !v.IsMapping() {
		return verdict.Term{Phrase: phrase.Fold(readFilled(v, maxCriterionLength))}
	}
	absent := v.Fields("not")["not"]
	if !absent.Present() {
		v.Problemf("write a phrase, or {not: TEXT}")
	}
	return verdict.Term{Phrase: phrase.Fold(readFilled(absent, maxCriterionLength)), Absent: true}
}

func marshalCriterion(criterion verdict.Criterion) string {
	phrases := criterion.Phrases()
	if criterion.Plain() && len(phrases) == 1 && len(phrase.Parse(phrases[0])) == 0 {
		return scalar(phrases[0])
	}
	clauses := make([]string, len(criterion))
	for i, clause := range criterion {
		terms := make([]string, len(clause))
		for j, term := range clause {
			terms[j] = inline(term.Phrase)
			if term.Absent {
				terms[j] = "{not: " + terms[j] + "}"
			}
		}
		clauses[i] = strings.Join(terms, ", ")
		if len(terms) > 1 {
			clauses[i] = "{any: [" + clauses[i] + "]}"
		}
	}
	return "[" + strings.Join(clauses, ", ") + "]"
}
