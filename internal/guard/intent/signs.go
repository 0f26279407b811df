package intent

import (
	"fmt"
	"path"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
)

// inToken judges an anti-forgery token, which a server asks for where something is at stake.
func (e *evidence) inToken() Finding {
	const why = "it carries an anti-forgery token"
	isSignOn := e.signsIn && e.action == nil
	isFilterForm := e.searches && (e.action == nil || e.action.Shows())
	// A script sends its token with its reads too.
	scriptReads := e.Loading || e.showsRead() || e.isResource() || e.action.IsNouns() && !e.item
	switch {
	case !e.token, isSignOn, isFilterForm, !e.Document && scriptReads:
		return noSign
	case e.showsRead(), e.isResource() && !e.id:
		return Finding{Unsure, why}
	case e.sureToken && e.Document, e.item, e.action != nil:
		return Finding{Command, why + ", and nothing shows that it only reads"}
	}
	return Finding{Unsure, why}
}

// inLabel judges the label of the pressed control. It can hold a request, and never frees one.
func (e *evidence) inLabel() Finding {
	label := words.PhraseOf(e.Label)
	verb, force := label.Verb()
	if !isOrder(label) || e.Stream || words.FileTypes[e.extension] || words.ImageTypes[e.extension] {
		return noSign
	}
	why := fmt.Sprintf("the label of its control says %q", verb)
	reads := e.showsRead() || e.isReadingMatter(strings.Split(path.Dir(e.Path), "/"), true)
	namesItem := e.item || e.token || e.action != nil || IsID(path.Base(path.Dir(e.Path)))
	aimed := namesItem && !e.isResource()
	switch {
	case aimed && !reads:
		return Finding{Command, why}
	case !e.Own:
		return noSign // after a press, a script also reads what it will show
	case !label.IsCommand():
		return noSign // the title of an article or an issue
	case force >= words.Changes && !reads:
		return Finding{Command, why}
	}
	return Finding{Unsure, why}
}

// isOrder reports whether a label tells the site to change something, as "Move down" does and "Cancel" does not.
func isOrder(label words.Phrase) bool {
	const longestOrder = 5 // in words; a longer label is a title
	verb, force := label.Verb()
	switch {
	case force < words.NeedsObject, force == words.SignsOut && len(label) > 1:
		return false
	case len(label) > longestOrder, label.Describes(), words.Prose[label[0]]:
		return false
	case force >= words.Changes:
		return verb == label[0] || verb == label.Last() // some languages put the verb last
	}
	return verb == label[0] && !words.Leaving[verb]
}
