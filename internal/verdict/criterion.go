package verdict

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/text/phrase"
)

// A Criterion is what a page must show and must not show. Every clause must hold. Nil asks for nothing.
type Criterion []Clause

// A Clause holds when any one of its terms does.
type Clause []Term

// A Term is a phrase that the page must show or, with Absent, must not.
type Term struct {
	Phrase string
	Absent bool
}

// Shows returns the criterion that the page shows all the phrases.
func Shows(phrases ...string) Criterion { return allOf(phrases, false) }

// Lacks returns the criterion that the page shows none of the phrases.
func Lacks(phrases ...string) Criterion { return allOf(phrases, true) }

func allOf(phrases []string, absent bool) Criterion {
	var criterion Criterion
	for _, text := range phrases {
		criterion = append(criterion, Clause{{Phrase: phrase.Fold(text), Absent: absent}})
	}
	return criterion
}

// Phrases returns the phrase of every term, in order.
func (c Criterion) Phrases() []string {
	var phrases []string
	for _, term := range slices.Concat(c...) {
		phrases = append(phrases, term.Phrase)
	}
	return phrases
}

// Gone returns the criterion that the page shows none of c's phrases.
func (c Criterion) Gone() Criterion { return Lacks(c.Phrases()...) }

// Plain reports whether c only lists phrases that must all show.
func (c Criterion) Plain() bool {
	return !slices.ContainsFunc(c, func(clause Clause) bool { return len(clause) != 1 || clause[0].Absent })
}

// Map returns a copy of c in which each phrase has passed through change.
func (c Criterion) Map(change func(string) string) Criterion {
	var changed Criterion
	for _, clause := range c {
		terms := slices.Clone(clause)
		for i := range terms {
			terms[i].Phrase = phrase.Fold(change(terms[i].Phrase))
		}
		changed = append(changed, terms)
	}
	return changed
}

// String writes c as a sentence that [ParseCriterion] gives back. A phrase that holds both kinds of quote
// may come back in pieces, and a choice between a phrase and an absence only where it is the one clause.
func (c Criterion) String() string {
	if c.Plain() {
		return phrase.Quote(c.Phrases()...)
	}
	clauses := make([]string, len(c))
	for i, clause := range c {
		clauses[i] = clause.describe(func(text string) string { return phrase.Quote(text) })
	}
	return "the page " + strings.Join(clauses, ", and ")
}

// describe gives the clause as it would follow "the page".
func (c Clause) describe(quote func(string) string) string {
	terms := make([]string, len(c))
	for i, term := range c {
		terms[i] = quote(term.Phrase)
		switch {
		case term.Absent:
			terms[i] = "does not show " + terms[i]
		case i == 0 || c[i-1].Absent:
			terms[i] = "shows " + terms[i]
		}
	}
	return strings.Join(terms, " or ")
}
