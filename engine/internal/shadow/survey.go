package shadow

import (
	"maps"
	"slices"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// A survey is what the session's reads have shown of one REST collection.
type survey struct {
	noun string
	// items are those read one by one, which have the most fields, and then those of lists.
	items []*tree.Object
	// keyField is the field that an item's address holds, if one was read.
	keyField string

	isList   bool
	listPath []string
	// itemAnswer is a whole answer about one item, which lies at itemPath.
	itemAnswer any
	itemPath   []string
}

func (s *Shadow) survey(at address) survey {
	seen := survey{noun: at.noun()}
	names := ledger.Collection{Noun: seen.noun}
	for read, answer := range s.seen.recall(func(other address) bool { return other.parent().is(at) }) {
		item, path := ledger.FindItem(answer, seen.noun)
		field := names.FieldHolding(item, read.at.last())
		if field == "" {
			continue
		}
		seen.items = append(seen.items, item)
		if seen.itemAnswer == nil {
			seen.itemAnswer, seen.itemPath, seen.keyField = answer, path, field
		}
	}
	for _, answer := range s.seen.recall(at.is) {
		if list, ok := ledger.FindList(answer, seen.noun); ok {
			seen.isList, seen.listPath = true, list.Path
			seen.items = append(seen.items, list.Items...)
		}
	}
	// The items of /notes may have been read only at /projects/7/notes.
	isNarrower := func(other address) bool {
		owner := other.parent()
		return other.last() == at.last() && looksLikeID(owner.last()) && owner.parent().parent().is(at.parent())
	}
	for _, answer := range s.seen.recall(isNarrower) {
		if list, ok := ledger.FindList(answer, seen.noun); ok {
			seen.items = append(seen.items, list.Items...)
		}
	}
	return seen
}

// surveyAround surveys the collection of an item. Where no item was read alone, its key may still show which
// field addresses items: one has it as its number, and none as its id.
func (s *Shadow) surveyAround(item address) survey {
	seen := s.survey(item.parent())
	if seen.keyField != "" {
		return seen
	}
	names := ledger.Collection{Noun: seen.noun}
	holding := map[string]bool{}
	for _, other := range seen.items {
		if field := names.FieldHolding(other, item.last()); field != "" {
			holding[field] = true
		}
	}
	if len(holding) == 1 && (holding["number"] || holding["iid"]) {
		seen.keyField = slices.Collect(maps.Keys(holding))[0]
	}
	return seen
}

// sharesNothingWith reports whether a write has fields, the items have others than an id, and no other is the same.
func (seen survey) sharesNothingWith(fields *tree.Object) bool {
	if fields.Len() == 0 || len(seen.items) == 0 || seen.items[0].Len() < 2 {
		return false
	}
	for name := range fields.All() {
		if name != "id" && seen.fieldNamed(name) != "" {
			return false
		}
	}
	return true
}

// fieldNamed returns the items' own spelling of a field's name, or "".
func (seen survey) fieldNamed(name string) string {
	if len(seen.items) == 0 {
		return ""
	}
	for own := range seen.items[0].All() {
		if ledger.Fold(own) == ledger.Fold(name) {
			return own
		}
	}
	return ""
}

// addParent gives a note that is made at /projects/7/notes the project_id that its like have.
func (seen survey) addParent(fields *tree.Object, at address) {
	owner := at.parent()
	name := seen.fieldNamed(owner.parent().noun() + "id")
	if name != "" && looksLikeID(owner.last()) && !fields.Has(name) {
		fields.Set(name, owner.last())
	}
}

// find returns the item that an address with this key names, or nil.
func (seen survey) find(key string) *tree.Object {
	probe := ledger.Collection{Noun: seen.noun, KeyField: seen.keyField}
	probe.Delete(key)
	at := slices.IndexFunc(seen.items, func(item *tree.Object) bool { return probe.KeyOf(item) != "" })
	if at < 0 {
		return nil
	}
	return seen.items[at]
}

// An envelope puts an item where an API's clients look for it.
type envelope func(item *tree.Object) any

// under returns the envelope that has nothing but the item, under these keys.
func under(path []string) envelope {
	return func(item *tree.Object) any {
		for _, key := range slices.Backward(path) {
			item = tree.Of(key, item)
		}
		return item
	}
}

// envelope returns that of an item which was read, or else the one that goes with the list's.
func (seen survey) envelope() envelope {
	switch {
	case len(seen.itemPath) > 0:
		return func(item *tree.Object) any { return replaceAt(tree.Clone(seen.itemAnswer), seen.itemPath, item) }
	case seen.itemAnswer != nil, len(seen.listPath) == 0:
		return under(nil)
	case isItemKey(seen.listPath[0]):
		return under(seen.listPath[:1])
	case ledger.Singular(seen.listPath[0]) == seen.noun:
		return under([]string{seen.noun}) // {"notes": […]} goes with {"note": …}
	}
	return under(nil)
}

// isItemKey reports whether an API that keeps its lists under this key keeps single items there too.
func isItemKey(key string) bool { return slices.Contains([]string{"data", "result", "payload"}, key) }

// usualEnvelope is for a collection that was never read: {"data": …} if all other answers of the site have it.
func (s *Shadow) usualEnvelope(origin string) envelope {
	var path []string
	for _, answer := range s.seen.recall(func(at address) bool { return at.origin == origin }) {
		if !tree.AsObject(answer).Has("data") {
			return under(nil)
		}
		path = []string{"data"}
	}
	return under(path)
}

// replaceAt returns answer with value in place of what lies at path.
func replaceAt(answer any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	holder := tree.AsObject(answer)
	holder.Set(path[0], replaceAt(holder.Get(path[0]), path[1:], value))
	return holder
}
