package intent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
)

// A phrase is the words of one name: a path segment, a parameter's name, its value or a label.
type phrase []string

func phraseOf(name string) phrase {
	split := words.Split(name)
	for i := 1; i < len(split); i++ {
		if joined := split[i-1] + split[i]; verbs[joined] >= changes || split[i-1] == "un" {
			split = slices.Replace(split, i-1, i+1, joined) // sign-out, move down
		}
	}
	if len(split) > 1 && (split[0] == "do" || split[0] == "ajax") {
		return split[1:]
	}
	return split
}

func (p phrase) String() string { return strings.Join(p, " ") }

func (p phrase) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// asks reports whether the phrase is a question about a change, as canDelete and remove_confirm are.
func (p phrase) asks() bool { return len(p) > 1 && (asking[p[0]] || asksFirst[p.last()]) }

var gluedRead = regexp.MustCompile(`^(get|show|view|list|edit|new|search|display|load)...|.(details|info)$`)

// reads reports whether an action is known to show something: by a word such as "list", or by being only nouns.
func (p phrase) reads() bool {
	if _, strength := p.verb(); strength != noVerb {
		return false
	}
	onlyNouns := !slices.ContainsFunc(p, func(word string) bool { return !nouns[word] && !isPlural(word) })
	return p.asks() || showing.HasAny(p) || slices.ContainsFunc(p, gluedRead.MatchString) || onlyNouns
}

// verb returns the strongest changing verb in the phrase.
func (p phrase) verb() (verb string, strength force) {
	if p.asks() {
		return "", noVerb
	}
	if slices.Contains(p, "add") && baskets.HasAny(p) {
		return "add", changes
	}
	for i, word := range p {
		found := verbIn(word)
		isNoun := verbs[found] <= needsObject && i < len(p)-1 && pageActions[p.last()] // run.view, vote_list
		if verbs[found] > strength && !isNoun {
			verb, strength = found, verbs[found]
		}
	}
	return verb, strength
}

// isCommand reports whether the words are a verb and its object: remove_item, but not remove_duplicates.
func (p phrase) isCommand(verb string) bool {
	isOther := func(word string) bool { return !strings.Contains(word, verb) && !objects[word] }
	return verb != "" && !slices.ContainsFunc(p, isOther)
}

// verbIn returns the verb that a word is, or that is written together with its object in it, or "".
func verbIn(word string) string {
	if verbs[word] != noVerb {
		return word
	}
	const longestVerb = 12
	for i := 2; i < len(word)-1 && i <= longestVerb; i++ {
		head, tail := word[:i], word[i:]
		unmistakable := (head == "delete" || head == "remove") && len(tail) > 2 && tail[0] != 'd' && tail != "able"
		switch {
		case unmistakable, verbs[head] != noVerb && objects[tail] && len(tail) > 2, head == "move" && tail == "to":
			return head
		case verbs[tail] >= changes && (objects[head] || head == "do" || tail == "delete"):
			return tail
		}
	}
	return ""
}

// labelVerb returns the verb with which a label gives a command. whole is true when it holds no more than that.
func labelVerb(label string) (verb string, strength force, whole bool) {
	const longestCommand = 5 // in words; a longer label is a title
	p := phraseOf(label)
	if len(p) == 0 || len(p) > longestCommand || describing[p.last()] || p.asks() || prose[p[0]] {
		return "", noVerb, false
	}
	if verb = unspacedVerb.FindString(p[0]); verb != "" {
		return verb, changes, verb == p.String()
	}
	if verb = p[0]; verbs[verb] < needsObject && verbs[p.last()] >= changes {
		verb = p.last() // some languages put the verb last
	}
	if verbs[verb] < needsObject || leaving[verb] && !stores.HasAny(p) {
		return "", noVerb, false
	}
	return verb, verbs[verb], p.isCommand(verb)
}

func isPlural(word string) bool {
	return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && verbIn(word) == ""
}
