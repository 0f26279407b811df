package policy

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/intent"
	"github.com/theseus/theseus/internal/guard/shape"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

// An Operation is what a request asks for, whichever item it is aimed at. It is not redacted.
type Operation struct {
	// Route is the path, with * for each segment that is an item's id.
	Route string
	// Actions are the fields of the query and body that say what the server is to do, as action=lock does.
	Actions []Field
	Key     Key
}

// A Key is equal for two requests of one operation: the same methods, origin, route,
// actions, names of parameters, finding and, unless it reads, outline of its body.
// It is a digest, so it may be stored and shown.
type Key string

// named returns the operation. text is the body or the message, unless that is binary.
func (s subject) named(text []byte) Operation {
	segments := strings.Split(weburl.Loosen(s.url.Path), "/")
	for i, segment := range segments {
		if namesItem(segment) {
			segments[i] = "*"
		}
	}
	operation := Operation{Route: strings.Join(segments, "/")}
	var parts []string
	for _, field := range s.query.Fields {
		parts = append(parts, form.Root(field.Name))
		if picksRoute(field) {
			parts = append(parts, field.Name+"="+field.Value)
		}
	}
	for _, field := range slices.Concat(s.query.Fields, s.body.Fields) {
		if intent.NamesAction(field.Name) && !field.Opaque {
			operation.Actions = append(operation.Actions, Field(field))
			parts = append(parts, field.Name+"="+field.Value)
		}
	}
	if !s.finding.BringsData() {
		parts = append(parts, outlineOf(s.body, text)...)
	}
	slices.Sort(parts)
	whole := fmt.Sprintf("%q %q %q %q %q %q %q",
		s.Method, s.overrides, s.url.Origin(), operation.Route, slices.Compact(parts), s.finding, s.graphQL.Hash)
	operation.Key = Key(fmt.Sprintf("%.12x", sha256.Sum256([]byte(whole))))
	return operation
}

var firstWord = lazy.Compile(`\pL[\pL_./-]*`)

// outlineOf returns what may tell one kind of write from another at one address:
// the names of its fields, the values of those that name a kind, and a text's first word.
func outlineOf(body form.Form, text []byte) []string {
	var parts []string
	if len(body.Fields) == 0 && utf8.Valid(text) {
		// JSON may follow a packet's type, and be followed by a separator.
		start := max(bytes.IndexAny(text, "{["), 0)
		payload := bytes.TrimRight(text[start:], "\x1e")
		body = form.JSON(payload)
		body.Fields = append(body.Fields, form.Field{Value: string(payload)})
		if !bytes.HasPrefix(text, []byte("{")) {
			parts = append(parts, "first "+string(firstWord.Find(text)))
		}
	}
	for _, field := range body.Fields {
		parts = append(parts, "field "+form.Root(field.Name))
		for _, inner := range append(form.Inside([]byte(field.Value)), field) {
			if namesKind(inner) {
				parts = append(parts, inner.Name+"="+inner.Value)
			}
		}
	}
	return parts
}

func namesKind(field form.Field) bool {
	name := words.Phrase(words.Split(field.Name)).Last()
	isTime := name == "t" && shape.IsID(field.Value)
	return !field.Opaque && !isTime && (words.KindNames[name] || intent.NamesAction(field.Name))
}

// namesItem reports whether text stands for an item. Names with a digit, such as deleteV2, do not.
func namesItem(text string) bool {
	return shape.IsID(text) || strings.ContainsAny(text, "0123456789@") && !shape.IsRouteWord(text)
}

// picksRoute reports whether a parameter picks what runs, as page=users and mode=edit do, and page=2 does not.
func picksRoute(field form.Field) bool {
	isRouting := words.RouteNames[field.Name] && !words.SearchNames[field.Name] || words.ModeNames[field.Name]
	return isRouting && !namesItem(field.Value)
}
