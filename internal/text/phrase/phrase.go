// Package phrase reads and writes short pieces of English: the quoted phrases of a success criterion, and counts.
package phrase

import (
	"slices"
	"strings"
	"unicode"
)

// closers gives the marks that end a phrase for each mark that can start one.
var closers = map[rune]string{'"': `"”`, '“': `”"`, '„': `“”`, '\'': `'’`, '‘': `’'`, '’': `’'`, '”': `”"`}

// Parse returns the phrases in straight or curly, single or double quotes, with
// white space folded. An apostrophe neither starts nor ends one.
func Parse(text string) []string {
	phrases, _ := Split(text)
	return phrases
}

// Split returns the phrases that [Parse] does, and the text around them: around[i] comes before
// phrases[i], and the last follows them all.
func Split(text string) (phrases, around []string) {
	runes := []rune(text)
	from := 0
	for i := 0; i < len(runes); i++ {
		end := closing(runes, i)
		if end < 0 {
			continue
		}
		if phrase := Fold(string(runes[i+1 : end])); phrase != "" {
			phrases = append(phrases, phrase)
			around = append(around, string(runes[from:i]))
			from = end + 1
		}
		i = end
	}
	return phrases, append(around, string(runes[from:]))
}

// Fold trims text and makes each run of white space one space.
func Fold(text string) string { return strings.Join(strings.Fields(text), " ") }

// Quote writes phrases so that [Parse] gives them back. A phrase that no pair
// of quotes can hold is given as the pieces between its double quotes.
func Quote(phrases ...string) string {
	var quoted []string
	for _, phrase := range phrases {
		phrase = Fold(phrase)
		switch {
		case phrase == "":
		case !strings.ContainsAny(phrase, `'‘’`):
			quoted = append(quoted, `'`+phrase+`'`)
		case !strings.ContainsAny(phrase, `"”`):
			quoted = append(quoted, `"`+phrase+`"`)
		case slices.Equal(Parse(`'`+phrase+`'`), []string{phrase}):
			quoted = append(quoted, `'`+phrase+`'`)
		default:
			quoted = append(quoted, Quote(strings.FieldsFunc(phrase, func(r rune) bool { return r == '"' || r == '”' })...))
		}
	}
	return strings.Join(quoted, " and ")
}

// closing returns where the phrase that opens at start ends, or -1.
func closing(text []rune, start int) int {
	marks := closers[text[start]]
	single := strings.Contains(marks, "'")
	if marks == "" || single && inWord(text, start-1) {
		return -1
	}
	end := -1
	for i := start + 1; i < len(text); i++ {
		isCloser := strings.ContainsRune(marks, text[i])
		switch {
		case !single && isCloser:
			return i
		case end >= 0 && closers[text[i]] != "" && !inWord(text, i-1) && i+1 < len(text) && text[i+1] != ' ':
			return end // the next phrase opens
		case isCloser && !inWord(text, i+1):
			end = i // unless a later mark shows this to be a plural's apostrophe
		}
	}
	return end
}

// inWord reports whether text[i] is a digit, or a letter of a script that puts spaces between words.
func inWord(text []rune, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	return unicode.IsDigit(text[i]) || unicode.In(text[i], unicode.Latin, unicode.Greek, unicode.Cyrillic)
}
