package shadow

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/text/lazy"
)

// A selector fills a GraphQL selection from an item. With no schema, a field that the item lacks goes by its name.
type selector struct {
	call *graphQLCall
	seen graph
	noun string
}

var flagField = lazy.Compile(`^(is|has|can|viewerCan|viewerHas)[A-Z_]`)

// result fills a root field, which is either the item or a payload that holds it.
func (s selector) result(root *ast.Field, item *tree.Object) any {
	if root.Name == "__typename" {
		return "Mutation"
	}
	if len(root.SelectionSet) == 0 {
		return true
	}
	fields, _ := s.call.fields(root.SelectionSet)
	isPayload := slices.ContainsFunc(fields, func(field *ast.Field) bool { return s.holdsItem(field, item) })
	if isPayload {
		item = tree.Clone(item)
		payload := tree.Clone(item)
		payload.Set("__typename", capital(root.Name)+"Payload")
		for _, field := range fields {
			if s.holdsItem(field, item) {
				payload.Set(field.Name, wrapFor(field.Name, item))
			}
		}
		return s.object(root.SelectionSet, payload, s.noun)
	}
	return s.object(root.SelectionSet, item, s.noun)
}

func (s selector) holdsItem(field *ast.Field, item *tree.Object) bool {
	if len(field.SelectionSet) == 0 || item.Has(field.Name) {
		return false
	}
	name := strings.TrimSuffix(ledger.Singular(field.Name), "edge")
	isGeneral := isContainer(field.Name) || slices.Contains([]string{"item", "record", "result"}, name)
	return isGeneral || strings.HasSuffix(name, s.noun)
}

// wrapFor returns an item as a payload's field of this name holds it.
func wrapFor(name string, item *tree.Object) any {
	switch {
	case strings.HasSuffix(name, "Edge"):
		return tree.Of("node", item, "cursor", item.Text("id"))
	case name == "returning", name != "data" && ledger.IsPlural(name):
		return []any{item}
	}
	return item
}

func (s selector) object(selection ast.SelectionSet, item *tree.Object, noun string) *tree.Object {
	fields, typeName := s.call.fields(selection)
	filled := &tree.Object{}
	for _, field := range fields {
		value := s.field(field, item)
		if field.Name == "__typename" {
			value = cmp.Or(item.Text("__typename"), typeName, capital(noun))
		}
		// Fragments may each select a part of one object.
		if earlier := filled.Object(field.Alias); earlier != nil {
			for name, member := range tree.AsObject(value).All() {
				earlier.Set(name, member)
			}
			continue
		}
		filled.Set(field.Alias, value)
	}
	return filled
}

func (s selector) field(field *ast.Field, item *tree.Object) any {
	if len(field.SelectionSet) == 0 {
		if item.Has(field.Name) {
			return tree.Clone(item.Get(field.Name))
		}
		for name, value := range item.All() {
			if ledger.Fold(name) == ledger.Fold(field.Name) { // the item may have come from a REST API
				return tree.Clone(value)
			}
		}
		return s.scalar(field.Name, item)
	}
	_, noun := intentOf(field.Name)
	if isContainer(field.Name) {
		noun = s.noun
	}
	id := cmp.Or(item.Text(field.Name+"Id"), item.Text(field.Name+"_id"))
	if related := s.seen.byID(noun, id); related != nil {
		return s.object(field.SelectionSet, related, noun)
	}
	if item.Has(field.Name) {
		return s.nested(field, item.Get(field.Name), noun)
	}
	inner, _ := s.call.fields(field.SelectionSet)
	isConnection := slices.ContainsFunc(inner, func(f *ast.Field) bool {
		return f.Name == "edges" || f.Name == "nodes"
	})
	switch {
	case strings.HasSuffix(noun, "error") && !ledger.IsPlural(field.Name):
		return nil
	case ledger.IsPlural(field.Name) && !isConnection:
		return []any{}
	}
	return s.object(field.SelectionSet, tree.Of("id", id), noun)
}

func (s selector) nested(field *ast.Field, value any, noun string) any {
	switch value := value.(type) {
	case nil:
		return nil
	case *tree.Object:
		return s.object(field.SelectionSet, value, noun)
	case []any:
		list := []any{}
		for _, item := range value {
			list = append(list, s.nested(field, item, noun))
		}
		return list
	}
	// The write gave an id where the selection wants the object.
	related := s.seen.byID(noun, tree.Text(value))
	if related == nil {
		related = tree.Of("id", value)
	}
	return s.object(field.SelectionSet, related, noun)
}

func (s selector) scalar(name string, item *tree.Object) any {
	folded := ledger.Fold(name)
	switch {
	case slices.Contains([]string{"success", "ok", "successful", "deleted"}, folded):
		return true
	case slices.Contains([]string{"id", s.noun + "id", "deletedid", "deleted" + s.noun + "id"}, folded):
		return item.Get("id")
	case slices.Contains([]string{"createdat", "updatedat", "insertedat"}, folded):
		return time.Now().UTC().Format(time.RFC3339)
	case folded == "affectedrows":
		return tree.Number(1)
	case strings.HasSuffix(folded, "count"):
		return tree.Number(0)
	case flagField.MatchString(name):
		return false
	case folded == "errors":
		return []any{}
	}
	return nil
}

func capital(name string) string {
	if name == "" {
		return "Object"
	}
	return strings.ToUpper(name[:1]) + name[1:]
}
