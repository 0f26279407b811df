package words

import (
	"slices"
	"strings"
)

// PhraseOf splits a name so that each verb is one word: sign-out is joined, and deleteuser is parted.
func PhraseOf(name string) Phrase {
	const maxBytes = 512 // bounds the work; what follows is prose
	var p Phrase
	for _, word := range Split(name[:min(len(name), maxBytes)]) {
		joined := p.Last() + word
		if len(p) > 0 && (forces[joined] >= Changes || p.Last() == "un") {
			p[len(p)-1] = joined
		} else {
			p = append(p, unglue(word)...)
		}
	}
	if len(p) > 1 && (p[0] == "do" || p[0] == "ajax") {
		return p[1:]
	}
	return p
}

// unglue parts a verb from an object that is written together with it.
func unglue(word string) []string {
	const longestVerb = 12
	for i := 2; i < min(len(word)-1, longestVerb) && forces[word] == NoVerb && !screens[word]; i++ {
		head, tail := word[:i], word[i:]
		isEnding := len(tail) < 3 || strings.ContainsAny(tail[:1], "drs") // deleted, remover, removes
		takesAnyObject := forces[head] == Destroys && len(head) > 5 && !isEnding
		if takesAnyObject || forces[head] > NoVerb && objects[tail] || objects[head] && forces[tail] >= Changes {
			return []string{head, tail}
		}
	}
	return []string{word}
}

// Verb returns the strongest changing verb. A question about a change has none.
func (p Phrase) Verb() (verb string, force Force) {
	if p.Asks() {
		return "", NoVerb
	}
	for i, word := range p {
		found := forces[word]
		switch {
		case found <= NeedsObject && i < len(p)-1 && Pages[p.Last()]:
			found = NoVerb // a noun here, as in run.view
		case SureObjects[word].HasAny(p):
			found = Changes
		case word == "set" && i == 0 && len(p) > 1:
			found = NeedsObject
		}
		if found > force {
			verb, force = word, found
		}
	}
	return verb, force
}

// Asks reports whether the phrase is a question about a change, as canDelete and remove_confirm are.
func (p Phrase) Asks() bool { return len(p) > 1 && (questionStarts[p[0]] || questionEnds[p.Last()]) }

// IsCommand reports whether the words are only a verb and its object: remove_item, but not remove_duplicates.
func (p Phrase) IsCommand() bool {
	verb, _ := p.Verb()
	return verb != "" && !slices.ContainsFunc(p, func(word string) bool { return word != verb && !objects[word] })
}

// IsOrder reports whether a label asks for a change, as "Move down" does and "Cancel" does not.
func (p Phrase) IsOrder() bool {
	const longestOrder = 5 // in words; a longer label is a title
	verb, force := p.Verb()
	if force < NeedsObject || len(p) > longestOrder || Describing[p.Last()] || Prose[p[0]] {
		return false
	}
	// Some languages put the verb last.
	return verb == p[0] && (force >= Changes || !leaving[verb]) || verb == p.Last() && force >= Changes
}

// Shows reports whether the phrase says that it shows something, and has no changing verb.
func (p Phrase) Shows() bool {
	verb, _ := p.Verb()
	shows := func(word string) bool { return Reading[word] || screens[word] || gluedRead.MatchString(word) }
	return verb == "" && (p.Asks() || slices.ContainsFunc(p, shows))
}

// IsNouns reports whether the phrase only names things, as "folders" and "user_activity" do.
func (p Phrase) IsNouns() bool {
	isOther := func(word string) bool { return forces[word] > NoVerb || !nouns[word] && !nounEnding.MatchString(word) }
	return len(p) > 0 && !slices.ContainsFunc(p, isOther)
}
