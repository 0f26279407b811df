package secrets

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/text/lazy"
)

// An escape is one character, written in width bytes.
type escape struct {
	char  rune
	width int
}

// Each pattern allows for text that was escaped more than once, such as a URL inside a URL.
var (
	percentEscapes = []lazy.Regexp{
		lazy.Compile(`^%([[:xdigit:]]{2})`),
		lazy.Compile(`^%25([[:xdigit:]]{2})`),
		lazy.Compile(`^%2525([[:xdigit:]]{2})`),
	}
	unicodeEscape = lazy.Compile(`^\\{1,4}(?:u([[:xdigit:]]{4})|x([[:xdigit:]]{2}))`)
	entities      = []lazy.Regexp{
		lazy.Compile(`^&(#?[[:alnum:]]{1,32};)`),
		lazy.Compile(`^&amp;(#?[[:alnum:]]{1,32};)`),
	}
	shortEscapes = map[byte]rune{'n': '\n', 'r': '\r', 't': '\t', 'b': '\b', 'f': '\f', '"': '"', '\'': '\'', '/': '/',
		'\\': '\\'}
)

// escapesAt lists the ways to read the start of text as one escaped character.
func escapesAt(text string) []escape {
	switch {
	case strings.HasPrefix(text, "%"):
		return percentEscapesAt(text)
	case strings.HasPrefix(text, `\`):
		return backslashEscapesAt(text)
	case strings.HasPrefix(text, "&"):
		return entitiesAt(text)
	}
	return nil
}

func percentEscapesAt(text string) (found []escape) {
	for _, pattern := range percentEscapes {
		var encoded []byte
		width := 0
		for !utf8.FullRune(encoded) {
			match := pattern.FindStringSubmatch(text[width:])
			if match == nil {
				break
			}
			encoded, width = append(encoded, byte(hexValue(match[1]))), width+len(match[0])
		}
		if char, size := utf8.DecodeRune(encoded); size > 0 {
			found = append(found, escape{char, width})
		}
	}
	return found
}

func backslashEscapesAt(text string) (found []escape) {
	for i := 1; i < min(len(text), 4) && text[i-1] == '\\'; i++ {
		if char, ok := shortEscapes[text[i]]; ok {
			found = append(found, escape{char, i + 1})
		}
	}
	first := unicodeEscape.FindStringSubmatch(text)
	if first == nil {
		return found
	}
	char, width := hexValue(first[1]+first[2]), len(first[0])
	if second := unicodeEscape.FindStringSubmatch(text[width:]); second != nil && utf16.IsSurrogate(char) {
		char, width = utf16.DecodeRune(char, hexValue(second[1])), width+len(second[0])
	}
	return append(found, escape{char, width})
}

func entitiesAt(text string) (found []escape) {
	for _, pattern := range entities {
		if match := pattern.FindStringSubmatch(text); match != nil {
			if chars := []rune(html.UnescapeString("&" + match[1])); len(chars) == 1 {
				found = append(found, escape{chars[0], len(match[0])})
			}
		}
	}
	return found
}

func hexValue(digits string) rune {
	value, _ := strconv.ParseUint(digits, 16, 16) // the patterns let through only hex digits
	return rune(value)
}
