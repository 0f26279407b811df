package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// minEssenceBytes keeps a short value from being found across the gap between two words.
	minEssenceBytes = 6
	// maxGapRunes is the most that a page puts between two groups of a value, as in "(555) - 0100".
	maxGapRunes = 4
)

// essenceOf returns the letters and digits of text in lower case: what stays of a value
// when a page shows it in groups, or makes a slug of it.
func essenceOf(text string) string {
	return strings.Map(func(r rune) rune {
		if isEssential(r) {
			return r
		}
		return -1
	}, foldCase(text))
}

func isEssential(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// An essence is the letters and digits of a text, with the way back to it.
type essence struct {
	source  string
	letters string
	// offsets has, for each byte of letters, its place in source.
	offsets []int
}

// distil takes text that is already folded.
func distil(text string) essence {
	e := essence{source: text}
	var letters []byte
	gap := 0
	for at, r := range text {
		if !isEssential(r) {
			gap++
			continue
		}
		if gap > maxGapRunes { // no value has a space in its essence, so none is found across this
			letters, e.offsets = append(letters, ' '), append(e.offsets, at)
		}
		gap = 0
		for i := range utf8.RuneLen(r) {
			letters, e.offsets = append(letters, text[at+i]), append(e.offsets, at+i)
		}
	}
	e.letters = string(letters)
	return e
}

// find reports each part of the source that has the wanted essence, and begins and ends where words do.
func (e essence) find(wanted string, found func(from, to int)) {
	for at := 0; ; at++ {
		next := strings.Index(e.letters[at:], wanted)
		if next < 0 {
			return
		}
		at += next
		from, to := e.offsets[at], e.offsets[at+len(wanted)-1]+1
		before, _ := utf8.DecodeLastRuneInString(e.source[:from])
		after, _ := utf8.DecodeRuneInString(e.source[to:])
		if !isSpacedScript(before) && !isSpacedScript(after) {
			found(from, to)
		}
	}
}

// isSpacedScript is false for scripts written without spaces, which have no word edges to look for.
func isSpacedScript(r rune) bool {
	return unicode.IsDigit(r) || unicode.IsUpper(r) || unicode.IsLower(r)
}
