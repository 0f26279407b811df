package shadow

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

// GraphQL, tRPC and JSON-RPC name an operation where REST has a method and an address. This file reads such names.

// A verb is what a named operation does to an item.
type verb int

const (
	unknownVerb verb = iota
	creates
	updates
	deletes
	copies
)

var (
	verbs = map[string]verb{
		"create": creates, "add": creates, "insert": creates, "new": creates,
		"update": updates, "edit": updates, "rename": updates, "change": updates, "modify": updates,
		"patch": updates, "save": updates, "upsert": updates,
		"delete": deletes, "remove": deletes, "destroy": deletes,
		"duplicate": copies, "clone": copies, "copy": copies,
	}
	// fillerWords name no kind of item.
	fillerWords = words.NewSet(`one by pk id get list all find many my fetch query search page paged connection
		infinite show detail details info read`)
	nameWord = lazy.Compile(`[A-Z]?[a-z0-9]+|[A-Z]+`)
)

// intentOf reads a name such as addNote, order.create or delete_users_by_pk. The noun is folded and singular.
func intentOf(name string) (does verb, noun string) {
	named := nameWord.FindAllString(name, -1)
	for i, word := range named {
		word = strings.ToLower(word)
		switch {
		case does != unknownVerb && (word == "to" || word == "from") && i+1 < len(named):
			// removeTagFromNote does something unknown to a note.
			_, noun = intentOf(strings.Join(named[i+1:], "_"))
			return unknownVerb, noun
		case does == unknownVerb && verbs[word] != unknownVerb:
			does = verbs[word]
		case !fillerWords[word] && ledger.Singular(word) != noun:
			noun += word
		}
	}
	return does, ledger.Singular(noun)
}

// argumentGroups are the arguments that only hold an item's fields.
var argumentGroups = words.NewSet(`input data object patch set where pkcolumns attributes values params changes`)

// flatten returns an operation's arguments as the fields of one item.
func flatten(arguments *tree.Object, noun string) *tree.Object {
	fields := &tree.Object{}
	for name, value := range arguments.All() {
		folded := ledger.Fold(name)
		isGroup := argumentGroups[strings.TrimPrefix(folded, noun)] || folded == noun
		if group := tree.AsObject(value); group != nil && isGroup {
			for inner, member := range flatten(group, noun).All() {
				fields.Set(inner, member)
			}
			continue
		}
		if folded == noun+"id" {
			name = "id"
		}
		fields.Set(name, value)
	}
	return fields
}

// An operation is one call of a protocol that names its operations.
type operation struct {
	origin string
	does   verb
	noun   string
	fields *tree.Object
}

func newOperation(r Request, name string, arguments *tree.Object) operation {
	does, noun := intentOf(name)
	return operation{origin: addressOf(r.URL).origin, does: does, noun: noun, fields: flatten(arguments, noun)}
}

func (o operation) collectionKey() string { return o.origin + "#" + o.noun }

// asCreate returns the creation of a copy: the original's fields, the operation's own over them, and no id.
func (o operation) asCreate(like []*tree.Object) operation {
	fields := &tree.Object{}
	at := slices.IndexFunc(like, func(item *tree.Object) bool { return item.Text("id") == o.fields.Text("id") })
	if at >= 0 {
		fields = tree.Clone(like[at])
	}
	for name, value := range o.fields.All() {
		fields.Set(name, value)
	}
	fields.Set("id", nil)
	o.does, o.fields = creates, fields
	return o
}

// perform notes what a held operation would do, and returns its item. like are items of its kind, and exampleID
// gives the kind of id where there are none.
func (s *Shadow) perform(o operation, like []*tree.Object, exampleID any) *tree.Object {
	if o.does == copies {
		o = o.asCreate(like)
	}
	id := o.fields.Text("id")
	collection := &ledger.Collection{Noun: o.noun}
	isUnderstood := o.noun != "" && (o.does == creates || o.does != unknownVerb && id != "")
	if isUnderstood {
		collection = s.changes.collection(o.collectionKey(), o.noun)
		collection.KeyField = collection.IDField(like)
	}
	switch {
	case o.does == creates, o.does == updates && id == "":
		return s.create(collection, o.fields, like, exampleID)
	case o.does == deletes:
		collection.Delete(id)
	default:
		collection.Change(id, ledger.Edit{Fields: o.fields, Deep: true})
	}
	if made := collection.Created(id, like); made != nil {
		return made
	}
	item := tree.Clone(o.fields)
	hasID := func(other *tree.Object) bool { return id != "" && other.Text("id") == id }
	if at := slices.IndexFunc(like, hasID); at >= 0 {
		item = like[at]
	}
	collection.Apply(id, item)
	return item
}

// madeFor returns the item that a read's arguments name, if a held write made it and none deleted it, and its
// noun. The write may have used another protocol.
func (s *Shadow) madeFor(o operation, like []*tree.Object) (item *tree.Object, noun string) {
	for _, collection := range s.changes.collections {
		if o.noun != "node" && !strings.HasSuffix(o.noun, collection.Noun) {
			continue
		}
		id := flatten(o.fields, collection.Noun).Text("id")
		if collection.HasCreated(id) && !collection.IsDeleted(id) {
			return collection.Created(id, like), collection.Noun
		}
	}
	return nil, ""
}

// argumentsIn takes a bare value for an id.
func argumentsIn(input any) *tree.Object {
	if tree.Text(input) != "" {
		return tree.Of("id", input)
	}
	return tree.AsObject(input)
}

// itemsIn returns the items of a call's result, which is a list of them or one.
func itemsIn(result any, noun string) []*tree.Object {
	if list, ok := ledger.FindList(result, noun); ok {
		return list.Items
	}
	if item := tree.AsObject(result); item.Has("id") {
		return []*tree.Object{item}
	}
	return nil
}

// patchResult applies the held writes of a call's collection, if it still has one, to its result.
func (s *Shadow) patchResult(call operation, result any) any {
	collection := s.changes.collections[call.collectionKey()]
	if collection == nil {
		return result
	}
	if item := tree.AsObject(result); item.Has("id") {
		collection.Apply(item.Text("id"), item)
		return item
	}
	patched, _ := planList(collection.Patch, call.noun, ledger.ViewOf(call.fields)).patch(result)
	return patched
}
