// Package shape tells what a programmer wrote, such as a route or a field's name, from what
// a user or a server made up. A record may keep the first kind. Each answer is a guess.
package shape

import (
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	maxWordBytes  = 64
	maxFieldBytes = 40
	maxSegments   = 24
	// maxPartLength bounds one word of a name, and maxAbbreviation a part that is no word.
	maxPartLength   = 20
	maxAbbreviation = 5
	minRandomID     = 12
)

var (
	// words are joined by punctuation or by capitals, and each may end in a small number, as oauth2 does.
	words   = matcher(`^[._$@~]{0,2}[A-Za-z]+\d{0,2}(([._:-]{1,2}[A-Za-z]+|[A-Z][a-z]+)\d{0,2})*$`)
	version = matcher(`^([vV]\d{1,2}((alpha|beta)\d?)?|[vV]?\d{1,2}\.\d{1,2}|(19|20)\d\d-[01]\d(-[0-3]\d)?)$`)
	// code is a voucher or a stock number, such as SAVE20.
	code = matcher(`^[A-Z]{3,}\d\d`)
	// speakable is a part of a name that has a vowel, and unspeakable has letters that no word puts together.
	speakable   = matcher(`^[A-Z]?[a-z]*[aeiouy][a-z]*$|^[AEIOU][a-z]+$`)
	unspeakable = matcher(`(?i)[^aeiouy]{5}|q[^ul]|[jvz][^aeiouyz]|[^aeiouynrbd]j|[^aeiouyn]x` +
		`|^[bcfghkmw][bcdfgkmpqtvwz]|^[lnrx][^aeiouy]`)

	fieldName = matcher(`^[A-Za-z0-9_.\[\]-]+$`)
	madeUp    = matcher(`[0-9a-fA-F]{8}-[0-9a-fA-F]{4}|[0-9a-fA-F]{12}|\d{6}|[A-Za-z]\d+[A-Za-z]+\d+[A-Za-z]` +
		`|^[\d._-]+$|([a-z][A-Z]+[a-z]?[A-Z].*){3}`)

	number     = matcher(`^(\d+|[A-Z]{2,10}-\d+)$`)
	hexNumber  = matcher(`^[0-9a-fA-F]{6,}(-[0-9a-fA-F]{4,})*$`)
	plainText  = matcher(`^[A-Za-z0-9_-]+$`)
	randomText = matcher(`^[A-Za-z_-]*(\d+[A-Za-z_-]+){2,}\d+[A-Za-z_-]*$`)
)

func matcher(pattern string) func(string) bool { return lazy.Compile(pattern).MatchString }

// IsRouteWord reports whether text looks like part of a route or the name of an operation,
// as orders, GetList, shop.v1.OrderService and 2.0 do. So does the "-" that some routes have.
func IsRouteWord(text string) bool {
	switch {
	case text == "-" || version(text):
		return true
	case len(text) > maxWordBytes || !words(text) || madeUp(text) || code(text):
		return false
	}
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("._:-$@~", r) }) {
		if !isName(name) {
			return false
		}
	}
	return true
}

// isName judges a run of letters and digits.
func isName(name string) bool {
	if name != strings.ToLower(name) && name != strings.ToUpper(name) {
		return isMadeOfWords(name)
	}
	// A long one may be words written together, of which about every third letter is a vowel.
	vowels := 0
	for _, vowel := range "aeiou" {
		vowels += strings.Count(name, string(vowel))
	}
	return len(name) <= maxPartLength || isWord(name) && 10*vowels >= 3*len(name)
}

// isMadeOfWords reports whether a name in mixed case is words, with at most an abbreviation
// for every two of them. That tells listAPIKeys from a random token.
func isMadeOfWords(name string) bool {
	var wordCount, otherCount, longest int
	for _, part := range splitAtCapitals(name) {
		switch {
		case len(part) > maxPartLength || len(part) > maxAbbreviation && !isWord(part):
			return false
		case isWord(part):
			wordCount++
			longest = max(longest, len(part))
		default:
			otherCount++
		}
	}
	return longest > 2 && 2*otherCount <= wordCount+1
}

func isWord(part string) bool { return len(part) > 1 && speakable(part) && !unspeakable(part) }

// splitAtCapitals parts "listAPIKeys2" into list, API, Keys and 2.
func splitAtCapitals(name string) []string {
	var parts []string
	start := 0
	for i := 1; i < len(name); i++ {
		before, here := rune(name[i-1]), rune(name[i])
		startsWord := i+1 < len(name) && unicode.IsLower(rune(name[i+1]))
		if unicode.IsUpper(here) && (!unicode.IsUpper(before) || startsWord) ||
			unicode.IsDigit(here) && unicode.IsLower(before) {
			parts = append(parts, name[start:i])
			start = i
		}
	}
	return append(parts, name[start:])
}

// IsID reports whether text can only be an item's id, and no name of something to do.
func IsID(text string) bool {
	hasDigit := strings.ContainsAny(text, "0123456789")
	isLong := len(text) >= minRandomID
	return number(text) || hasDigit && hexNumber(text) || isLong && (randomText(text) || hasDigit && isJumble(text))
}

// isJumble reports whether text is letters and digits that change case far more often than a name does.
func isJumble(text string) bool {
	parts := splitAtCapitals(text)
	return plainText(text) && 3*len(parts) >= len(text) && !isMadeOfWords(text)
}

// IsFieldName reports whether text looks like the name of a form's field.
func IsFieldName(text string) bool {
	if len(text) > maxFieldBytes || !fieldName(text) || madeUp(text) {
		return false
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("_.[]-", r) }) {
		// addressLine2 ends in a digit; a token has them anywhere.
		hasInnerDigit := strings.ContainsAny(strings.TrimRight(run, "0123456789"), "0123456789")
		if hasInnerDigit && (run != strings.ToLower(run) || len(run) > 12) {
			return false
		}
	}
	return true
}

// Path returns a path with ":param" for each segment that is no route word.
func Path(path string) string {
	segments := strings.SplitN(path, "/", maxSegments)
	for i, segment := range segments {
		if segment != "" && !IsRouteWord(segment) {
			segments[i] = ":param"
		}
	}
	return strings.Join(segments, "/")
}
