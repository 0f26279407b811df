// Package intent tells a GET that asks for a change from one that reads. It
// goes by signs that all web applications share, and knows none by name.
package intent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/theseus/theseus/profiles/internal/form"
	"github.com/theseus/theseus/profiles/internal/words"
)

// A Request is a GET, as far as its intent shows.
type Request struct {
	Host string
	// Path is decoded.
	Path  string
	Query []form.Field
	// Document is true for a link or form, and Stream for a socket or event stream.
	Document, Stream bool
}

// AsksForChange returns the sign that the request would change data, or "". The
// sign quotes only our own vocabulary, never the request.
func AsksForChange(r Request) string {
	e := gather(r)
	if sign := e.inPath(r.Path); sign != "" {
		return sign
	}
	for _, p := range e.parameters {
		for _, look := range []func(parameter) string{e.inAction, e.inName, e.inButton, e.inRoute, e.inStatement} {
			if sign := look(p); sign != "" {
				return sign
			}
		}
	}
	return ""
}

type parameter struct {
	name phrase
	// root is the name's words before any bracket.
	root  phrase
	value string
}

// evidence is what stands beside a verb.
type evidence struct {
	Request
	parameters []parameter
	// token is an anti-forgery token, which a server asks for only where something is at stake.
	token bool
	// id is a parameter named as one; number is any that holds a number of its own.
	id, number bool
	// data is a parameter that is none of those.
	data bool
}

var (
	tokenName = regexp.MustCompile(`csrf|xsrf|forgery|nonce$|^(sesskey|sectok|token|tok|authenticitytoken|requestverificationtoken|(form|security|edit|request|atl|logout)(token|key|hash)|(jenkins)?crumb|sesc)$`)
	number    = regexp.MustCompile(`^\d+(,\d+)*$`)
	uuid      = regexp.MustCompile(`^[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}$`)
	statement = regexp.MustCompile(`(?is)(^|;)\s*((drop|truncate|alter|create|rename)\s+(table|database|schema|view|index|user)\b|truncate\s|delete\s+from\b|(insert|replace)\s+into\b|update\s+\S+\s+set\b)`)
)

func gather(r Request) evidence {
	e := evidence{Request: r}
	for _, field := range r.Query {
		p := parameter{name: phraseOf(field.Name), root: words.Split(form.Root(field.Name)), value: strings.TrimSpace(field.Value)}
		e.parameters = append(e.parameters, p)
		last := p.root.last()
		switch {
		case p.value == "" || last == "":
		case tokenName.MatchString(strings.Join(p.root, "")):
			e.token = true
		case last == "id" || last == "ids" || last == "uuid" || last == "pk" || len(last) == 3 && strings.HasSuffix(last, "id"):
			e.id, e.number = true, true
		case counters[last]:
		case isNumber(p.value):
			e.number, e.data = true, true
		case !actionNames[last] && !freeText[last] && !routeNames[last] || last == "name" || last == "title" || last == "status":
			e.data = true
		}
	}
	return e
}

func (e evidence) sign(where, verb string, strength force) string {
	switch {
	case e.Stream && slices.Contains([]string{"subscribe", "watch", "follow", "join", "sync", "resume", "update"}, verb):
		return "" // that is how a page asks to listen
	case strength == signsOut:
		return "it signs out, which would end the real login"
	case e.token:
		return fmt.Sprintf("%s says %q, beside an anti-forgery token", where, verb)
	}
	return fmt.Sprintf("%s says %q", where, verb)
}

// NamesAction reports whether a field of this name says what the server is to do.
func NamesAction(name string) bool {
	root := phrase(words.Split(form.Root(name)))
	return len(root) == 1 && actionNames[root[0]] || root.last() == "action" && !asking[root[0]]
}

