package ledger

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
	"github.com/theseus/theseus/internal/text/lazy"
)

var (
	// stampName is a field that a server sets to the present time.
	stampName = lazy.Compile(`^(date|time|last)?(creat|updat|modif|insert|chang|add)|^timestamp$`)
	// choiceName is a field with a few values, of which a new item surely has one.
	choiceName = lazy.Compile(`(state|status|type|typename|kind|role|priority|visibility|currency|object)$`)
	// ownerName is a field that a server sets to the signed-in user.
	ownerName = lazy.Compile(`^(user|owner|author|creator|createdby)(id)?$`)

	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly}
)

// maxExamples is how many items are enough to learn from.
const maxExamples = 200

// A filler gives a new item the fields that its write left out. Each has its type, and no other item's content.
type filler struct {
	idField string
	id      any
	now     time.Time
	// likeID is the id of the item whose values are the examples.
	likeID string
}

func (f filler) blank(like []*tree.Object) *tree.Object {
	if f.likeID == "" {
		f.likeID = like[0].Text(f.idField)
	}
	// Two reads may have asked for different fields of the same items.
	var names []string
	examples := map[string][]any{}
	for _, other := range like[:min(len(like), maxExamples)] {
		for name, value := range other.All() {
			if examples[name] == nil {
				names = append(names, name)
			}
			examples[name] = append(examples[name], value)
		}
	}
	item := &tree.Object{}
	for _, name := range names {
		isOptional := !like[0].Has(name) && len(examples[name]) == 1 && len(like) > 2
		if !isOptional {
			item.Set(name, f.value(Fold(name), examples[name]))
		}
	}
	return item
}

func (f filler) value(name string, examples []any) any {
	if slices.Contains(examples, nil) {
		return nil
	}
	usual, times := commonest(examples)
	if ownerName.MatchString(name) && times == len(examples) {
		return tree.Clone(usual)
	}
	switch example := examples[0].(type) {
	case *tree.Object:
		like, ok := tree.Objects(examples)
		if !ok {
			return nil
		}
		return f.blank(like)
	case []any:
		return []any{}
	case bool:
		return len(examples) > 1 && times == len(examples) && example
	case json.Number:
		return f.number(name, example, usual)
	case string:
		return f.text(name, example, usual)
	}
	return nil
}

func (f filler) number(name string, example json.Number, usual any) any {
	switch {
	case stampName.MatchString(name) && len(example) == len(tree.Number(f.now.UnixMilli())):
		return tree.Number(f.now.UnixMilli())
	case stampName.MatchString(name) && len(example) == len(tree.Number(f.now.Unix())):
		return tree.Number(f.now.Unix())
	case choiceName.MatchString(name):
		return usual
	case slices.Contains(aliasNames, name):
		return asTypeOf(example, tree.Text(f.id))
	}
	return tree.Number(0)
}

func (f filler) text(name, example string, usual any) any {
	for _, layout := range timeLayouts {
		if _, err := time.Parse(layout, example); err == nil {
			return f.now.UTC().Format(layout) // a page may fail on a date that is empty
		}
	}
	place, isOwnAddress := strings.CutSuffix(strings.TrimSuffix(example, "/"), "/"+f.likeID)
	switch {
	case isOwnAddress:
		return place + "/" + tree.Text(f.id) + example[len(place+"/"+f.likeID):]
	case choiceName.MatchString(name):
		return usual
	case name == "slug" || name == "key" || slices.Contains(idNames, name):
		return tree.Text(f.id)
	}
	return ""
}

func commonest(values []any) (value any, times int) {
	counts := map[string]int{}
	for _, candidate := range values {
		text := string(tree.Encode(candidate))
		counts[text]++
		if counts[text] > times {
			value, times = candidate, counts[text]
		}
	}
	return value, times
}

// asTypeOf converts text to the number or bool that the server keeps in its place, as a form sends only text.
func asTypeOf(old, sent any) any {
	text, isText := sent.(string)
	if !isText {
		return sent
	}
	switch old.(type) {
	case json.Number:
		parsed, _ := tree.Parse([]byte(text))
		if number, ok := parsed.(json.Number); ok {
			return number
		}
	case bool:
		if value, err := strconv.ParseBool(text); err == nil {
			return value
		}
	}
	return sent
}
