// Package ledger keeps what held writes would have done to collections of items, and applies that to what a
// server answers. It knows no protocol. Start at [Collection]. Nothing here is safe for concurrent use.
package ledger

import (
	"slices"
	"time"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// A Collection is the held changes to the items of one kind, such as the notes at /api/notes.
type Collection struct {
	// Noun names one item, folded and in the singular.
	Noun string
	// KeyField is the field whose value addresses an item, once a read has shown which it is.
	KeyField string

	created []*creation
	edits   map[string][]Edit
	deleted map[string]bool
}

// An Edit is one held change to an item.
type Edit struct {
	Fields *tree.Object
	// Deep merges nested objects, as PATCH does. Otherwise they are replaced.
	Deep bool
}

// A creation is an item that exists only here.
type creation struct {
	id   any
	item *tree.Object
	at   time.Time
	// complete is true once items of the server have shown which fields the write left out.
	complete bool
}

// Create adds an item with the fields that were sent, and returns it as a server might. like are items of its kind.
func (c *Collection) Create(id any, sent *tree.Object, like []*tree.Object, now time.Time) *tree.Object {
	made := &creation{id: id, item: tree.Clone(sent), at: now}
	made.item.Set(c.IDField(like), id)
	c.created = append(c.created, made)
	return c.render(made, like)
}

// Change notes an edit of the item with this key.
func (c *Collection) Change(key string, edit Edit) {
	if c.edits == nil {
		c.edits = map[string][]Edit{}
	}
	c.edits[key] = append(c.edits[key], edit)
}

// Delete notes that the item with this key is gone.
func (c *Collection) Delete(key string) {
	if c.deleted == nil {
		c.deleted = map[string]bool{}
	}
	c.deleted[key] = true
}

// IsDeleted reports whether a held write deleted the item.
func (c *Collection) IsDeleted(key string) bool { return c.deleted[key] }

// IsChanged reports whether a held write edited the item.
func (c *Collection) IsChanged(key string) bool { return len(c.edits[key]) > 0 }

// Created returns the item with this key if a held write made it, deleted or not, and otherwise nil.
func (c *Collection) Created(key string, like []*tree.Object) *tree.Object {
	at := c.indexOfCreated(key)
	if at < 0 {
		return nil
	}
	return c.render(c.created[at], like)
}

// HasCreated reports whether a held write made the item with this key.
func (c *Collection) HasCreated(key string) bool { return c.indexOfCreated(key) >= 0 }

func (c *Collection) indexOfCreated(key string) int {
	return slices.IndexFunc(c.created, func(made *creation) bool { return tree.Text(made.id) == key })
}

func (c *Collection) render(made *creation, like []*tree.Object) *tree.Object {
	if !made.complete && len(like) > 0 {
		idField := c.IDField(like)
		item := filler{idField: idField, id: made.id, now: made.at}.blank(like)
		merge(item, Edit{Fields: made.item, Deep: true})
		item.Set(idField, made.id)
		made.item, made.complete = item, true
	}
	item := tree.Clone(made.item)
	c.Apply(tree.Text(made.id), item)
	return item
}

// Apply makes the held edits of the item with this key to item.
func (c *Collection) Apply(key string, item *tree.Object) {
	for _, edit := range c.edits[key] {
		merge(item, edit)
	}
}

// merge keeps a value of the server where the write gave it in another form, such as an id for an object.
func merge(item *tree.Object, edit Edit) {
	for name, sent := range edit.Fields.All() {
		old := item.Get(name)
		switch {
		case edit.Deep && tree.AsObject(old) != nil && tree.AsObject(sent) != nil:
			merge(tree.AsObject(old), Edit{Fields: tree.AsObject(sent), Deep: true})
		case sameForm(old, sent):
			item.Set(name, asTypeOf(old, tree.Clone(sent)))
		}
	}
}

func sameForm(old, sent any) bool {
	if old == nil || sent == nil {
		return true
	}
	oldList, oldIsList := old.([]any)
	sentList, sentIsList := sent.([]any)
	if oldIsList && sentIsList {
		return len(oldList) == 0 || len(sentList) == 0 || sameForm(oldList[0], sentList[0])
	}
	return oldIsList == sentIsList && (tree.AsObject(old) == nil) == (tree.AsObject(sent) == nil)
}
