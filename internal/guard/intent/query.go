package intent

import (
	"path"
	"regexp"
	"strings"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/words"
)

type parameter struct {
	raw, value string
	// name has all the words of raw, and root those before any bracket.
	name, root phrase
}

// action returns the words that stand for an action: those of action=save, and of do[save].
func (p parameter) action() phrase {
	if _, key, _ := strings.Cut(p.raw, "["); len(phraseOf(key)) > 0 {
		return phraseOf(key)
	}
	return phraseOf(p.value)
}

// NamesAction reports whether a field of this name says what the server is to do.
func NamesAction(name string) bool {
	root := phrase(words.Split(form.Root(name)))
	return len(root) == 1 && actionNames[root[0]] || root.last() == "action" && !asking[root[0]] && !typed[root[0]]
}

// OpensPage reports whether an action is one of the few that only ever show something.
func OpensPage(action string) bool { return pageActions[action] }

// inAction judges a parameter that names an action, which must then show that it reads.
func (e evidence) inAction(p parameter) Finding {
	if !NamesAction(p.raw) || len(p.action()) == 0 {
		return Finding{}
	}
	action := p.action()
	verb, strength := action.verb()
	filtersLedger := ledgers.HasAny(e.page) && !e.id && !e.token && !emptying[verb] // /audit?action=delete
	aimed := e.item || e.token
	switch {
	case strength == noVerb && moduleNames[p.root.last()] && e.action.String() != action.String():
		return Finding{} // it only names the module of another action
	case action.reads(), filtersLedger, e.Stream && listening[verb]:
		return Finding{}
	case strength >= needsObject, strength == alsoPlace && (aimed || action[0] != verb):
		return says("its action", verb)
	case strength == opensForm && (e.token || e.content || e.ownID || e.item && !makesNew[verb]):
		return says("its action", verb)
	case makesNew[verb], strength == noVerb && e.Loading && !e.Document:
		return Finding{}
	case aimed && !e.signsIn:
		return command("it names an action on an item, and nothing shows that it only reads")
	}
	return unsure("it names an action that is not known to read")
}

// inName judges a verb in a parameter's name, as in delete_all=Empty, approve=12 and ?logout.
func (e evidence) inName(p parameter) Finding {
	const where = "a parameter's name"
	value := strings.ToLower(p.value)
	verb, strength := p.name.verb()
	whole := p.name.isCommand(verb)
	isFlag := value == "" || switchedOn[value]
	namesItem := !isFlag && number.MatchString(value) || isFlag && e.id
	setsState := states[p.name.last()] && (switchedOn[value] || switchedOff[value]) && e.id && !e.searches
	isGuarded := e.token && (whole && strength > opensForm || strength >= changes)
	isAimed := namesItem && (strength >= changes || whole && strength == needsObject) || strength == destroys && e.id
	isButton := value == verb && verb != "submit" && (e.id || e.token || e.content) // save=Save
	isSetter := verb == "set" && len(p.name) > 1 && (e.id || e.token)
	switch {
	case len(p.name) == 0, typed[p.name[0]] && !setsState, describing[p.name.last()]:
	case e.token && (setsState || p.name[0] == "bulk" && value != "" && !NamesAction(p.raw)):
		return command("it carries an anti-forgery token and a new value")
	case setsState && !e.showsRead() && !e.isResource():
		return unsure("it names an item and a state")
	case strength == noVerb, switchedOff[value], alsoFilters[verb] && len(p.name) == 1:
	case whole && strength >= destroys, isGuarded, isAimed, isButton, isSetter:
		return says(where, verb)
	case !whole, e.showsRead(), e.Loading && !e.Document:
	case strength == changes && !isFlag:
		return says(where, verb)
	case strength == changes, namesItem && strength > opensForm:
		return unsure("%s says %q", where, verb)
	}
	return Finding{}
}

var statement = regexp.MustCompile(`(?is)(^|;)\s*((drop|alter|create|rename)\s+(table|database|schema|view|index|user)\b|` +
	`(truncate|optimize|repair|grant|revoke|kill|flush)\s|delete\s+from\b|(insert|replace)\s+into\b|update\s+\S+\s+set\b)`)

// inValue judges the value of any other parameter: a statement, a route, a button's label or a verb.
func (e evidence) inValue(p parameter) Finding {
	last := p.root.last()
	isSQL := strings.Contains(p.name.String(), "sql") || e.token && last == "query"
	if isSQL && statement.MatchString(p.value) {
		return command("it carries an SQL statement that changes data")
	}
	isAddress := strings.Contains(p.value, "/") && !strings.ContainsAny(p.value, " :")
	isNextStop := nextStops[last] && (len(p.root) > 1 || !strings.HasPrefix(path.Base(e.Path), "index."))
	if isAddress && routeNames[last] && !isNextStop && !ledgers.HasAny(e.page) {
		return e.inPath(p.value) // index.php?r=post/delete
	}
	value := phraseOf(p.value)
	verb, strength := value.verb()
	isText := typed.HasAny(p.name) || contentNames[last] || idName.MatchString(last) || last == "ns"
	if isText || isAddress || NamesAction(p.raw) || describing[value.last()] {
		return Finding{}
	}
	isMode, isButton := modeNames.HasAny(p.root), strength > noVerb && p.value[0] >= 'A' && p.value[0] <= 'Z'
	switch {
	case e.id && len(value) == 1 && (value[0] == "up" || value[0] == "down"):
		return command("it names an item and a direction")
	case isMode && (strength >= changes || strength > opensForm && e.item), routeNames[last] && strength == signsOut:
		return says("a parameter", verb)
	case !value.isCommand(verb), verb == "submit":
	case e.token && (isButton || strength >= changes), e.id && strength >= changes && e.action == nil:
		return says("a parameter", verb)
	}
	return Finding{}
}
