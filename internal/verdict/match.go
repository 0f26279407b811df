package verdict

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
)

var plainMarks = strings.NewReplacer(
	"‘", "'", "’", "'", "ʼ", "'", "“", `"`, "”", `"`, "‐", "-", "–", "-", "—", " - ",
	"− ", "-", "−", "-", // unlike a dash, a minus sign belongs to the number after a space
	"ß", "ss", "ẞ", "SS", "İ", "I", "ı", "i", // these change length or letter with their case
)

// level removes the differences that a reader does not see, or cannot type.
func level(text string) string {
	return strings.ReplaceAll(levelBlock(text), string(outline.WordEdge), "")
}

// levelBlock is level that keeps the marks of a block.
func levelBlock(text string) string {
	return plainMarks.Replace(strings.Map(func(r rune) rune {
		if r != outline.WordEdge && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, norm.NFKC.String(text)))
}

// A pattern finds a phrase in levelled text, whatever its case and white space.
type pattern struct{ *regexp.Regexp }

func patternOf(phrase string) pattern {
	const (
		anyGap  = `[\s\x{200b}]*`
		someGap = `[\s\x{200b}]+`
	)
	var source strings.Builder
	var previous rune
	spaced := false
	for _, r := range strings.TrimSpace(level(phrase)) {
		if unicode.IsSpace(r) {
			spaced = true
			continue
		}
		// Spaces may come and go anywhere but in and between words that are parted by them.
		inWords := inSpacedWord(previous) && inSpacedWord(r)
		switch {
		case previous == 0, inWords && !spaced:
		case inWords && unicode.IsDigit(previous) == unicode.IsDigit(r):
			source.WriteString(someGap)
		default:
			source.WriteString(anyGap)
		}
		source.WriteString(regexp.QuoteMeta(string(r)))
		previous, spaced = r, false
	}
	return pattern{regexp.MustCompile("(?i)" + source.String())}
}

// A place is levelled text, cut around one appearance of a phrase.
type place struct{ before, found, after string }

// placesIn returns each appearance of the phrase, whole or not.
func (p pattern) placesIn(text string) []place {
	var places []place
	for from := 0; from < len(text); {
		at := p.FindStringIndex(text[from:])
		if at == nil || at[0] == at[1] {
			break
		}
		start, end := from+at[0], from+at[1]
		places = append(places, place{text[:start], text[start:end], text[end:]})
		_, size := utf8.DecodeRuneInString(text[start:])
		from = start + size // appearances may overlap, and only the later one be whole
	}
	return places
}

// What makes a phrase that begins or ends with a number part of another number.
var (
	// A sign follows no word: "A-12" is a name, and "-12" a number.
	signBefore      = lazy.Compile(`(?:^|[^\pL\pN])[-±]\p{Sc}?$|\p{Sc} ?-$|: - \p{Sc}?$`)
	digitsBefore    = lazy.Compile(`\pN[.,':/٫٬-]$|(?:^|[\s\p{Sc}])\.$`)
	digitsAfter     = lazy.Compile(`^[.,':/٫٬-]\pN|^ ?[%‰]|^\x{200b}?[十百千万萬亿億]`)
	multiplierAtEnd = lazy.Compile(`\pN[百千万萬亿億]$`)
	thousandsBefore = lazy.Compile(`(?:^|[^\pL\pN])\pN{1,3} $`)
	thousands       = lazy.Compile(`^\pN{3}(?:$|\PN)`)
	groupAtEnd      = lazy.Compile(`(?:^|[^\pN.,])\pN{1,3}$`)
	amount          = lazy.Compile(`^\p{Sc}? ?\pN`)
)

// edgeBytes is as much as the rules on wholeness look at on each side.
const edgeBytes = 16

// isWhole reports whether the phrase begins and ends where words and numbers do.
// segmented says that the text has a [outline.WordEdge] around each word of a script without spaces.
func (p place) isWhole(segmented bool) bool {
	if splitsWord(p.before, p.found, segmented) || splitsWord(p.found, p.after, segmented) {
		return false
	}
	before := p.before[max(0, len(p.before)-edgeBytes):]
	after := p.after[:min(len(p.after), edgeBytes)]
	if amount.MatchString(p.found) && signBefore.MatchString(before) {
		return false
	}
	if unicode.IsDigit(firstRune(p.found)) {
		inThousands := thousandsBefore.MatchString(before) && thousands.MatchString(p.found)
		if inThousands || digitsBefore.MatchString(before) {
			return false
		}
	}
	if unicode.IsDigit(lastRune(p.found)) {
		rest, spaced := strings.CutPrefix(after, " ")
		hasThousands := spaced && groupAtEnd.MatchString(p.found) && thousands.MatchString(rest)
		if hasThousands || digitsAfter.MatchString(after) {
			return false
		}
	}
	goesOnInDigits := unicode.IsDigit(firstRune(level(after)))
	return !goesOnInDigits || !multiplierAtEnd.MatchString(level(p.found))
}

// splitsWord reports whether the point between two texts lies inside a word.
func splitsWord(left, right string, segmented bool) bool {
	l, r := lastRune(left), firstRune(right)
	switch {
	case unicode.IsMark(r):
		return true
	case isUnspaced(l) && isUnspaced(r):
		return segmented
	case unicode.Is(unicode.Hangul, r): // Korean joins its endings to the word, but parts words by spaces
		return false
	case inSpacedWord(l) && inSpacedWord(r):
		return true
	}
	// "Can" is not in "Can't", but "Ada" is in "Ada's".
	return l == 'n' && strings.HasPrefix(right, "'t")
}

// inSpacedWord reports whether r is a digit, or part of a word in a script that puts spaces between words.
func inSpacedWord(r rune) bool {
	return unicode.IsDigit(r) || (unicode.IsLetter(r) || unicode.IsMark(r)) && !isUnspaced(r)
}

func isUnspaced(r rune) bool {
	const longVowel = 'ー' // belongs to both kana
	return r == longVowel || r >= 0xe00 && unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// firstRune and lastRune return 0 for empty text.
func firstRune(text string) rune {
	for _, r := range text {
		return r
	}
	return 0
}

func lastRune(text string) rune {
	if text == "" {
		return 0
	}
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}
