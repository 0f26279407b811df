package secrets

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	// minCutRunes is how much of a secret must stand before an ellipsis to count as the secret, cut short.
	minCutRunes = 6
	// minLineBytes keeps a line such as "}" from being masked wherever it stands.
	minLineBytes = 8
)

var longNumber = lazy.Compile(`^\d{6,}$`)

// A Masker replaces secrets in text with their placeholders. It finds a secret
// in either case, with any of its characters URL-encoded or JSON- or
// HTML-escaped, with its white space changed, or cut short by an ellipsis;
// in Base64, alone or inside other data; and, if it is a number, shown in groups.
// A nil Masker masks nothing. It is safe for concurrent use.
type Masker struct {
	secrets []secret
	// opens marks the bytes a match can begin with, so that most text is skipped.
	opens [256]bool
}

type secret struct {
	placeholder string
	// runes are folded, and each run of white space is one space.
	runes []rune
	// breakable lets a space or a hyphen stand between any two runes.
	breakable bool
}

// NewMasker masks the values of a map from name to value.
func NewMasker(values map[string]string) *Masker {
	m := &Masker{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		m.add(name, values[name], longNumber.MatchString(values[name]))
		for _, form := range base64Forms(values[name]) {
			m.add(name, form, len(form) >= minLineBytes) // e-mail and PEM break it into lines
		}
		// A page is read line by line, so each line of a value must be known alone.
		if lines := strings.Split(values[name], "\n"); len(lines) > 1 {
			for _, line := range lines {
				if len(strings.TrimSpace(line)) >= minLineBytes {
					m.add(name, line, false)
				}
			}
		}
	}
	return m
}

func (m *Masker) add(name, value string, breakable bool) {
	runes := []rune(strings.Map(fold, strings.Join(strings.Fields(value), " ")))
	if len(runes) == 0 {
		return
	}
	m.secrets = append(m.secrets, secret{placeholderOf(name), runes, breakable})
	for b := range m.opens {
		m.opens[b] = m.opens[b] || fold(rune(b)) == runes[0] || b >= 0xC0 || strings.ContainsRune(`%\&{`, rune(b))
	}
}

// A Match is a secret in a text, from the byte at Start up to End.
type Match struct {
	Start, End  int
	placeholder string
}

// Find returns the places of the secrets in text, in order. They may overlap.
func (m *Masker) Find(text string) []Match {
	if m == nil {
		return nil
	}
	var matches []Match
	covered := 0
	for at := 0; at < len(text); at++ {
		if !m.opens[text[at]] {
			continue
		}
		if skip := m.placeholderAt(text[at:]); skip > 0 {
			at += skip - 1
			continue
		}
		if placeholder, width := m.longestAt(text[at:]); width > 0 && at+width > covered {
			covered = at + width
			matches = append(matches, Match{at, covered, placeholder})
		}
	}
	return matches
}

// Mask returns text without the secrets. Masking a masked text changes nothing.
func (m *Masker) Mask(text string) string {
	var masked strings.Builder
	covered := 0
	for _, match := range m.Find(text) {
		masked.WriteString(text[covered:max(match.Start, covered)])
		masked.WriteString(match.placeholder)
		covered = match.End
	}
	if covered == 0 {
		return text
	}
	return masked.String() + text[covered:]
}

func (m *Masker) placeholderAt(text string) int {
	for _, s := range m.secrets {
		if strings.HasPrefix(text, s.placeholder) {
			return len(s.placeholder)
		}
	}
	return 0
}

func (m *Masker) longestAt(text string) (placeholder string, width int) {
	first, _ := utf8.DecodeRuneInString(text)
	first = fold(first)
	mayBeEscaped := strings.ContainsRune(`%\&`, first)
	for _, s := range m.secrets {
		if first != s.runes[0] && !mayBeEscaped {
			continue
		}
		if w := s.widthAt(text); w > width {
			placeholder, width = s.placeholder, w
		}
	}
	return placeholder, width
}

// widthAt returns how many bytes at the start of text spell the secret, or 0.
// Text such as "%41" can be read in two ways, so it follows every reading at once.
func (s secret) widthAt(text string) int {
	ends, cut := []int{0}, 0
	for matched, want := range s.runes {
		var next []int
		for _, end := range ends {
			if matched >= minCutRunes && (strings.HasPrefix(text[end:], "…") || strings.HasPrefix(text[end:], "...")) {
				cut = max(cut, end)
			}
			next = advance(next, text, end, want)
			if s.breakable && matched > 0 {
				next = advance(next, text, end+breakWidth(text[end:]), want)
			}
		}
		if len(next) == 0 {
			return cut
		}
		slices.Sort(next)
		ends = slices.Compact(next)
	}
	return ends[len(ends)-1]
}

// advance appends to ends each offset that is reached by reading want at text[at:].
// A space stands for any run of white space, or none: a text field drops line breaks.
func advance(ends []int, text string, at int, want rune) []int {
	if want == ' ' {
		for width := 1; width > 0; at += width {
			ends = append(ends, at)
			width = spaceWidth(text[at:])
		}
		return ends
	}
	if r, width := utf8.DecodeRuneInString(text[at:]); width > 0 && fold(r) == want {
		ends = append(ends, at+width)
	}
	for _, escape := range escapesAt(text[at:]) {
		if fold(escape.char) == want {
			ends = append(ends, at+escape.width)
		}
	}
	return ends
}

// breakWidth returns the length of the hyphen or the white space that text begins with.
func breakWidth(text string) int {
	if strings.HasPrefix(text, "-") {
		return 1
	}
	return len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
}

func spaceWidth(text string) int {
	if r, width := utf8.DecodeRuneInString(text); unicode.IsSpace(r) || r == '+' {
		return width
	}
	for _, escape := range escapesAt(text) {
		if unicode.IsSpace(escape.char) || escape.char == '+' {
			return escape.width
		}
	}
	return 0
}

func fold(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
