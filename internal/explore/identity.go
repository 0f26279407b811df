package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/text/lazy"
)

var (
	alphanumeric = lazy.Compile(`[A-Za-z0-9]+`)
	uuid         = lazy.Compile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`)
	hexadecimal  = lazy.Compile(`^(?:[0-9a-f]{6,}|[0-9A-F]{6,})$`)
	// labelledID matches "request id: abc", "traceId=abc", "ref #abc" and "req_abc".
	labelledID = lazy.Compile(`((?:\b(?i:id|ref|reference|trace|digest|nonce)|[a-z]I[dD]|_id)` +
		`["']?\s*[:=#]\s*["']?|` +
		`\b(?i:(?:request|trace|event|error|correlation|session)[ -]id) |\breq[_-])[\w.+/=-]+`)
	dayOrMonth = lazy.Compile(`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b`)
)

// The lengths from which a word is taken for an id.
const (
	minScrambledID = 6
	minLongID      = 16
	// minLettersID is longer than any word that is spelt with a to f alone.
	minLettersID = 8
)

// identity is the same for one fault in any run and on any deployment. It rests on stored
// fields alone, so that a baseline written by an earlier version can be compared too.
func (e Error) identity() string {
	if e.Kind == ScriptError {
		// The script is left out, as its name changes with every build.
		return digest(string(e.Kind), withoutIDs(e.Message))
	}
	return digest(string(e.Kind), fmt.Sprint(templateOf(e.URL), " ", e.Status))
}

// withoutIDs levels what differs each time a message is shown: numbers, ids and dates.
func withoutIDs(message string) string {
	message = uuid.ReplaceAllString(message, "0")
	message = labelledID.ReplaceAllString(message, "${1}0")
	message = dayOrMonth.ReplaceAllString(message, "0")
	return alphanumeric.ReplaceAllStringFunc(message, func(text string) string {
		if isID(text) {
			return "0"
		}
		return digits.ReplaceAllString(text, "0")
	})
}

// isID tells "7f3a9c" from a name with a number in it, such as "sha256".
func isID(text string) bool {
	switch numbers := len(digits.FindAllString(text, 2)); numbers {
	case 0:
		return hexadecimal.MatchString(text) && len(text) >= minLettersID
	case 1:
		return hexadecimal.MatchString(text) || len(text) >= minLongID
	}
	return len(text) >= minScrambledID
}

// templateOf gives the template of an address as a report shows it, with or without its origin.
func templateOf(shown string) string {
	const anyOrigin = "http://site.invalid"
	if strings.HasPrefix(shown, "/") {
		shown = anyOrigin + shown
	}
	if parsed, ok := parseAddress(shown); ok {
		return local(anyOrigin, parsed.template())
	}
	return shown
}

// samePage compares two templates of different runs, either of which may have folded a word into [anyName].
func samePage(a, b string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune("/?&=", r) }
	return a == b || slices.EqualFunc(strings.FieldsFunc(a, isSeparator), strings.FieldsFunc(b, isSeparator), sameWord)
}

func sameWord(a, b string) bool {
	return a == b || a == anyName || b == anyName
}
