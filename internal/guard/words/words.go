// Package words splits the names in URLs and forms into the words they are made
// of, and is the home of every list of words that a guard goes by.
package words

import (
	"slices"
	"strings"
	"unicode"
)

// Split returns the lower-case words of a name such as "doDelete", "bulk_edit" or "sign-out". Digits only separate.
func Split(name string) []string {
	var (
		words []string
		word  []rune
	)
	flush := func() {
		if len(word) > 0 {
			words, word = append(words, strings.ToLower(string(word))), word[:0]
		}
	}
	runes := []rune(name)
	for i, r := range runes {
		if !unicode.IsLetter(r) {
			flush()
			continue
		}
		followsLower := i > 0 && unicode.IsLower(runes[i-1])
		followsAcronym := len(word) > 1 && i+1 < len(runes) && unicode.IsLower(runes[i+1])
		if unicode.IsUpper(r) && (followsLower || followsAcronym) {
			flush()
		}
		word = append(word, r)
	}
	flush()
	return words
}

// A Phrase is the words of one name: a path segment, a parameter's name, its value or a label.
type Phrase []string

// Last returns the last word, or "".
func (p Phrase) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// IsPlural reports whether a word looks like an English plural.
func IsPlural(word string) bool {
	return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
}

// A Set is a vocabulary.
type Set map[string]bool

// NewSet makes a set of the words in a space-separated list.
func NewSet(list string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// HasAny reports whether one of the words is in the set.
func (s Set) HasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// ranked maps each word of the lists to its list's rank.
func ranked[Rank comparable](lists map[Rank]string) map[string]Rank {
	ranks := map[string]Rank{}
	for rank, list := range lists {
		for word := range NewSet(list) {
			ranks[word] = rank
		}
	}
	return ranks
}
