package shadow

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/guard/words"
)

// Many APIs put the verb in the address, where REST has it in the method. This file restates such a request.

var (
	itemReads = words.NewSet(`get show detail details info read`)
	listReads = words.NewSet(`list search all query find`)
)

// A route is an address with its verb taken out.
type route struct {
	// method is the one that REST would use, and "" if the address names no verb.
	method     string
	collection address
	// id is "" where the request is about the whole collection.
	id string
}

func (r route) isWrite() bool { return r.method != "" && r.method != http.MethodGet }

func (r route) target() address {
	if r.id == "" {
		return r.collection
	}
	return r.collection.child(r.id)
}

// routeOf reads /notes/update, /notes/41/update, /notes/update/41, /notes.update and /Notes/UpdateNote.
// arguments are the request's query and fields, which may hold the id.
func routeOf(at address, arguments *tree.Object) route {
	var id string
	if looksLikeID(at.last()) {
		id, at = at.last(), at.parent()
	}
	method, isList := methodIn(at.last())
	_, noun := intentOf(at.last())
	collection := at.parent()
	switch {
	case noun != "":
		collection = collection.child(inflection.Plural(noun))
	case id == "" && looksLikeID(collection.last()):
		id, collection = collection.last(), collection.parent()
	}
	named := flatten(arguments, collection.noun()).Text("id")
	switch {
	case method == "":
		return route{}
	case method != http.MethodGet && ledger.IsPlural(at.last()): // /change-requests and /add-ons are collections
		return route{}
	case isList, method == http.MethodPost:
		if id != "" {
			return route{}
		}
		return route{method: method, collection: collection}
	case id == "" && named == "":
		return route{}
	}
	return route{method: method, collection: collection, id: cmp.Or(id, named)}
}

// methodIn returns the method for the verb that a name begins or ends with, and whether it reads a list.
func methodIn(name string) (method string, isList bool) {
	named := words.Split(name)
	if len(named) == 0 {
		return "", false
	}
	for _, word := range []string{named[0], named[len(named)-1]} {
		switch {
		case verbs[word] == creates:
			return http.MethodPost, false
		case verbs[word] == updates:
			return http.MethodPatch, false
		case verbs[word] == deletes:
			return http.MethodDelete, false
		case listReads[word]:
			return http.MethodGet, true
		case itemReads[word]:
			return http.MethodGet, slices.ContainsFunc(named, isPluralNoun)
		}
	}
	return "", false
}

func isPluralNoun(word string) bool { return !itemReads[word] && ledger.IsPlural(word) }

// subjectOf returns the address that REST would give a read whose own names a verb, or else the zero address.
func subjectOf(r Request) address {
	at := addressOf(r.URL)
	own, _ := methodIn(at.last())
	parents, _ := methodIn(at.parent().last())
	if own != http.MethodGet && parents != http.MethodGet {
		return address{} // with no need to parse the request
	}
	if named := routeOf(at, argumentsOf(r)); named.method == http.MethodGet {
		return named.target()
	}
	return address{}
}

// argumentsOf returns a request's query, and over it the fields of its body.
func argumentsOf(r Request) *tree.Object {
	arguments := objectOf(r.URL.Query())
	for name, value := range cmp.Or(tree.AsObject(jsonOf(r)), formOf(r)).All() {
		arguments.Set(name, value)
	}
	return arguments
}

// renamed returns an edit's fields without the "new" of new_name, since the item has a name and no new_name.
func renamed(fields *tree.Object) *tree.Object {
	plain := &tree.Object{}
	for name, value := range fields.All() {
		if named := words.Split(name); len(named) > 1 && named[0] == "new" {
			name = strings.TrimLeft(name[len("new"):], "_-")
			name = strings.ToLower(name[:1]) + name[1:]
		}
		plain.Set(name, value)
	}
	return plain
}
