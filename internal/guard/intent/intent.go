// Package intent tells a GET that gives a command from one that reads. A GET that shows a sign of a
// command is one, unless it also shows that it reads. Start at [Classify]. No application is known by name.
package intent

import (
	"fmt"

	"github.com/theseus/theseus/internal/guard/words"
)

// An Outcome is what a GET seems to do.
type Outcome int

// The outcomes, from the least grave.
const (
	Reads Outcome = iota
	Unsure
	Command
	SignOut
)

// A Finding is an outcome with its reason, which quotes our own word lists and never the request.
type Finding struct {
	Outcome Outcome
	Why     string
}

// Or returns the graver finding, and the first of two equal ones.
func (f Finding) Or(other Finding) Finding {
	if other.Outcome > f.Outcome {
		return other
	}
	return f
}

// Classify looks for each sign of a command, and returns the gravest finding.
func Classify(r Request) Finding {
	e := gather(r)
	if e.isAsset() {
		return Finding{}
	}
	found := e.inPath(r.Path)
	for _, p := range e.parameters {
		found = found.Or(e.inAction(p)).Or(e.inName(p)).Or(e.inValue(p)).Or(e.inContent(p))
	}
	found = found.Or(e.inToken())
	return found.Or(e.inLabel(found))
}

// An aim says how plainly a verb is pointed at something. The weaker a verb, the more it needs.
type aim int

const (
	noAim     aim = iota
	nearItem      // an item is named close by
	atItem        // the verb follows its item, or has an id or a token
	withValue     // it brings content to store, or a token and an item
)

var aimNeeded = map[words.Force]aim{words.NeedsObject: nearItem, words.AlsoPlace: atItem, words.OpensForm: withValue}

// weigh judges a phrase's verb by its aim. where names the part of the request that holds it.
func weigh(where string, phrase words.Phrase, aimed aim) Finding {
	verb, force := phrase.Verb()
	why := fmt.Sprintf("%s says %q", where, verb)
	switch {
	case force == words.SignsOut:
		return Finding{SignOut, why}
	case force > words.NoVerb && aimed >= aimNeeded[force]:
		return Finding{Command, why}
	case force > words.OpensForm && aimed+1 == aimNeeded[force] && verb == phrase[0]:
		return Finding{Unsure, why}
	}
	return Finding{}
}

// inToken judges an anti-forgery token, which a server asks for where something is at stake.
func (e *evidence) inToken() Finding {
	isSignOn := e.signsIn && e.action == nil
	isFilterForm := e.searches && (e.action == nil || e.action.Shows())
	// A script sends its token with its reads too.
	scriptReads := !e.Document && (e.Loading || e.showsRead || e.isResource || e.action.IsNouns() && !e.item)
	mayRead := e.showsRead || e.isResource && !e.id
	switch {
	case !e.token, isSignOn, isFilterForm, scriptReads:
		return Finding{}
	case !mayRead && (e.sureToken && e.Document || e.item || e.action != nil):
		return Finding{Command, "it carries an anti-forgery token, and nothing shows that it only reads"}
	}
	return Finding{Unsure, "it carries an anti-forgery token"}
}
