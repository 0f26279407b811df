package words

import (
	"regexp"
	"slices"
	"strings"
)

// A Phrase is the words of one name: a path segment, a parameter's name, its value or a label.
type Phrase []string

// PhraseOf splits a name so that each verb is one word: sign-out is joined, and deleteuser is parted.
func PhraseOf(name string) Phrase {
	var p Phrase
	for _, word := range Split(name) {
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
	const longestWord = 32
	for i := 2; i < len(word)-1 && len(word) <= longestWord && forces[word] == NoVerb && !screens[word]; i++ {
		head, tail := word[:i], word[i:]
		// The tails d, r and s begin the endings of "deleted", "remover" and "removes".
		takesAnyObject := forces[head] == Destroys && len(head) > 5 && len(tail) > 2 && !strings.Contains("drs", tail[:1])
		if takesAnyObject || forces[head] > NoVerb && objects[tail] || objects[head] && forces[tail] >= Changes {
			return []string{head, tail}
		}
	}
	return []string{word}
}

// Last returns the last word, or "".
func (p Phrase) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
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
		case sureObjects[word].HasAny(p):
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

// IsSure reports whether the first word is a verb that has one of its sure objects, as in "clear cache".
func (p Phrase) IsSure() bool { return len(p) > 0 && sureObjects[p[0]].HasAny(p) }

// Asks reports whether the phrase is a question about a change, as canDelete and remove_confirm are.
func (p Phrase) Asks() bool { return len(p) > 1 && (questionStarts[p[0]] || questionEnds[p.Last()]) }

// Describes reports whether the phrase names a thing about a change, as publish_date does.
func (p Phrase) Describes() bool { return describing[p.Last()] }

// IsCommand reports whether the words are only a verb and its object: remove_item, but not remove_duplicates.
func (p Phrase) IsCommand() bool {
	verb, _ := p.Verb()
	return verb != "" && !slices.ContainsFunc(p, func(word string) bool { return word != verb && !objects[word] })
}

var gluedRead = regexp.MustCompile(`^(get|show|view|list|edit|new|search|display|load)...|.(details|info)$`)

// Shows reports whether the phrase says that it shows something, and has no changing verb.
func (p Phrase) Shows() bool {
	verb, _ := p.Verb()
	return verb == "" && (p.Asks() || Reading.HasAny(p) || screens.HasAny(p) || slices.ContainsFunc(p, gluedRead.MatchString))
}

var nounEnding = regexp.MustCompile(`..([^s]s|tion|sion|ment|ity|ance|ence|ory|ary)$`)

// IsNouns reports whether the phrase only names things, as "folders" and "user_activity" do.
func (p Phrase) IsNouns() bool {
	isOther := func(word string) bool { return forces[word] > NoVerb || !nouns[word] && !nounEnding.MatchString(word) }
	return len(p) > 0 && !slices.ContainsFunc(p, isOther)
}

// IsPlural reports whether a word looks like an English plural.
func IsPlural(word string) bool { return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") }