// inAction finds action=delete and do[save].
func (e evidence) inAction(p parameter) string {
	name := strings.Join(p.root, "_")
	certain := NamesAction(name)
	if !certain && (len(p.root) == 0 || !modeNames[p.root[0]] || len(p.root) > 2) {
		return ""
	}
	action := phraseOf(p.value)
	if len(p.name) > len(p.root) || len(p.root) == 1 && p.root[0] == "do" && p.name.last() != "do" {
		action = phrase{p.name.last()}
	}
	verb, strength := action.verb()
	supported := e.token || e.number
	var held bool
	switch {
	case strength == noVerb:
		if certain && e.guardsUnknown(action) {
			return "it names an action and its object, beside an anti-forgery token"
		}
	case strength == signsOut:
		held = true
	case !e.token && !e.id && e.filtersLedger(action):
	case strength >= changes, strength == needsObject && certain:
		held = true
	case strength == opensForm:
		held = e.token || certain && (e.id && e.data || e.number && !makesNew[verb] || e.data && verb != "register" && e.carriesContent())
	default:
		held = supported
	}
	if !held {
		return ""
	}
	return e.sign("its action", verb, strength)
}

// guardsUnknown is for a verb we do not know, perhaps in another language:
// a link or form that needs a token to act on one numbered thing is no read.
func (e evidence) guardsUnknown(action phrase) bool {
	numbered := slices.ContainsFunc(e.parameters, func(p parameter) bool { return !counters[p.root.last()] && isNumber(p.value) })
	return e.Document && e.token && numbered && !action.asks() && !asking.HasAny(action) && !harmless.HasAny(action)
}

func isNumber(value string) bool {
	return value != "0" && number.MatchString(value) || uuid.MatchString(value)
}

// carriesContent reports whether a parameter holds what a form would store.
func (e evidence) carriesContent() bool {
	return slices.ContainsFunc(e.parameters, func(p parameter) bool {
		return p.value != "" && slices.Contains([]string{"name", "value", "email", "text", "body", "content", "comment", "qty", "quantity", "amount"}, p.name.last())
	})
}

func (e evidence) filtersLedger(action phrase) bool {
	page := words.Split(e.Path[strings.LastIndexByte(e.Path, '/')+1:])
	return ledgers.HasAny(page) && !emptying.HasAny(action) && !stores.HasAny(action)
}

// inName finds delete_all=Empty, approve=12 and ?logout.
func (e evidence) inName(p parameter) string {
	if slices.Contains([]string{"0", "-1", "false", "no", "off"}, strings.ToLower(p.value)) || freeText[p.root.last()] && len(p.name) > len(p.root) {
		return ""
	}
	if e.token && p.value != "" && len(p.name) > 1 && p.name[0] == "bulk" && !actionNames[p.name.last()] {
		return "it applies a bulk change, beside an anti-forgery token"
	}
	verb, strength := p.name.verb()
	// A longer name is a command only when the rest is its object: remove_item, but not remove_duplicates.
	command := !slices.ContainsFunc(p.name, func(word string) bool {
		return !strings.Contains(word, verb) && !objects[word] && !isBasket(word) && word != "bulk" && word != "submit" && word != "btn"
	})
	namesOne := p.value != "1" && isNumber(p.value)
	pressed := strings.EqualFold(p.value, verb) && verb != "submit"
	var held bool
	switch strength {
	case signsOut:
		held = len(p.name) == 1 || command
	case destroys:
		held = command || e.token || e.id || namesOne
	case changes:
		held = e.token && (command || p.value != "") || command && (e.id || pressed || number.MatchString(p.value))
	case needsObject:
		held = command && (e.token || pressed && e.number) || len(p.name) == 1 && verb == "save" && pressed
	case alsoPlace:
		held = command && e.token
	case opensForm:
		held = verb == "set" && len(p.name) > 1 && p.value != "" && (e.token || e.id) || command && pressed && (e.token || e.id)
	}
	if !held {
		return ""
	}
	return e.sign("a parameter's name", verb, strength)
}

// inButton finds a submit button by its capitalised label, as in changeit=Change, on a form with a token.
func (e evidence) inButton(p parameter) string {
	label := phraseOf(p.value)
	if !e.token || len(label) == 0 || len(label) > 4 || p.value[0] < 'A' || p.value[0] > 'Z' || freeText.HasAny(p.name) {
		return ""
	}
	if strength := verbs[label[0]]; strength != noVerb && !label.asks() && label[0] != "submit" && label[0] != "refresh" {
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

// inStatement finds a database console's sql=DROP TABLE.
func (e evidence) inStatement(p parameter) string {
	if (slices.Contains(p.name, "sql") || e.token && p.name.last() == "query") && statement.MatchString(p.value) {
		return "it carries an SQL statement that changes data"
	}
	return ""
}
