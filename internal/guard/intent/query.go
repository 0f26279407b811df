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
	if len(root) == 1 {
		return words.ActionNames[root[0]]
	}
	return root.Last() == "action" && !root.Asks() && !words.TypedNames[root[0]]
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

// OpensPage reports whether an action is one of the few that only ever show something.
func OpensPage(action string) bool { return words.Pages[action] }

// inAction judges a parameter that names an action, which must then show that it reads.
func (e *evidence) inAction(p parameter) Finding {
	verb, force := p.action.Verb()
	namesModule := force == words.NoVerb && words.ModuleNames[p.kind] && !slices.Equal(p.action, e.action)
	// /audit?action=delete lists deletions, and /logs?action=clear is a command.
	filtersLedger := words.Ledgers.HasAny(e.page) && e.aim() == noAim && !append(words.Phrase{verb}, e.page...).IsSure()
	opensForm := words.MakesNew[verb] && p.action[0] == verb && e.aim() < withValue && !e.ownID
	loadsPart := force == words.NoVerb && e.Loading && !e.Document
	aimed := e.item || e.token || e.content && force > words.NoVerb
	switch {
	case len(p.action) == 0, namesModule, filtersLedger, loadsPart, e.Stream && words.Listening[verb]:
		return noSign
	case p.action.Shows(), p.action.IsNouns(), opensForm && force == words.OpensForm:
		return noSign
	case force > words.OpensForm, force == words.OpensForm && aimed:
		return weigh("its action", p.action, withValue)
	case aimed && !e.signsIn:
		return Finding{Command, "it names an action on an item, and nothing shows that it only reads"}
	}
	return Finding{Unsure, "it names an action that is not known to read"}
}

// inName judges a verb in a parameter's name, as in delete_all=Empty, approve=12 and ?logout.
func (e *evidence) inName(p parameter) Finding {
	_, force := p.name.Verb()
	if force == words.NoVerb {
		return noSign
	}
	value := strings.ToLower(p.value)
	isFlag := value == "" || words.On[value]
	shapesList := words.TypedNames[p.name[0]] || p.name.Describes() || len(p.name) == 1 && words.AlsoFilters[p.name[0]]
	aimed := noAim
	switch {
	case e.token:
		aimed = atItem
	case e.id, !isFlag && number.MatchString(value):
		aimed = nearItem
	}
	found := weigh("a parameter's name", p.name, aimed)
	switch {
	case shapesList, words.Off[value], force < words.Changes && idName.MatchString(p.kind):
		return noSign
	case !isFlag && !number.MatchString(value) && force < words.Destroys && !e.Document && (e.showsRead() || e.Loading):
		return noSign // a script's own bookkeeping
	case !p.name.IsCommand() && (force < words.Changes || aimed == noAim):
		return noSign // an option, as remove_duplicates is
	case force == words.Changes && isFlag && aimed == noAim:
		found.Outcome = Unsure // ?activate=true is mostly a notice
	}
	return found
}

// inState judges a parameter that gives an item a new state or place, as active=0 and dir=up do.
func (e *evidence) inState(p parameter) Finding {
	value := strings.ToLower(p.value)
	setsState := words.StateNames[p.name.Last()] && (words.On[value] || words.Off[value]) && !e.searches
	switch {
	case !e.id:
		return noSign
	case value == "up" || value == "down":
		if !words.TypedNames.HasAny(p.name) {
			return Finding{Command, "it names an item and a direction"}
		}
	case setsState && e.token:
		return Finding{Command, "it carries an anti-forgery token and a new value"}
	case setsState && !e.showsRead() && !e.isResource():
		return Finding{Unsure, "it names an item and a state"}
	}
	return noSign
}

// inValue judges the value of any other parameter: a statement, a route, a button's label or a verb.
func (e *evidence) inValue(p parameter) Finding {
	holdsSQL := slices.Contains(p.name, "sql") || e.token && p.kind == "query"
	isAddress := strings.Contains(p.value, "/") && !strings.ContainsAny(p.value, " :")
	isText := words.TypedNames.HasAny(p.name) || words.ContentNames[p.kind] || idName.MatchString(p.kind)
	switch {
	case holdsSQL && words.HasChangingStatement(p.value):
		return Finding{Command, "it carries an SQL statement that changes data"}
	case isAddress && words.RouteNames[p.kind] && !words.Ledgers.HasAny(e.page):
		return e.inPath(p.value) // index.php?r=post/delete
	case isAddress, isText, len(p.action) > 0:
		return noSign
	}
	value := words.PhraseOf(p.value)
	verb, force := value.Verb()
	isMode := words.ModeNames.HasAny(p.name) && (force >= words.Changes || force > words.OpensForm && e.item)
	isButton := e.token && value.IsCommand() && verb != "submit" && p.value != strings.ToLower(p.value)
	isAimed := value.IsCommand() && force >= words.Changes && (e.token || e.id && e.action == nil)
	signsOut := force == words.SignsOut && words.RouteNames[p.kind]
	if !value.Describes() && (isMode || isButton || isAimed || signsOut) {
		return weigh("a parameter", value, withValue)
	}
	return noSign
}
