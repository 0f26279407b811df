package ledger

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

var separators = strings.NewReplacer("_", "", "-", "", "$", "", "@", "", ".", "", " ", "")

// Fold returns a name in a form that is the same for total_count, totalCount and total-count.
func Fold(name string) string { return strings.ToLower(separators.Replace(name)) }

// Singular returns the folded noun for one item: "order" for "Orders".
func Singular(name string) string { return inflection.Singular(Fold(name)) }

// IsPlural reports whether a name is that of several things.
func IsPlural(name string) bool { return Singular(name) != Fold(name) }

var (
	// idNames identify an item, the likeliest first.
	idNames = []string{"id", "uuid", "uid", "pk", "guid"}
	// aliasNames may stand for an item in an address, in place of its id.
	aliasNames = []string{"number", "iid", "slug", "key", "name", "code"}
)

// IDField returns the field that identifies these items, which is "id" unless they show another.
func (c *Collection) IDField(like []*tree.Object) string {
	if len(like) == 0 {
		return "id"
	}
	for _, wanted := range slices.Concat(idNames, []string{c.Noun + "id"}) {
		for name, value := range like[0].All() {
			if Fold(name) == wanted && tree.Text(value) != "" {
				return name
			}
		}
	}
	return "id"
}

// FieldHolding returns the identifying field of item whose value is key, or "".
func (c *Collection) FieldHolding(item *tree.Object, key string) string {
	// An alias comes first: where number and id agree by chance, the address is more likely the number's.
	for _, wanted := range slices.Concat(aliasNames, idNames, []string{c.Noun + "id"}) {
		for name, value := range item.All() {
			if Fold(name) == wanted && tree.Text(value) == key {
				return name
			}
		}
	}
	return ""
}

// KeyOf returns the key under which held writes know an item of the server, or "" if they do not, or not surely.
func (c *Collection) KeyOf(item *tree.Object) string {
	if c.KeyField != "" {
		return c.known(item.Text(c.KeyField))
	}
	id := item.Text(c.IDField([]*tree.Object{item}))
	for name, value := range item.All() {
		alias := tree.Text(value)
		if !slices.Contains(aliasNames, Fold(name)) || alias == id {
			continue
		}
		_, isNumber := value.(json.Number)
		if isNumber && id != "" {
			return "" // /issues/2 may be the item with that id, or the one with that number
		}
		if (id == "" || !isDigits(alias)) && c.known(alias) != "" {
			return alias
		}
	}
	return c.known(id)
}

func (c *Collection) known(key string) string {
	if c.IsChanged(key) || c.IsDeleted(key) {
		return key
	}
	return ""
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
