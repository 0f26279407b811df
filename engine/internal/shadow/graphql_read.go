package shadow

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

func (s *Shadow) planGraphQL(r Request, madeUp bool) plan {
	calls, isBatch := parseGraphQL(r)
	at := addressOf(r.URL)
	if madeUp {
		return s.planQueryOfMadeUp(r, calls, isBatch)
	}
	if !slices.ContainsFunc(calls, func(call *graphQLCall) bool { return s.mayTouch(at.origin, call) }) {
		return plan{}
	}
	return plan{patch: func(answer any) (any, int) {
		answers, _ := batchOf(answer)
		for i, one := range answers[:min(len(answers), len(calls))] {
			patcher := queryPatcher{changes: s.changes, origin: at.origin, call: calls[i]}
			patcher.object(calls[i].operation.SelectionSet, one.Object("data"))
		}
		return answer, 0
	}}
}

// planQueryOfMadeUp has the server answer what it can of a query, and answers the rest alone.
func (s *Shadow) planQueryOfMadeUp(r Request, calls []*graphQLCall, isBatch bool) plan {
	alone := s.answerQueriesAlone(r, calls)
	rest := s.splitQuery(r, calls[0])
	if rest == nil {
		return locally(answerJSON(http.StatusOK, unbatch(alone, isBatch)))
	}
	return plan{body: rest, patch: func(answer any) (any, int) {
		data := tree.AsObject(answer).Object("data")
		if data == nil {
			return answer, 0
		}
		patcher := queryPatcher{changes: s.changes, origin: addressOf(r.URL).origin, call: calls[0]}
		patcher.object(calls[0].operation.SelectionSet, data)
		for alias, value := range tree.AsObject(alone[0]).Object("data").All() {
			if !data.Has(alias) {
				data.Set(alias, value)
			}
		}
		return answer, 0
	}}
}

// mayTouch reports whether a query names a kind of item that a held mutation changed.
func (s *Shadow) mayTouch(origin string, call *graphQLCall) bool {
	for word := range strings.FieldsFuncSeq(call.text, isPunctuation) {
		_, noun := intentOf(word)
		if s.changes.collections[operation{origin: origin, noun: noun}.collectionKey()] != nil {
			return true
		}
	}
	return false
}

// answerQueriesAlone answers queries that name a made-up id, and so cannot be sent. Their other root fields get
// what they got last.
func (s *Shadow) answerQueriesAlone(r Request, calls []*graphQLCall) []any {
	at := addressOf(r.URL)
	seen := s.graphSeenAt(at)
	var answers []any
	for _, call := range calls {
		data := &tree.Object{}
		roots, _ := call.fields(call.operation.SelectionSet)
		for _, root := range roots {
			o := newOperation(r, root.Name, call.arguments(root))
			fill := selector{call: call, seen: seen, noun: o.noun}
			switch made, noun := s.madeFor(o, seen.ofKind(o.noun)); {
			case made != nil:
				fill.noun = noun
				data.Set(root.Alias, fill.result(root, made))
			case o.fields.Has("ids"):
				data.Set(root.Alias, fill.nested(root, s.itemsByID(o, seen), o.noun))
			case o.fields.Has("id"):
				data.Set(root.Alias, nil)
			case len(root.Arguments) > 0:
				data.Set(root.Alias, fill.field(root, nil))
			default:
				data.Set(root.Alias, fill.field(root, s.lastDataWith(at, root.Name)))
			}
		}
		answers = append(answers, tree.Of("data", data))
	}
	return answers
}

// itemsByID returns the items that an operation lists, as far as they were seen or made.
func (s *Shadow) itemsByID(o operation, seen graph) []any {
	collection := cmp.Or(s.changes.collections[o.collectionKey()], &ledger.Collection{})
	ids, _ := o.fields.Get("ids").([]any)
	items := []any{}
	for _, id := range ids {
		key := tree.Text(id)
		item := seen.byID(o.noun, key)
		if item != nil {
			collection.Apply(key, item)
		}
		item = cmp.Or(item, collection.Created(key, seen.ofKind(o.noun)))
		if item != nil && !collection.IsDeleted(key) {
			items = append(items, item)
		}
	}
	return items
}

func (s *Shadow) lastDataWith(at address, field string) *tree.Object {
	for _, answer := range s.seen.recall(at.is) {
		if data := tree.AsObject(answer).Object("data"); data.Has(field) {
			return data
		}
	}
	return nil
}

// A queryPatcher applies held mutations to the answer to one query.
type queryPatcher struct {
	changes changes
	origin  string
	call    *graphQLCall
}

