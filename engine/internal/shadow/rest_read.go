package shadow

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// planREST plans a GET, or a read by another method whose address names a reading verb.
func (s *Shadow) planREST(r Request, madeUp bool) plan {
	var todo plan
	at, arguments := addressOf(r.URL), argumentsOf(r)
	for _, scope := range s.changes.scopesIn(r.URL.Query()) {
		at.scope = scope
		todo = todo.then(s.planInScope(r.Method, at, s.changes.outside(scope, arguments), madeUp))
	}
	if todo.local != nil {
		todo.local = new(flagged(*todo.local, s.flagsAt(at)))
	}
	return todo
}

func (s *Shadow) planInScope(method string, at address, arguments *tree.Object, madeUp bool) plan {
	view := ledger.ViewOf(arguments)
	if method == http.MethodGet {
		if todo := s.planAddress(at, view, madeUp); todo.local != nil || todo.patch != nil {
			return todo
		}
	}
	named := routeOf(at, arguments)
	if named.method != http.MethodGet {
		return plan{}
	}
	return s.planAddress(named.target(), view, madeUp)
}

func (s *Shadow) planAddress(at address, view ledger.View, madeUp bool) plan {
	parent := s.changes.collections[at.parent().key()]
	creator := s.creatorOf(at)
	stored := s.changes.documents[at.key()]
	switch {
	case creator != nil && creator.IsDeleted(at.last()), parent != nil && parent.IsDeleted(at.last()):
		return locally(notFound())
	case creator != nil:
		item, wrap := s.itemAt(at)
		return locally(answerJSON(http.StatusOK, wrap(item)))
	case stored != nil && madeUp:
		return plan{local: stored.plan(at.noun()).ifMissing}
	case madeUp:
		return s.planListOfMadeUp(at, view)
	case stored != nil && !stored.onlyIfMissing && view.IsWhole():
		return stored.plan(at.noun())
	case parent != nil && parent.IsChanged(at.last()):
		return planChangedItem(parent, at, stored)
	case parent != nil && at.last() == "count":
		return planCount(parent, view)
	}
	if change := s.changesToList(at); change != nil {
		return planList(change, at.noun(), view)
	}
	return plan{}
}

// changesToList returns what held writes do to the list at an address, or nil.
func (s *Shadow) changesToList(at address) listChange {
	own, wider := s.changes.collections[at.key()], s.widerCollection(at)
	if own == nil && wider == nil {
		return nil
	}
	return func(items []*tree.Object, view ledger.View) ([]*tree.Object, int) {
		var shrink, growth int
		if wider != nil {
			items, shrink = wider.Revise(items, view)
		}
		if own != nil {
			items, growth = own.Patch(items, view)
		}
		return items, shrink + growth
	}
}

// widerCollection returns the changes at /notes for the list at /projects/7/notes, or nil.
func (s *Shadow) widerCollection(at address) *ledger.Collection {
	if len(at.segments) < 3 || !looksLikeID(at.parent().last()) {
		return nil
	}
	return s.changes.collections[at.parent().parent().parent().child(at.last()).key()]
}

// A listChange applies held writes to a page of items, as [ledger.Collection.Patch] does.
type listChange func([]*tree.Object, ledger.View) (items []*tree.Object, growth int)

func planList(change listChange, noun string, view ledger.View) plan {
	return plan{patch: func(answer any) (any, int) {
		list, ok := ledger.FindList(answer, noun)
		if !ok {
			return answer, 0
		}
		hasOtherTotal := list.HasOtherTotal(view)
		var growth int
		list.Items, growth = change(list.Items, view)
		if hasOtherTotal {
			growth = 0
		}
		return list.Answer(growth), growth
	}}
}

func planChangedItem(in *ledger.Collection, at address, stored *document) plan {
	todo := plan{patch: func(answer any) (any, int) {
		if item, _ := ledger.FindItem(answer, in.Noun); item != nil {
			in.Apply(at.last(), item)
		}
		return answer, 0
	}}
	if stored != nil {
		todo.ifMissing = stored.plan(in.Noun).ifMissing
	}
	return todo
}

func planCount(of *ledger.Collection, view ledger.View) plan {
	return plan{patch: func(answer any) (any, int) {
		_, growth := of.Patch(nil, view)
		counts, _ := ledger.FindItem(answer, of.Noun)
		if counts == nil {
			counts = tree.Of("count", answer) // a bare number
			ledger.MoveCounts(counts, of.Noun, growth)
			return counts.Get("count"), growth
		}
		ledger.MoveCounts(counts, of.Noun, growth)
		return answer, growth
	}}
}

// planListOfMadeUp answers a list that a made-up id picks, such as /notes?id=ID or /notes/ID/comments. It takes
// its envelope from a like list of the server.
func (s *Shadow) planListOfMadeUp(at address, view ledger.View) plan {
	list := s.listLike(at)
	if list == nil {
		return plan{}
	}
	belongsToMadeUp := s.ids.In(at.url())
	isLeftOut := func(item *tree.Object) bool { return belongsToMadeUp || view.IsLater() || !view.Holds(item) }
	list.Items = slices.DeleteFunc(list.Items, isLeftOut)
	if change := s.changesToList(at); change != nil {
		list.Items, _ = change(list.Items, view)
	}
	const everything = 1 << 30 // takes each count to zero
	list.Answer(-everything)
	answer := answerJSON(http.StatusOK, list.Answer(len(list.Items)))
	count := strconv.Itoa(len(list.Items))
	answer.Header.Set("X-Total-Count", count)
	answer.Header.Set("Content-Range", strings.ToLower(at.last())+" */"+count)
	return locally(answer)
}

func (s *Shadow) listLike(at address) *ledger.List {
	for _, answer := range s.seen.recall(at.resembles) {
		if list, ok := ledger.FindList(answer, at.noun()); ok {
			return list
		}
	}
	if !ledger.IsPlural(at.last()) || s.ids.In(at.last()) {
		return nil
	}
	empty, _ := ledger.FindList([]any{}, at.noun())
	return empty
}
