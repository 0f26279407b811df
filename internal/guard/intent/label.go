package intent

import (
	"fmt"
	"path"
	"slices"

	"github.com/theseus/theseus/internal/guard/words"
)

// inLabel judges the label of the pressed control. It can hold a request, and never frees one.
func (e *evidence) inLabel(address Finding) Finding {
	label := words.PhraseOf(e.Label)
	verb, force := label.Verb()
	why := fmt.Sprintf("the label of its control says %q", verb)
	reads := e.showsRead || e.isReadingMatter(segmentsOf(path.Dir(e.Path)), true)
	isDoubted := !reads && address.Outcome == Unsure && (e.action != nil || e.Own && (e.token || e.item))
	switch {
	case isDoubted && len(label) == 1 && words.Positions[label[0]]:
		return Finding{Command, fmt.Sprintf("the label of its control says %q, as a switch does", label[0])}
	case isDoubted && slices.Index(label, verb) == 0 && !words.MakesNew[verb]:
		return Finding{Command, why}
	case !label.IsOrder(), e.Stream, words.FileTypes[e.extension], words.ImageTypes[e.extension]:
		return Finding{}
	}
	return Finding{e.weighOrder(label, verb, force, reads), why}
}

// weighOrder judges a label that asks for a change, by how much of the address bears it out.
func (e *evidence) weighOrder(label words.Phrase, verb string, force words.Force, reads bool) Outcome {
	isPlain := label.IsCommand() || len(label) == 2 && force >= words.Changes // a longer label may be an item's title
	switch {
	case e.Own && !reads && e.aimsAtSomething(verb):
		return Command
	case (e.namesDeed || e.item && isPlain) && !e.isResource && !reads:
		return Command
	case !e.Own, !label.IsCommand(): // after a press, a script also reads what it will show
		return Reads
	case len(label) == 1 && (force >= words.Changes && !reads || e.item && e.action == nil && !e.isResource):
		return Command
	}
	return Unsure
}

// aimsAtSomething reports whether the address has this verb too, and names a thing for it, as /pause?job=a does.
func (e *evidence) aimsAtSomething(verb string) bool {
	hasVerb, hasThing := slices.Equal(e.page, words.Phrase{verb}), false
	for _, p := range e.parameters {
		isFlag := slices.Contains(p.name, verb) && words.On[p.value]
		isMode := words.ModeNames[p.kind] || p.mayBeRoute()
		if isFlag || isMode && slices.Contains(words.PhraseOf(p.value), verb) {
			hasVerb = true
		} else if p.value != "" && !words.Incidental.HasAny(p.name) && !words.TypedNames.HasAny(p.name) {
			hasThing = true
		}
	}
	return hasVerb && hasThing
}