// collectionOf returns the changes to the kind of item that a field holds, or nil.
func (p queryPatcher) collectionOf(field *ast.Field, example *tree.Object) *ledger.Collection {
	_, noun := intentOf(cmp.Or(example.Text("__typename"), field.Name))
	return p.changes.collections[operation{origin: p.origin, noun: noun}.collectionKey()]
}

func (p queryPatcher) object(selection ast.SelectionSet, object *tree.Object) {
	fields, _ := p.call.fields(selection)
	for _, field := range fields {
		if len(field.SelectionSet) > 0 && object.Get(field.Alias) != nil {
			p.field(field, object)
		}
	}
}

func (p queryPatcher) field(field *ast.Field, parent *tree.Object) {
	value := parent.Get(field.Alias)
	if _, isList := value.([]any); isList {
		p.list(field, field, parent, parent)
		return
	}
	object := tree.AsObject(value)
	inner, _ := p.call.fields(field.SelectionSet)
	if !object.Has("id") {
		if at := slices.IndexFunc(inner, func(f *ast.Field) bool { return isContainer(f.Name) }); at >= 0 {
			growth := p.list(field, inner[at], object, parent)
			ledger.MoveCounts(object, "", growth)
			return
		}
	}
	p.object(field.SelectionSet, object)
	collection := p.collectionOf(field, object)
	switch id := object.Text("id"); {
	case collection == nil:
	case collection.IsDeleted(id) && len(field.Arguments) > 0:
		parent.Set(field.Alias, nil)
	case collection.IsChanged(id):
		changed := tree.Clone(object)
		collection.Apply(id, changed)
		copySelected(inner, changed, object)
	}
}

// copySelected gives an object the new values of the plain fields that the query selected.
func copySelected(fields []*ast.Field, from, to *tree.Object) {
	for _, field := range fields {
		if len(field.SelectionSet) == 0 && from.Has(field.Name) && field.Name != "id" {
			to.Set(field.Alias, from.Get(field.Name))
		}
	}
}

// list patches the items that field asks for. They lie in holder under the field at, which is field itself or a
// connection's edges or nodes. owner is the object that has field.
func (p queryPatcher) list(field, at *ast.Field, holder, owner *tree.Object) (growth int) {
	rows, isList := tree.Objects(holder.Get(at.Alias))
	if !isList {
		return 0
	}
	selection := at.SelectionSet
	if at.Name == "edges" {
		selection = p.selectionOf(at, "node")
	}
	var items []*tree.Object
	rowOf := map[*tree.Object]*tree.Object{}
	for _, row := range rows {
		item := nodeOf(at, row)
		if item == nil {
			return 0
		}
		p.object(selection, item)
		working := tree.Clone(item)
		items, rowOf[working] = append(items, working), row
	}
	var example *tree.Object
	if len(items) > 0 {
		example = items[0]
	}
	collection := p.collectionOf(field, example)
	if collection == nil {
		return 0
	}
	items, growth = collection.Patch(items, p.viewOf(field, owner))
	fields, _ := p.call.fields(selection)
	fill := selector{call: p.call, noun: collection.Noun}
	patched := []any{}
	for _, item := range items {
		row := rowOf[item]
		switch {
		case row != nil:
			copySelected(fields, item, nodeOf(at, row))
		case at.Name == "edges":
			row = fill.object(at.SelectionSet, tree.Of("node", item, "cursor", item.Text("id")), collection.Noun+"Edge")
		default:
			row = fill.object(selection, item, collection.Noun)
		}
		patched = append(patched, row)
	}
	holder.Set(at.Alias, patched)
	return growth
}

func nodeOf(list *ast.Field, row *tree.Object) *tree.Object {
	if list.Name == "edges" {
		return row.Object("node")
	}
	return row
}

func (p queryPatcher) selectionOf(parent *ast.Field, name string) ast.SelectionSet {
	var selection ast.SelectionSet
	fields, _ := p.call.fields(parent.SelectionSet)
	for _, field := range fields {
		if field.Name == name {
			selection = append(selection, field.SelectionSet...)
		}
	}
	return selection
}

// viewOf takes a list within an item, such as a project's notes, to hold only what names that item.
func (p queryPatcher) viewOf(field *ast.Field, owner *tree.Object) ledger.View {
	parameters := p.call.arguments(field)
	if owner.Has("id") {
		parameters.Set(cmp.Or(owner.Text("__typename"), "owner")+"Id", owner.Get("id"))
	}
	return ledger.ViewOf(parameters)
}
