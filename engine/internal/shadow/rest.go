package shadow

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// A restWrite is a held write to a collection, to one of its items, or to a document.
type restWrite struct {
	Request
	at address
	// sent is the body's JSON, or its form.
	sent   any
	isForm bool
	// hasVerb is true if the address named the verb. Method and at are then those that REST would have.
	hasVerb bool
}

// restated returns a write with the method and address that plain REST would give it.
func (s *Shadow) restated(r Request) restWrite {
	w := restWrite{Request: r, at: addressOf(r.URL), sent: jsonOf(r)}
	form := formOf(r)
	if w.sent == nil && form != nil {
		w.sent, w.isForm = form, true
	}
	if r.Method == http.MethodPost {
		w.Method = strings.ToUpper(cmp.Or(r.Header.Get("X-HTTP-Method-Override"), form.Text("_method"), r.Method))
	}
	named := routeOf(w.at, argumentsOf(r))
	_, isRead := s.seen.latest(w.at) // then it is a thing's address, as /change-log is
	methodSaysLess := w.Method == http.MethodPost || w.Method == http.MethodGet || w.Method == named.method ||
		w.Method == http.MethodPut && named.method == http.MethodPatch
	if named.isWrite() && methodSaysLess && !isRead {
		w.Method, w.at, w.hasVerb = named.method, named.target(), true
		return w
	}
	if w.Method == http.MethodPost {
		return w
	}
	id := strings.TrimPrefix(r.URL.Query().Get("id"), "eq.")
	if seen := s.survey(w.at); id == "" && seen.isList {
		collection := ledger.Collection{Noun: seen.noun}
		id = fieldsOf(w, seen.noun).Text(collection.IDField(seen.items))
	}
	if id != "" && id != w.at.last() {
		w.at = w.at.child(id)
	}
	return w
}

func (s *Shadow) fakeREST(r Request) (Answer, bool) {
	if r.Chatter {
		return Answer{}, false
	}
	w := s.restated(r)
	isItem := s.isItem(w.at) || w.hasVerb && w.Method != http.MethodPost
	switch {
	case w.Method == http.MethodDelete:
		return s.deleteItem(w, isItem), true
	case !slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, w.Method):
		return Answer{}, false
	case isItem && w.Method != http.MethodPost, isItem && s.editsItem(w):
		return s.updateItem(w)
	case w.hasVerb:
	case w.Method != http.MethodPost, s.editsDocument(w):
		return s.storeDocument(w)
	case s.isItem(w.at.parent()) && !s.isCollection(w.at):
		// An action such as /notes/41/archive. What it does is unknown, so the item comes back as it is.
		item, wrap := s.itemAt(w.at.parent())
		return answerJSON(http.StatusOK, wrap(item)), item != nil
	}
	return s.createItem(w)
}

// isItem reports whether an address is that of one item of a collection.
func (s *Shadow) isItem(at address) bool {
	if s.creatorOf(at) != nil {
		return true
	}
	seen := s.survey(at.parent())
	if seen.find(at.last()) != nil {
		return true
	}
	if _, isRead := s.seen.latest(at); isRead {
		return false // it was read, and nothing in it is its id
	}
	return looksLikeID(at.last()) && (seen.isList || ledger.IsPlural(at.parent().last()))
}

func (s *Shadow) isCollection(at address) bool {
	return s.survey(at).isList || ledger.IsPlural(at.last())
}

// editsItem reports whether a POST to an item's address carries only fields of that item.
func (s *Shadow) editsItem(w restWrite) bool {
	item, _ := s.itemAt(w.at)
	return mostlyWithin(fieldsOf(w, w.at.parent().noun()), item)
}

func mostlyWithin(sent, known *tree.Object) bool {
	shared := 0
	for name := range sent.All() {
		if known.Has(name) {
			shared++
		}
	}
	return shared > 0 && 2*shared >= sent.Len()
}

// fieldsOf returns the fields that a write gives, from within {"note": …} or {"data": …}, or nil.
func fieldsOf(w restWrite, noun string) *tree.Object {
	if operations, isPatch := tree.Objects(w.sent); isPatch && w.Method == http.MethodPatch {
		return fieldsOfJSONPatch(operations)
	}
	sent := tree.AsObject(w.sent)
	if item, path := ledger.FindItem(sent, noun); len(path) == 1 && sent.Len() == 1 {
		return item
	}
	return sent
}

// fieldsOfJSONPatch reads the operations of RFC 6902 that set a top-level field, and is nil if there is another.
func fieldsOfJSONPatch(operations []*tree.Object) *tree.Object {
	fields := &tree.Object{}
	for _, operation := range operations {
		name := strings.TrimPrefix(operation.Text("path"), "/")
		sets := slices.Contains([]string{"add", "replace", "remove"}, operation.Text("op"))
		if !sets || strings.ContainsAny(name, "/~") {
			return nil
		}
		fields.Set(name, operation.Get("value"))
	}
	return fields
}

// creatorOf returns the collection in which a held write made the item at this address, or nil. The item may have
// been made at another address, such as /projects/7/notes for /notes/ID.
func (s *Shadow) creatorOf(at address) *ledger.Collection {
	if own := s.changes.collections[at.parent().key()]; own != nil && own.HasCreated(at.last()) {
		return own
	}
	for _, collection := range s.changes.collections {
		if collection.Noun == at.parent().noun() && collection.HasCreated(at.last()) && s.ids.In(at.last()) {
			return collection
		}
	}
	return nil
}

