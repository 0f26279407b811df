// Package intent tells a GET that gives a command from one that reads. A GET
// that shows a sign of a command is one, unless it also shows that it reads.
// Start at [Classify]. No application is known by name.
package intent

import (
	"fmt"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/words"
)

// A Request is a GET, as far as its intent shows.
type Request struct {
	// Path is decoded.
	Host, Path string
	Query      []form.Field
	// Document is true for a tab or frame, Stream for a socket or event stream, and Code for a script or style sheet.
	Document, Stream, Code bool
	// Loading is true when no action asked for it: a page makes it as it loads, or the session starts there.
	Loading bool
	// Label is that of the control whose press caused it. Own is true for that link's or form's own request.
	Label string
	Own   bool
}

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

// WhySignOut is the reason for [SignOut].
const WhySignOut = "it signs out, which would end the real login"

var noSign = Finding{}

// Classify looks for each sign of a command, and returns the gravest finding.
func Classify(r Request) Finding {
	e := gather(r)
	if e.isAsset() {
		return noSign
	}
	found := e.inPath(r.Path)
	for _, p := range e.parameters {
		found = found.Or(e.inAction(p)).Or(e.inName(p)).Or(e.inState(p)).Or(e.inValue(p))
	}
	found = found.Or(e.inToken()).Or(e.inLabel())
	if found.Outcome == Unsure && r.Loading {
		return noSign
	}
	return found
}

// Or returns the graver finding, and the first of two equal ones.
func (f Finding) Or(other Finding) Finding {
	if other.Outcome > f.Outcome {
		return other
	}
	return f
}

// An aim says how plainly a verb is pointed at something. The weaker a verb, the more it needs.
type aim int

const (
	noAim     aim = iota
	nearItem      // an item is named close by
	atItem        // the verb follows its item, or has a token
	withValue     // it brings content to store, or a token and an item
)

var aimNeeded = map[words.Force]aim{words.NeedsObject: nearItem, words.AlsoPlace: atItem, words.OpensForm: withValue}

// weigh judges a phrase's verb by its aim. where names the part of the request that holds it.
func weigh(where string, phrase words.Phrase, aimed aim) Finding {
	verb, force := phrase.Verb()
	why := fmt.Sprintf("%s says %q", where, verb)
	switch {
	case force == words.NoVerb:
		return noSign
	case force == words.SignsOut:
		return Finding{SignOut, WhySignOut}
	case aimed >= aimNeeded[force]:
		return Finding{Command, why}
	case force > words.OpensForm && aimed+1 == aimNeeded[force] && verb == phrase[0]:
		return Finding{Unsure, why}
	}
	return noSign
}
