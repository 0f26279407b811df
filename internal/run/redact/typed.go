package redact

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	// A value below minTypedBytes would match all over any page, and one below
	// minInsideWordBytes is looked for only as a whole word.
	minTypedBytes      = 3
	minInsideWordBytes = 6
	// pieceBytes is the shortest piece of a long value that is recognised alone,
	// for when a page cuts or reflows it.
	pieceBytes = 16
	// maxPieces bounds the memory that one run's typing can take.
	maxPieces = 200_000

	// SomeTyped stands for typed text that has no number, such as a piece of a value.
	SomeTyped = "{{typed}}"
)

// Placeholder is what stands in a trace wherever the nth distinct typed value was repeated.
func Placeholder(n int) string {
	return "{{typed:" + strconv.Itoa(n) + "}}"
}

// Known remembers what was typed and which tokens were in addresses, to remove them from text that repeats
// them. The zero value remembers nothing. It is not safe for concurrent use.
type Known struct {
	numbers   map[string]int
	spellings []spelling // longest first
	pieces    map[string]struct{}
	// essences has the number of each value by its letters and digits alone.
	essences map[string]int
	// longEssences are those that are looked for in text, in the order typed.
	longEssences []string
	// tokens were in the addresses of the run, and a page may repeat them on their own.
	tokens []string
}

type spelling struct {
	folded      string
	number      int
	addressLike bool
}

// Len is how many different values were typed.
func (k *Known) Len() int { return len(k.numbers) }

// Number returns the number of a value, or 0 if it was not typed.
func (k *Known) Number(value string) int { return k.numbers[value] }

// Add remembers value and returns its number.
func (k *Known) Add(value string) int {
	if number, ok := k.numbers[value]; ok {
		return number
	}
	number := len(k.numbers) + 1
	k.AddAs(value, number)
	return number
}

// AddAs remembers a new value under a number that it already has elsewhere.
func (k *Known) AddAs(value string, number int) {
	if k.numbers == nil {
		k.numbers, k.pieces, k.essences = map[string]int{}, map[string]struct{}{}, map[string]int{}
	}
	k.numbers[value] = number
	if value == "true" || value == "false" {
		return
	}
	for _, essence := range []string{essenceOf(value), essenceOf(norm.NFD.String(value))} { // a slug drops accents
		if len(essence) < minTypedBytes || k.essences[essence] != 0 {
			continue
		}
		k.essences[essence] = number
		if len(essence) >= minEssenceBytes {
			k.longEssences = append(k.longEssences, essence)
		}
	}
	shown := strings.Join(strings.Fields(value), " ")
	quoted := strconv.Quote(value)
	for _, form := range slices.Compact([]string{
		strings.TrimSpace(value), shown, strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(shown),
		strings.TrimSpace(quoted[1 : len(quoted)-1]),
	}) {
		if len(form) < minTypedBytes {
			continue
		}
		folded := foldCase(form)
		k.spellings = append(k.spellings, spelling{folded, number, addressInText.MatchString(folded)})
		for i := 0; i+pieceBytes <= len(folded) && len(k.pieces) < maxPieces; i++ {
			k.pieces[folded[i:i+pieceBytes]] = struct{}{}
		}
	}
	slices.SortStableFunc(k.spellings, func(a, b spelling) int { return len(b.folded) - len(a.folded) })
}

// placeholder matches what already stands for something removed.
var placeholder = lazy.Compile(`\{\{(?:typed(?::\d+)?|secret:\w+)\}\}|\b` + Mark + `\b`)

// Spells reports whether some of the words of a name, such as "tags[my-plan]" or "myPlan", spell a typed value.
func (k *Known) Spells(name string) bool {
	if len(k.essences) == 0 || strings.HasPrefix(name, ":") {
		return false
	}
	words := unbrokenRun.FindAllString(camelHump.ReplaceAllString(name, "${1}_$2"), -1)
	for first := range words {
		for last := first; last < len(words); last++ {
			if k.essences[essenceOf(strings.Join(words[first:last+1], ""))] > 0 {
				return true
			}
		}
	}
	return false
}

// addressLike keeps only the whole values that would be taken for an address, and so cut up before they are recognised.
func (k *Known) addressLike() *Known {
	others := func(s spelling) bool { return !s.addressLike }
	return &Known{spellings: slices.DeleteFunc(slices.Clone(k.spellings), others)}
}

// remove puts placeholders where text repeats a typed value.
func (k *Known) remove(text string) string {
	if len(k.spellings) == 0 {
		return text
	}
	const piece, kept = -1, -2
	folded := foldCase(text)
	// owner says, for each byte, which value it belongs to.
	owner := make([]int, len(text))
	mark := func(from, to, number int) {
		for i := from; i < to; i++ {
			if owner[i] == 0 {
				owner[i] = number
			}
		}
	}
	for _, span := range placeholder.FindAllStringIndex(text, -1) {
		mark(span[0], span[1], kept)
	}
	for _, s := range k.spellings {
		for from := 0; ; from++ {
			found := strings.Index(folded[from:], s.folded)
			if found < 0 {
				break
			}
			from += found
			if to := from + len(s.folded); len(s.folded) >= minInsideWordBytes || standsAlone(text, from, to) {
				mark(from, to, s.number)
			}
		}
	}
	distilled := distil(folded)
	for _, essence := range k.longEssences {
		distilled.find(essence, func(from, to int) { mark(from, to, k.essences[essence]) })
	}
	for i := 0; i+pieceBytes <= len(folded) && len(k.pieces) > 0; i++ {
		if _, ok := k.pieces[folded[i:i+pieceBytes]]; ok {
			mark(i, i+pieceBytes, piece)
		}
	}

	var out strings.Builder
	for i, number := range owner {
		switch {
		case number == 0 || number == kept:
			out.WriteByte(text[i])
		case i > 0 && owner[i-1] == number:
		case number == piece:
			out.WriteString(SomeTyped)
		default:
			out.WriteString(Placeholder(number))
		}
	}
	return strings.ToValidUTF8(out.String(), "")
}

func standsAlone(text string, from, to int) bool {
	inWord := func(r rune) bool { return r == '-' || r == '_' || isSpacedScript(r) }
	before, _ := utf8.DecodeLastRuneInString(text[:from])
	after, _ := utf8.DecodeRuneInString(text[to:])
	return !inWord(before) && !inWord(after)
}

// foldCase lowers the letters whose length stays the same, so that offsets hold for the original.
func foldCase(text string) string {
	folded := []byte(text)
	for i, r := range text {
		if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
			utf8.EncodeRune(folded[i:], lower)
		}
	}
	return string(folded)
}