// itemAt returns an item as held writes have left it, or nil if it was never seen, and its envelope.
func (s *Shadow) itemAt(at address) (*tree.Object, envelope) {
	seen := s.survey(at.parent())
	if creator := s.creatorOf(at); creator != nil {
		return creator.Created(at.last(), seen.items), seen.envelope()
	}
	item := seen.find(at.last())
	if collection := s.changes.collections[at.parent().key()]; collection != nil && item != nil {
		collection.Apply(at.last(), item)
	}
	return item, seen.envelope()
}

// collectionOf returns the collection that takes the changes to the item at this address.
func (s *Shadow) collectionOf(at address) *ledger.Collection {
	if creator := s.creatorOf(at); creator != nil {
		s.changes.touched = true
		return creator
	}
	collection := s.changes.collection(at.parent().key(), at.parent().noun())
	collection.KeyField = cmp.Or(collection.KeyField, s.survey(at.parent()).keyField)
	return collection
}

func (s *Shadow) createItem(w restWrite) (Answer, bool) {
	seen := s.survey(w.at)
	fields := fieldsOf(w, w.at.noun())
	isUnlike := len(seen.items) > 0 && !mostlyWithin(fields, seen.items[0])
	isSearch := ledger.AsksForPage(fields) && (isUnlike || len(seen.items) == 0)
	switch {
	case fields == nil, isSearch, w.isForm && (!seen.isList || isUnlike):
		return Answer{}, false
	case !s.isCollection(w.at):
		return answerJSON(http.StatusOK, w.sent), true
	}
	collection := s.changes.collection(w.at.key(), w.at.noun())
	item := s.create(collection, fields, seen.items, nil)
	idField := collection.IDField(seen.items)
	wrapped := s.wrapFor(w, seen)(item)
	if w.hasVerb {
		// Such APIs answer 200, and some give only the new id.
		if envelope := tree.AsObject(wrapped); envelope != nil {
			envelope.Set(idField, item.Get(idField))
		}
		return answerJSON(http.StatusOK, wrapped), true
	}
	answer := answerJSON(http.StatusCreated, wrapped)
	answer.Header.Set("Location", w.at.child(item.Text(idField)).url())
	return answer, true
}

func (s *Shadow) updateItem(w restWrite) (Answer, bool) {
	fields := fieldsOf(w, w.at.parent().noun())
	if fields == nil {
		item, wrap := s.itemAt(w.at)
		return answerJSON(http.StatusOK, wrap(item)), item != nil
	}
	if w.hasVerb {
		fields = renamed(fields)
	}
	collection := s.collectionOf(w.at)
	collection.Change(w.at.last(), ledger.Edit{Fields: fields, Deep: w.Method != http.MethodPut})
	item, _ := s.itemAt(w.at)
	if item == nil {
		item = tree.Of("id", idValue(w.at.last()))
		collection.Apply(w.at.last(), item)
		if w.Method == http.MethodPut && !w.isForm {
			s.changes.store(w.at, &document{whole: w.sent, onlyIfMissing: true})
		}
	}
	return answerJSON(http.StatusOK, s.wrapFor(w, s.survey(w.at.parent()))(item)), true
}

// deleteItem answers with the item, since a client that wants no content ignores it and one that parses it needs it.
func (s *Shadow) deleteItem(w restWrite, isItem bool) Answer {
	delete(s.changes.documents, w.at.key())
	if !isItem {
		s.deleteListed(w)
		return answerJSON(http.StatusOK, tree.Of())
	}
	item, wrap := s.itemAt(w.at)
	s.collectionOf(w.at).Delete(w.at.last())
	if item == nil {
		item = tree.Of("id", idValue(w.at.last()))
	}
	return answerJSON(http.StatusOK, wrap(item))
}

// deleteListed notes a DELETE to a collection that lists its items, as {"ids": [1, 2]} or as a bare list.
func (s *Shadow) deleteListed(w restWrite) {
	ids, _ := w.sent.([]any)
	if ids == nil {
		ids, _ = tree.AsObject(w.sent).Get("ids").([]any)
	}
	for _, id := range ids {
		if key := tree.Text(id); key != "" {
			s.collectionOf(w.at.child(key)).Delete(key)
		}
	}
}

// idValue returns an address's id as the number or string that it would be in JSON.
func idValue(id string) any {
	if value, ok := tree.Parse([]byte(id)); ok && strings.Trim(id, "0123456789") == "" {
		return value
	}
	return id
}

// wrapFor returns the envelope for the answer to a write: that of the reads, or else the write's own.
func (s *Shadow) wrapFor(w restWrite, seen survey) envelope {
	wantsRows := strings.Contains(w.Header.Get("Prefer"), "return=representation") &&
		!strings.Contains(w.Header.Get("Accept"), "object")
	if wantsRows && seen.isList && len(seen.listPath) == 0 {
		return func(item *tree.Object) any { return []any{item} }
	}
	if seen.isList || len(seen.items) > 0 {
		return seen.envelope()
	}
	sent := tree.AsObject(w.sent)
	if _, path := ledger.FindItem(sent, seen.noun); len(path) == 1 && sent.Len() == 1 {
		return under(path)
	}
	return s.usualEnvelope(w.at.origin)
}
