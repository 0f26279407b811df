package shadow

import (
	"net/http"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// A document is JSON at an address of its own, such as a user's settings, that held writes stored or changed.
type document struct {
	// whole is what was stored, or nil if the server's document was only edited.
	whole any
	// onlyIfMissing is for a PUT that may have edited an item, and stored a document only if there was none.
	onlyIfMissing bool
	edits         ledger.Collection
}

func (c *changes) store(at address, d *document) {
	c.touched = true
	if c.documents == nil {
		c.documents = map[string]*document{}
	}
	c.documents[at.key()] = d
}

// editsDocument reports whether a POST goes to a document that was read, and carries that document's fields.
func (s *Shadow) editsDocument(w restWrite) bool {
	answer, isRead := s.seen.latest(w.at)
	if !isRead {
		return false
	}
	if _, isList := ledger.FindList(answer, w.at.noun()); isList {
		if _, isBare := w.sent.([]any); isBare {
			return !ledger.IsPlural(w.at.last())
		}
		_, sendsList := ledger.FindList(w.sent, w.at.noun())
		return sendsList && mostlyWithin(tree.AsObject(w.sent), tree.AsObject(answer))
	}
	item, _ := ledger.FindItem(answer, w.at.noun())
	return mostlyWithin(fieldsOf(w, w.at.noun()), item)
}

func (s *Shadow) storeDocument(w restWrite) (Answer, bool) {
	if w.sent == nil {
		return Answer{}, false
	}
	stored := s.changes.documents[w.at.key()]
	fields := fieldsOf(w, w.at.noun())
	switch {
	case w.Method == http.MethodPut && !w.isForm, w.Method == http.MethodPost && fields == nil:
		stored = &document{whole: w.sent}
	case fields == nil:
		return Answer{}, false
	default:
		if stored == nil {
			stored = &document{}
		}
		stored.edits.Change("", ledger.Edit{Fields: fields, Deep: w.Method == http.MethodPatch})
	}
	s.changes.store(w.at, stored)
	answer, isRead := s.seen.latest(w.at)
	if isRead {
		s.changes.noteChosenIDs(w.sent, answer)
	} else {
		answer = tree.Clone(w.sent)
	}
	return answerJSON(http.StatusOK, stored.applyTo(answer, w.at.noun())), true
}

// applyTo returns the server's answer with the document as held writes have left it.
func (d *document) applyTo(answer any, noun string) any {
	_, isList := answer.([]any)
	_, storedList := d.whole.([]any)
	if isList && !storedList {
		return answer // the write was about a part of the list, and it is not known which
	}
	if d.whole != nil {
		answer = replaceAt(answer, d.placeIn(answer, noun), tree.Clone(d.whole))
	}
	if item, _ := ledger.FindItem(answer, noun); item != nil {
		d.edits.Apply("", item)
	}
	return answer
}

// placeIn returns where the document lies in an answer: within an envelope, unless it was stored with one.
func (d *document) placeIn(answer any, noun string) []string {
	_, path := ledger.FindItem(answer, noun)
	if _, isList := d.whole.([]any); isList {
		path = nil
		if list, ok := ledger.FindList(answer, noun); ok {
			path = list.Path
		}
	}
	if len(path) > 0 && tree.AsObject(d.whole).Has(path[0]) {
		return nil
	}
	return path
}

func (d *document) plan(noun string) plan {
	todo := plan{patch: func(answer any) (any, int) { return d.applyTo(answer, noun), 0 }}
	if d.whole != nil {
		stored := answerJSON(http.StatusOK, d.applyTo(nil, noun))
		todo.ifMissing = &stored
	}
	return todo
}
