package intent

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/words"
)

// NamesAction reports whether a field of this name says what the server is to do.
func NamesAction(name string) bool {
	root := words.Phrase(words.Split(form.Root(name)))
	isCompound := root.Last() == "action" && !root.Asks() && !words.TypedNames[root[0]] // bulk_action
	return isCompound || len(root) == 1 && words.ActionNames[root[0]]
}

// ActionOf returns "save" for action=save and for do[save], and "" for a field that names no action.
func ActionOf(field form.Field) string {
	if !NamesAction(field.Name) {
		return ""
	}
	if _, key, _ := strings.Cut(field.Name, "["); len(words.Split(key)) > 0 {
		return strings.TrimSuffix(key, "]")
	}
	return field.Value
}

// inAction judges a parameter that names an action, which must then show that it reads.
func (e *evidence) inAction(p parameter) Finding {
	verb, force := p.action.Verb()
	namesModule := force == words.NoVerb && words.ModuleNames[p.kind] && !slices.Equal(p.action, e.action)
	// /audit?action=delete lists deletions, and /logs?action=clear is a command.
	filtersLedger := words.Ledgers.HasAny(e.page) && e.aim() == noAim && !words.SureObjects[verb].HasAny(e.page)
	opensForm := words.MakesNew[verb] && p.action[0] == verb && e.aim() < withValue && !e.ownID
	loadsPart := force == words.NoVerb && e.Loading && !e.Document
	aimed := e.item || e.token || e.content && force > words.NoVerb
	switch {
	case len(p.action) == 0, p.action.Shows(), p.action.IsNouns(), e.Stream && words.Listening[verb]:
		return Finding{}
	case namesModule, filtersLedger, loadsPart, opensForm && force == words.OpensForm:
		return Finding{}
	case force > words.OpensForm, force == words.OpensForm && aimed:
		return weigh("its action", p.action, withValue)
	case aimed && !e.signsIn:
		return Finding{Command, "it names an action on an item, and nothing shows that it only reads"}
	}
	return Finding{Unsure, "it names an action that is not known to read"}
}

// inName judges a verb in a parameter's name, as in delete_all=Empty, approve=12 and ?logout.
func (e *evidence) inName(p parameter) Finding {
	verb, force := p.name.Verb()
	isFlag, isNumber := p.value == "" || words.On[strings.ToLower(p.value)], p.isNumber()
	aimed := noAim
	if e.token {
		aimed = atItem
	} else if e.id || isNumber {
		aimed = nearItem
	}
	isOption := aimed == noAim && !p.name.IsCommand()                                      // remove_duplicates=1
	isNoun := force < words.Changes && (!p.name.IsCommand() || idName.MatchString(p.kind)) // build_id=3
	isBookkeeping := !isFlag && !isNumber && force < words.Destroys && !e.Document && (e.showsRead || e.Loading)
	switch {
	case verb == "", words.Off[strings.ToLower(p.value)], isOption, isNoun, isBookkeeping:
		return Finding{}
	case words.TypedNames[p.name[0]], words.Describing[p.name.Last()], len(p.name) == 1 && words.AlsoFilters[verb]:
		return Finding{} // it shapes a list
	case aimed == noAim && isFlag && force == words.Changes: // ?activate=true is mostly a notice
		return Finding{Unsure, "a parameter's name is a changing verb"}
	}
	return weigh("a parameter's name", p.name, aimed)
}

// inContent judges what a parameter brings: a statement, a route, or a new place or state for an item.
func (e *evidence) inContent(p parameter) Finding {
	holdsSQL := slices.Contains(p.name, "sql") || e.token && p.kind == "query"
	moves := e.id && words.Directions[p.value] && !words.TypedNames.HasAny(p.name)
	setsState := e.id && !e.searches && words.StateNames[p.kind] && (words.On[p.value] || words.Off[p.value])
	switch {
	case holdsSQL && words.HasChangingStatement(p.value):
		return Finding{Command, "it carries an SQL statement that changes data"}
	case p.mayBeRoute() && !words.Ledgers.HasAny(e.page):
		return e.inPath(p.value)
	case moves, words.Directions[p.kind] && p.isNumber():
		return Finding{Command, "it names an item and a direction"}
	case setsState && e.token:
		return Finding{Command, "it carries an anti-forgery token and a new value"}
	case setsState && !e.showsRead && !e.isResource:
		return Finding{Unsure, "it names an item and a state"}
	}
	return Finding{}
}

// inValue judges a verb in the value of any other parameter, as in mode=delete and in a submit button's label.
func (e *evidence) inValue(p parameter) Finding {
	value := words.PhraseOf(p.value)
	verb, force := value.Verb()
	isText := words.TypedNames.HasAny(p.name) || words.ContentNames[p.kind] || idName.MatchString(p.kind)
	isData := isText || len(p.action) > 0 || words.Describing[value.Last()] || strings.Contains(p.value, "/")
	isMode := words.ModeNames.HasAny(p.name) && (force >= words.Changes || force > words.OpensForm && e.item)
	isButton := e.token && value.IsCommand() && verb != "submit" && p.value != strings.ToLower(p.value)
	isAimed := value.IsCommand() && force >= words.Changes && (e.token || e.id && e.action == nil)
	if !isData && (isMode || isButton || isAimed || force == words.SignsOut && words.RouteNames[p.kind]) {
		return weigh("a parameter", value, withValue)
	}
	return Finding{}
}
