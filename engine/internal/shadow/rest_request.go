package shadow

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/guard/words"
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
	w.at.scope = s.scopeOf(r)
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
		sent = item
	}
	if sent == nil {
		return nil
	}
	fields := &tree.Object{}
	for name, value := range cmp.Or(sent.Object("$set"), sent).All() {
		// No server shows a password again, and what other operators do is unknown.
		if !passwordWords.HasAny(words.Split(name)) && !strings.HasPrefix(name, "$") {
			fields.Set(name, value)
		}
	}
	return fields
}

var passwordWords = words.NewSet(`password passwd passphrase`)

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
