package words

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/text/lazy"
)

const changingStatement = `(` +
	`(drop|alter|create|rename)\s+(\w+\s+){0,3}?(table|database|schema|view|index|user|role|function|procedure|` +
	`trigger|sequence|extension|measurement|series|keyspace|graph)\b|` +
	`delete\s+(\w+\s+)?from\b|(insert|replace|upsert|merge)\s+(\w+\s+){0,2}into\b|update\s+(\S+\s+){1,4}set\b|` +
	`(truncate|optimize|repair)\s+table\b|truncate\s+\S+\s*(;|$|cascade)|(grant|revoke)\s[^;]+\s(to|from)\s|` +
	`kill\s+(query|connection|\d)|flush\s+(privileges|tables|logs|hosts|status)|vacuum\s+(full|analyze)|` +
	`exec(ute)?\s+(immediate|[sx]p_|\w+\.)|call\s+[\w.]+\s*\(|select\s[^;]+\sinto\s|copy\s+\S+\s+from\s+('|stdin)|` +
	`(insert|delete)\s+(data|where)\s*\{|` + // SPARQL
	`match\s*\(.*\s(delete|set|remove|create|merge)\s|(create|merge)\s*\(\w*:)` // Cypher

var (
	leadingStatement = lazy.Compile(`(?s)(^|[;()\n]|\banalyze\s)\s*` + changingStatement)
	anyStatement     = lazy.Compile(`(?s)` + changingStatement)
	comment          = lazy.Compile(`(?s)/\*.*?\*/|--[^\n]*`)
	// Few texts have one of the statementWords, and the others are spared the slow patterns.
	statementWords = strings.Fields(`drop alter create rename delete insert replace upsert merge update
		truncate optimize repair grant revoke kill flush vacuum exec execute call into copy match`)
)

// HasChangingStatement reports whether text holds a statement that changes data,
// in SQL or a language like it. The words of "how to delete from a list" are none.
func HasChangingStatement(text string) bool {
	return matchesEitherWay(leadingStatement, text)
}

// MayHaveChangingStatement is like [HasChangingStatement], but finds one anywhere, as in the bytes of a binary message.
func MayHaveChangingStatement(text string) bool { return matchesEitherWay(anyStatement, text) }

// matchesEitherWay reads text with and without its comments, since what looks like one may stand inside a string.
func matchesEitherWay(statement lazy.Regexp, text string) bool {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(statementWords, func(word string) bool { return strings.Contains(lower, word) }) {
		return false
	}
	hasComment := strings.Contains(text, "/*") || strings.Contains(text, "--")
	return statement.MatchString(lower) || hasComment && statement.MatchString(comment.ReplaceAllString(lower, " "))
}
