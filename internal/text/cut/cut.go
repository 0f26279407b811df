// Package cut shortens text without splitting a character.
package cut

import "unicode/utf8"

// Bytes returns the longest start of text that has at most limit bytes and ends between characters.
func Bytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := max(limit, 0)
	for end > 0 && limit-end < utf8.UTFMax-1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Chars returns the first limit characters of text.
func Chars(text string, limit int) string {
	count := 0
	for offset := range text {
		if count >= limit {
			return text[:offset]
		}
		count++
	}
	return text
}
