package effect

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

// namespace finds the first part of a name such as eth_getBalance.
var namespace = lazy.Compile(`^([a-z]+)_([a-z]+[A-Z])`)

// effectOfName says what the name of an operation suggests: [LikelyRead], [Write] or [Unknown].
// Names that are joined by commas are those of a batch.
func effectOfName(name string) Effect {
	var results []Result
	for one := range strings.SplitSeq(name, ",") {
		one = namespace.ReplaceAllString(one, "$1.$2")
		parts := strings.FieldsFunc(one, func(r rune) bool { return strings.ContainsRune("./:#", r) })
		results = append(results, found(effectOfParts(parts), "", ""))
	}
	return together(results).Effect
}

// effectOfParts judges a name by its last part. The others name a service or a thing, unless a verb leads one.
func effectOfParts(parts []string) Effect {
	if len(parts) == 0 {
		return Unknown
	}
	for _, part := range parts[:len(parts)-1] {
		phrase := words.PhraseOf(part)
		if len(phrase) > 0 && onlyChanges(phrase[0]) && !words.Places[phrase.Last()] {
			return Write
		}
	}
	name := unglueRead(words.PhraseOf(parts[len(parts)-1]))
	for len(name) > 1 && words.Qualifiers[name[0]] {
		name = name[1:]
	}
	switch {
	case len(name) == 0:
		return Unknown
	case slices.ContainsFunc(name, isDrastic):
		return Write
	case leadsWithRead(name), endsWithRead(name):
		return LikelyRead
	case slices.ContainsFunc(name, func(word string) bool { return mayChange(word) && !words.Carriers[word] }):
		return Write
	}
	return Unknown
}

// unglueRead parts a name in one case, such as getfeedtree, into its verb and the rest.
func unglueRead(name words.Phrase) words.Phrase {
	if len(name) != 1 {
		return name
	}
	parts := words.GluedFetch.FindStringSubmatch(name[0])
	if parts == nil || words.GluedOther.MatchString(parts[2]) {
		return name
	}
	return words.Split(parts[1] + " " + parts[2])
}

// leadsWithRead knows GetBuild and list_orders, but neither GetOrCreate nor list_add.
func leadsWithRead(name words.Phrase) bool {
	verb, objects := name[0], name[1:]
	joined := slices.IndexFunc(objects, func(word string) bool { return words.Joiners[word] })
	switch {
	case joined >= 0 && (joined == 0 || slices.ContainsFunc(objects[joined:], mayChange)):
		return false
	case len(objects) > 0 && len(objects) < 3 && (words.LeaveTraces[objects[0]] || words.LeaveTraces[objects.Last()]):
		return false
	case !words.Listing[verb] && words.Minted.HasAny(objects):
		return false
	case words.Fetching[verb]:
		return true
	case slices.ContainsFunc(objects, onlyChanges), mayChange(objects.Last()):
		return false
	case verb == "load":
		return words.IsPlural(objects.Last()) || slices.Contains(objects, "more") // loadSnapshot restores one
	case verb == "test":
		return words.Checked[objects.Last()]
	}
	return words.Listing[verb] || words.Inspecting[verb] && len(objects) > 0
}

// endsWithRead knows torrent-get and order_list. A longer name that ends in a noun may begin with a verb we lack.
func endsWithRead(name words.Phrase) bool {
	if slices.ContainsFunc(name, func(word string) bool { return mayChange(word) || words.Joiners[word] }) {
		return false
	}
	last := name.Last()
	isList := words.Listing[last] && (!words.Marking[last] || last == "stats")
	isTest := last == "check" && words.Checked[name[0]]
	return words.Fetching[last] || len(name) == 2 && (isList || isTest)
}

func forceOf(word string) words.Force {
	_, force := words.Phrase{word}.Verb()
	return force
}

// isDrastic reports whether a word rules out a read wherever it stands.
func isDrastic(word string) bool { return forceOf(word) >= words.Changes }

// onlyChanges reports whether a word is a changing verb that is seldom a noun.
func onlyChanges(word string) bool { return isDrastic(word) || words.Storing[word] }

func mayChange(word string) bool { return forceOf(word) > words.NoVerb || words.Storing[word] }
