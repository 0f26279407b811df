package policy

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

// Verbs are the words that forbid a control. The zero value has the defaults,
// which nothing can remove.
type Verbs struct {
	// Extra are a profile's additions.
	Extra []string `json:"extra,omitempty"`
}

var (
	endsInCount    = lazy.Compile(`[(\[]\s*\d[\d.,\s]*[k+]?\s*[)\]]\s*$`)
	opensView      = lazy.Compile(`^ (open|view|show) `)
	joinsTwoThings = lazy.Compile(` (and|then) `)
)

// Forbidden returns the verb that forbids a control with this label. A label
// that only leads to a view is exempt: a link that ends in a count, as
// "Trash (3)", or any label that begins with open, view or show.
func (v Verbs) Forbidden(label string, isLink bool) (verb string, found bool) {
	folded := foldWords(strings.ReplaceAll(label, "&", " and "), "")
	isCountedLink := isLink && endsInCount.MatchString(norm.NFKC.String(label))
	onlyOpens := opensView.MatchString(folded) && !joinsTwoThings.MatchString(folded)
	if isCountedLink || onlyOpens {
		return "", false
	}
	return v.Named(label)
}

// Named returns a verb that text holds as whole words, with no exemptions. It
// is for a confirm dialog's message.
func (v Verbs) Named(text string) (verb string, found bool) {
	// An invisible character may split one word or join two, so both readings count.
	readings := foldWords(text, "") + "|" + foldWords(text, " ")
	for _, verb := range words.Forbidden {
		if strings.Contains(readings, " "+verb+" ") {
			return verb, true
		}
	}
	for _, verb := range v.Extra {
		if folded := foldWords(verb, ""); folded != " " && strings.Contains(readings, folded) {
			return verb, true
		}
	}
	return "", false
}

// latinTwins maps the Cyrillic and Greek letters that pass for Latin ones, after case folding.
var latinTwins = strings.NewReplacer(
	"а", "a", "в", "b", "с", "c", "ԁ", "d", "е", "e", "һ", "h", "н", "h", "і", "i", "к", "k", "ӏ", "l", "м", "m",
	"о", "o", "р", "p", "ѕ", "s", "т", "t", "у", "y", "α", "a", "ε", "e", "ι", "i", "ο", "o", "ρ", "p",
	"τ", "t", "ı", "i",
)

// foldWords returns the words of text with a space on each side, free of case,
// accents and width. Invisible characters become the given string.
func foldWords(text, invisible string) string {
	var out strings.Builder
	for _, r := range latinTwins.Replace(cases.Fold().String(norm.NFKD.String(text))) {
		switch {
		case unicode.Is(unicode.Mn, r):
		case unicode.Is(unicode.Cf, r):
			out.WriteString(invisible)
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			out.WriteString(" " + string(r) + " ") // these scripts put no space between words
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			out.WriteRune(r)
		default:
			out.WriteByte(' ')
		}
	}
	return strings.Join(slices.Concat([]string{""}, strings.Fields(out.String()), []string{""}), " ")
}

// HoldsWord reports whether text has anything that a label could match.
func HoldsWord(text string) bool { return foldWords(text, "") != " " }
