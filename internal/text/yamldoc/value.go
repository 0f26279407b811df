package yamldoc

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"
)

// A Value is one place in a [Doc]. Reading it as the wrong kind records a
// problem and gives the zero value, so a caller can read on and report them
// all. An absent value reads as zero with no problem.
type Value struct {
	doc  *Doc
	node *yaml.Node
	// name is the key the value stands under, for messages.
	name string
}

// An Entry is a key of a mapping and its value.
type Entry struct {
	Key   string
	Line  int
	Value Value
}

func (d *Doc) value(node *yaml.Node) Value {
	if node.Alias != nil {
		node = node.Alias
	}
	return Value{doc: d, node: node, name: "the file"}
}

func (v Value) child(node *yaml.Node, name string) Value {
	child := v.doc.value(node)
	child.name = name
	return child
}

// Present reports whether the value was written, even as nothing.
func (v Value) Present() bool { return v.node != nil }

// IsNull reports whether the value was written as nothing, null or ~.
func (v Value) IsNull() bool { return v.is(yaml.ScalarNode) && v.node.Tag == "!!null" }

// IsEmpty reports whether the value is null, [] or {}.
func (v Value) IsEmpty() bool {
	return v.IsNull() || (v.IsList() || v.IsMapping()) && len(v.node.Content) == 0
}

// IsMapping reports whether the value has keys.
func (v Value) IsMapping() bool { return v.is(yaml.MappingNode) }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.is(yaml.SequenceNode) }

func (v Value) is(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

// Line is where the value starts, or 0 when it is absent.
func (v Value) Line() int {
	if v.node == nil {
		return 0
	}
	return v.node.Line
}

// Problemf records a problem at the value's line. It does nothing for an absent value.
func (v Value) Problemf(format string, args ...any) {
	if v.node != nil {
		v.doc.problemf(v.node.Line, format, args...)
	}
}

// Text returns a scalar just as it was typed: 007, 1.10 and no stay text.
func (v Value) Text() string {
	text, _ := v.Scalar()
	return text
}

// Scalar is [Value.Text], and also reports whether there was text to read.
func (v Value) Scalar() (text string, ok bool) {
	switch {
	case v.node == nil:
	case v.IsNull():
		v.Problemf("%s has no value; put quotes around text that starts with # or reads null", v.name)
	case v.node.Kind != yaml.ScalarNode:
		v.Problemf("%s must be text; put quotes around text that starts with { or [ or holds ': '", v.name)
	default:
		return v.node.Value, true
	}
	return "", false
}

// Bool reads true, yes or on, and false, no or off.
func (v Value) Bool() bool {
	text, ok := v.Scalar()
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		if ok {
			v.Problemf("%s must be true or false", v.name)
		}
	}
	return false
}

// Int reads a decimal whole number from least to most.
func (v Value) Int(least, most int) int {
	text, ok := v.Scalar()
	number, err := strconv.Atoi(text)
	if ok && (err != nil || number < least || number > most) {
		v.Problemf("%s must be a whole number from %d to %d", v.name, least, most)
		return 0
	}
	return number
}

// Float reads a finite number.
func (v Value) Float() float64 {
	text, ok := v.Scalar()
	number, err := strconv.ParseFloat(text, 64)
	if ok && (err != nil || math.IsInf(number, 0) || math.IsNaN(number)) {
		v.Problemf("%s must be a number, such as 12 or 12.5", v.name)
		return 0
	}
	return number
}

// List returns a list's items. Nothing is an empty list, and any other value a list of one.
func (v Value) List() []Value {
	if v.node == nil || v.IsNull() {
		return nil
	}
	if !v.IsList() {
		return []Value{v}
	}
	items := make([]Value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child(node, "an item of "+v.name)
	}
	return items
}

// Entries returns a mapping's entries in order, and then those that << merges in. A key written twice is a problem.
func (v Value) Entries() []Entry {
	if v.node == nil || v.IsNull() {
		return nil
	}
	if !v.IsMapping() {
		v.Problemf("%s must hold 'key: value' pairs, with a space after each colon", v.name)
		return nil
	}
	var entries, merged []Entry
	firstLine := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		if pair[0].Tag == "!!merge" {
			for _, source := range v.child(pair[1], "<<").List() {
				merged = append(merged, source.Entries()...)
			}
			continue
		}
		key, ok := v.child(pair[0], "a key").Scalar()
		if line, seen := firstLine[key]; ok && seen {
			v.doc.problemf(pair[0].Line, "%q is written twice, first on line %d; keep one", key, line)
		} else if ok {
			firstLine[key] = pair[0].Line
			entries = append(entries, Entry{key, pair[0].Line, v.child(pair[1], strconv.Quote(key))})
		}
	}
	for _, entry := range merged {
		if _, seen := firstLine[entry.Key]; !seen {
			firstLine[entry.Key] = entry.Line
			entries = append(entries, entry)
		}
	}
	return entries
}

// Fields returns a mapping's values by key. A key that is not known is a problem.
func (v Value) Fields(known ...string) map[string]Value {
	fields := map[string]Value{}
	for _, entry := range v.Entries() {
		if slices.Contains(known, entry.Key) {
			fields[entry.Key] = entry.Value
		} else {
			v.doc.problemf(entry.Line, "unknown key %q; %s", entry.Key, Suggest(entry.Key, known))
		}
	}
	return fields
}

// Suggest says which of the known words was probably meant, or else lists them.
func Suggest(word string, known []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", min(3, len(word)/2+1)
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(word, candidate); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best != "" {
		return "did you mean " + strconv.Quote(best) + "?"
	}
	return "use one of " + strings.Join(known, ", ")
}
