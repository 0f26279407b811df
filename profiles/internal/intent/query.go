package intent

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/profiles/internal/form"
	"github.com/theseus/theseus/profiles/internal/words"
)

// NamesAction reports whether a field of this name says what the server is to do.
func NamesAction(name string) bool {
	root := phrase(words.Split(form.Root(name)))
	return len(root) == 1 && actionNames[root[0]] || root.last() == "action" && !asking[root[0]]
}

// OpensPage reports whether an action is one of the few that only ever show something.
func OpensPage(action string) bool {
	return slices.Contains([]string{"edit", "show", "view", "preview"}, action)
}

// inAction finds action=delete and do[save].
func (e evidence) inAction(p parameter) string {
	certain := NamesAction(p.raw)
	if !certain && (len(p.root) == 0 || len(p.root) > 2 || !modeNames[p.root[0]]) {
		return ""
	}
	action := phraseOf(p.value)
	if _, key, _ := strings.Cut(p.raw, "["); len(phraseOf(key)) > 0 {
		action = phraseOf(key)
	}
	verb, strength := action.verb()
	var held bool
	switch {
	case strength == noVerb:
		if certain && e.guardsUnknown(action) {
			return "it names an action and its object, beside an anti-forgery token"
		}
	case strength == signsOut, e.token:
		held = true
	case !e.id && e.filtersLedger(action):
	case strength >= changes, strength == needsObject && certain:
		held = true
	case strength == opensForm:
		held = certain && e.submits(verb)
	default:
		held = e.number
	}
	if !held {
		return ""
	}
	return e.sign("its action", verb, strength)
}

// submits tells ?action=add&name=Bob from the ?action=add that shows the form.
func (e evidence) submits(verb string) bool {
	return e.id && e.data || e.number && !makesNew[verb] || e.carriesContent() && verb != "register"
}

// guardsUnknown is for a verb we do not know, perhaps in another language:
// a link or form that needs a token to act on one numbered thing is no read.
func (e evidence) guardsUnknown(action phrase) bool {
	numbered := slices.ContainsFunc(e.parameters, func(p parameter) bool { return !counters[p.root.last()] && isNumber(p.value) })
	return e.Document && e.token && numbered && !action.reads()
}

func isNumber(value string) bool {
	return value != "0" && number.MatchString(value) || uuid.MatchString(value)
}

// carriesContent reports whether a parameter holds what a form would store.
func (e evidence) carriesContent() bool {
	return slices.ContainsFunc(e.parameters, func(p parameter) bool {
		return p.value != "" && slices.Contains([]string{"name", "title", "value", "email", "text", "body", "content", "comment", "qty", "quantity", "amount"}, p.name.last())
	})
}

func (e evidence) filtersLedger(action phrase) bool {
	page := words.Split(e.Path[strings.LastIndexByte(e.Path, '/')+1:])
	return ledgers.HasAny(page) && !emptying.HasAny(action) && !stores.HasAny(action)
}

// inName finds delete_all=Empty, approve=12 and ?logout.
func (e evidence) inName(p parameter) string {
	if switchedOff[strings.ToLower(p.value)] || isFreeText(p.root.last()) && len(p.name) > len(p.root) {
		return ""
	}
	if e.token && p.value != "" && len(p.name) > 1 && p.name[0] == "bulk" && !actionNames[p.name.last()] {
		return "it applies a bulk change, beside an anti-forgery token"
	}
	verb, strength := p.name.verb()
	if p.name.isCommand(verb) && e.backsCommand(p, verb, strength) || e.backsMention(p, verb, strength) {
		return e.sign("a parameter's name", verb, strength)
	}
	return ""
}

// isCommand reports whether the words are a verb and its object: remove_item, but not remove_duplicates.
func (p phrase) isCommand(verb string) bool {
	return verb != "" && !slices.ContainsFunc(p, func(word string) bool {
		return !strings.Contains(word, verb) && !objects[word] && !isBasket(word) && word != "bulk" && word != "submit" && word != "btn"
	})
}

// backsCommand judges a parameter whose whole name is a command.
func (e evidence) backsCommand(p parameter, verb string, strength force) bool {
	pressed := strings.EqualFold(p.value, verb) && verb != "submit" // save=Save
	switch strength {
	case changes:
		return e.token || e.id || pressed || p.value != "1" && isNumber(p.value)
	case needsObject:
		return e.token || pressed && (e.number || verb == "save")
	case alsoPlace:
		return e.token && !alsoFilters[verb]
	case opensForm:
		return pressed && (e.token || e.id)
	}
	return true
}

// backsMention judges a parameter whose name only holds a verb.
func (e evidence) backsMention(p parameter, verb string, strength force) bool {
	switch {
	case strength == destroys:
		return e.token || e.id || p.value != "1" && isNumber(p.value)
	case p.value == "":
		return false
	case verb == "set":
		return len(p.name) > 1 && (e.token || e.id)
	}
	return strength == changes && e.token
}

// inButton finds a submit button by its capitalised label, as in changeit=Change, on a form with a token.
func (e evidence) inButton(p parameter) string {
	label := phraseOf(p.value)
	if !e.token || len(label) == 0 || len(label) > 4 || p.value[0] < 'A' || p.value[0] > 'Z' || slices.ContainsFunc(p.name, isFreeText) {
		return ""
	}
	if strength := verbs[label[0]]; strength != noVerb && !label.asks() && label[0] != "submit" {
		return e.sign("its button", label[0], strength)
	}
	return ""
}

// inRoute finds index.php?r=post/delete.
func (e evidence) inRoute(p parameter) string {
	if !routeNames[p.root.last()] || strings.ContainsAny(p.value, " :") {
		return ""
	}
	routed := strings.Contains(p.value, "/")
	if last := p.root.last(); last == "url" || last == "uri" || last == "path" {
		routed = routed && len(p.root) == 1 && strings.HasPrefix(e.Path, "/index.") // elsewhere it is where to go next
	} else if last != "q" && verbs[strings.ToLower(p.value)] == signsOut {
		routed = true
	}
	if !routed || ledgers.HasAny(words.Split(e.Path)) {
		return ""
	}
	return e.inPath(p.value)
}

// inValue finds page=delete_user&id=3, where the action has a name of the site's own.
func (e evidence) inValue(p parameter) string {
	value := phraseOf(p.value)
	verb, strength := value.verb()
	if strength != destroys || !e.id && !e.token || !value.isCommand(verb) || typed.HasAny(p.name) || strings.ContainsAny(p.value, " /") {
		return ""
	}
	// ?id=delete names a page, and ?do=admin&page=delete one inside another.
	if last := p.root.last(); last == "id" || last == "ns" || slices.ContainsFunc(e.parameters, func(other parameter) bool { return NamesAction(other.raw) }) {
		return ""
	}
	return e.sign("a parameter", verb, strength)
}

// inStatement finds a database console's sql=DROP TABLE.
func (e evidence) inStatement(p parameter) string {
	if (slices.Contains(p.name, "sql") || e.token && p.name.last() == "query") && statement.MatchString(p.value) {
		return "it carries an SQL statement that changes data"
	}
	return ""
}

// Selects reports whether a field picks the operation that its address serves.
func Selects(name, value string) bool { return NamesAction(name) }
