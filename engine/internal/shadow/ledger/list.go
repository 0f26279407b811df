package ledger

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/text/lazy"
)

var (
	// listName is where envelopes keep their items, if not under the collection's own name.
	listName = lazy.Compile(`^(data|items|results?|rows|records|content|value|list|docs|entries|nodes|objects|` +
		`elements|payload|embedded|hydra:member|member|response|json)$`)
	// metaName is where envelopes keep their counts.
	metaName  = lazy.Compile(`^(meta|metadata|pagination|paging|page|pageinfo)$`)
	totalName = lazy.Compile(`^(hydra:|odata)?(total|count|totalcount|` +
		`total(items|elements|results|records|rows|docs|entries|size)|(item|record)s?(count|total))$`)
)

// maxEnvelopeDepth covers {"result": {"data": {"items": […]}}}.
const maxEnvelopeDepth = 3

// A List is the items within an answer, and the envelope around them.
type List struct {
	Items []*tree.Object
	// Path are the keys that lead to the items, none for a bare list.
	Path []string

	// holders are the objects on that path. The first holds the whole answer.
	holders []*tree.Object
	noun    string
}

// FindList finds the items of an answer about noun. It reports false unless there is exactly one place for them.
func FindList(answer any, noun string) (*List, bool) {
	found := listsIn(answer, List{holders: []*tree.Object{tree.Of("", answer)}, noun: noun})
	if len(found) != 1 {
		return nil, false
	}
	return &found[0], true
}

func listsIn(value any, at List) []List {
	if items, isList := tree.Objects(value); isList {
		at.Items = items
		return []List{at}
	}
	envelope := tree.AsObject(value)
	if len(at.Path) == maxEnvelopeDepth || envelope.Has("id") {
		return nil // with an id it is an item, whatever lists it has
	}
	var found []List
	for key, member := range envelope.All() {
		if listName.MatchString(Fold(key)) || Singular(key) == at.noun {
			inner := at
			inner.Path = slices.Concat(at.Path, []string{key})
			inner.holders = slices.Concat(at.holders, []*tree.Object{envelope})
			found = append(found, listsIn(member, inner)...)
		}
	}
	return found
}

// HasOtherTotal reports whether a "total" beside the items is something else than their number, such as a sum of
// money: it differs from that, and nothing shows that the items are only one page.
func (l *List) HasOtherTotal(view View) bool {
	const shortestPage = 10
	envelope := l.holders[len(l.holders)-1]
	if !envelope.Has("total") || view.paged || len(l.Items) >= shortestPage || AsksForPage(envelope) {
		return false
	}
	return envelope.Text("total") != strconv.Itoa(len(l.Items))
}

// Answer returns the whole answer with the list's present items, and its counts moved by growth.
func (l *List) Answer(growth int) any {
	items := make([]any, len(l.Items))
	for i, item := range l.Items {
		items[i] = item
	}
	key := ""
	if len(l.Path) > 0 {
		key = l.Path[len(l.Path)-1]
	}
	l.holders[len(l.holders)-1].Set(key, items)
	for _, envelope := range l.holders[1:] {
		MoveCounts(envelope, l.noun, growth)
	}
	return l.holders[0].Get("")
}

// MoveCounts adds growth to the counts in an envelope. None goes below zero.
func MoveCounts(envelope *tree.Object, noun string, growth int) {
	for key, value := range envelope.All() {
		name := Fold(key)
		if metaName.MatchString(name) {
			MoveCounts(tree.AsObject(value), noun, growth)
		}
		number, _ := value.(json.Number)
		count, err := number.Int64()
		isCount := totalName.MatchString(name) || name == noun+"scount" || name == "total"+noun+"s"
		if isCount && err == nil {
			envelope.Set(key, tree.Number(max(0, count+int64(growth))))
		}
	}
}

// Revise returns a page of the server's items without the deleted ones and with the edited ones changed, and by
// how much the view's count has grown. It changes the items in place.
func (c *Collection) Revise(items []*tree.Object, view View) (revised []*tree.Object, growth int) {
	for _, item := range items {
		key := c.KeyOf(item)
		heldBefore := view.Holds(item)
		c.Apply(key, item)
		if c.IsDeleted(key) || heldBefore && !view.Holds(item) {
			growth--
			continue
		}
		revised = append(revised, item)
	}
	return revised, growth
}

// Patch is [Collection.Revise] for the collection's own list, which also gains the created items.
func (c *Collection) Patch(items []*tree.Object, view View) (patched []*tree.Object, growth int) {
	var added []*tree.Object
	for _, made := range c.created {
		item := c.render(made, items)
		if !c.IsDeleted(tree.Text(made.id)) && view.Holds(item) {
			added = append(added, item)
		}
	}
	newestFirst := c.descends(items)
	patched, growth = c.Revise(items, view)
	if view.IsWhole() {
		growth = -c.deletedOnServer() // those on other pages count too
	}
	growth += len(added)
	switch {
	case view.later:
		return patched, growth
	case newestFirst:
		slices.Reverse(added)
		return append(added, patched...), growth
	}
	return append(patched, added...), growth
}

func (c *Collection) deletedOnServer() int {
	count := 0
	for key := range c.deleted {
		if !c.HasCreated(key) {
			count++
		}
	}
	return count
}

// descends reports whether the items' ids are numbers that go down.
func (c *Collection) descends(items []*tree.Object) bool {
	if len(items) < 2 {
		return false
	}
	field := c.IDField(items)
	first, last := items[0].Text(field), items[len(items)-1].Text(field)
	return isDigits(first) && isDigits(last) && cmp.Or(len(first)-len(last), cmp.Compare(first, last)) > 0
}

// FindItem returns the one item within an answer about noun, and the keys that lead to it. The item is nil if the
// answer is no object.
func FindItem(answer any, noun string) (item *tree.Object, path []string) {
	item = tree.AsObject(answer)
	for len(path) < maxEnvelopeDepth && !item.Has("id") {
		var inner []string
		for key, member := range item.All() {
			name := Fold(key)
			if tree.AsObject(member) != nil && (name == noun || name == "item" || listName.MatchString(name)) {
				inner = append(inner, key)
			}
		}
		if len(inner) != 1 {
			break
		}
		item, path = item.Object(inner[0]), append(path, inner[0])
	}
	return item, path
}
