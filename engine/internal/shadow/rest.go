package shadow

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

func (s *Shadow) fakeREST(r Request) (Answer, bool) {
	if r.Chatter {
		return Answer{}, false
	}
	w := s.restated(r)
	flags := s.flagsAt(w.at)
	answer, ok := s.carryOut(w)
	if !ok && flags != nil && r.Method != http.MethodGet {
		answer, ok = answerJSON(http.StatusOK, tree.Of()), true
	}
	return flagged(answer, flags), ok
}

func (s *Shadow) carryOut(w restWrite) (Answer, bool) {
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
	seen := s.surveyAround(at)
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
	seen := s.surveyAround(at)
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
	collection.KeyField = cmp.Or(collection.KeyField, s.surveyAround(at).keyField)
	return collection
}

func (s *Shadow) createItem(w restWrite) (Answer, bool) {
	seen := s.survey(w.at)
	fields := fieldsOf(w, w.at.noun())
	isUnlike := len(seen.items) > 0 && !mostlyWithin(fields, seen.items[0])
	isCommand := ledger.AsksForPage(fields) || fields.Has("action") || fields.Has("ids")
	isNoItem := isCommand && (isUnlike || len(seen.items) == 0)
	switch {
	case fields == nil, isNoItem, w.isForm && (!seen.isList || isUnlike):
		return Answer{}, false
	case !s.isCollection(w.at):
		return answerJSON(http.StatusOK, w.sent), true
	}
	key := w.at.key()
	if seen.sharesNothingWith(fields) {
		key += " unlisted" // it can be opened, but in the list it would be a blank row
	}
	collection := s.changes.collection(key, w.at.noun())
	seen.addParent(fields, w.at)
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
	location := w.at.child(item.Text(idField)).url()
	if strings.HasSuffix(w.URL.Path, "/") {
		location += "/"
	}
	answer.Header.Set("Location", location)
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
