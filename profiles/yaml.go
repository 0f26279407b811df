package profiles

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"
)

// A reader walks YAML nodes and gathers every problem with its line, where
// decoding into a struct would stop at the first or let it pass.
type reader struct {
	problems []Problem
}

// keys maps each setting of a mapping to what reads its value.
type keys map[string]func(*yaml.Node)

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	r.problems = append(r.problems, Problem{Line: at.Line, Message: fmt.Sprintf(format, args...)})
}

var syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// document returns the root of the file's one document, or nil after a problem.
func (r *reader) document(text []byte) *yaml.Node {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			if root == nil {
				r.fail(&document, "the file is empty; it needs at least origins")
			}
			return root
		case err != nil:
			parts := syntaxError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1])
			r.fail(&yaml.Node{Line: line}, "not valid YAML: %s%s", parts[2], syntaxHint(parts[2]))
			return nil
		case isEmpty(document.Content[0]):
		case root != nil:
			r.fail(&document, "a second document starts here; give each profile its own file")
			return nil
		default:
			if root = document.Content[0]; !r.isLiteral(root) {
				return nil
			}
		}
	}
}

func syntaxHint(message string) string {
	switch {
	case strings.Contains(message, "UTF-8"):
		return " (save the file as UTF-8)"
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "tab character"):
		return " (indent with spaces, not tabs)"
	case strings.Contains(message, "alphabetic or numeric"), strings.Contains(message, "expected ','"):
		return " (put quotes around a value that starts with * or holds ? [ ] { })"
	}
	return ""
}

// isLiteral refuses aliases: a policy should say what it does where it does it, and they can multiply without bound.
func (r *reader) isLiteral(node *yaml.Node) bool {
	if node.Kind == yaml.AliasNode {
		r.fail(node, "aliases are not supported; write the value out")
		return false
	}
	return !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !r.isLiteral(child) })
}

func isEmpty(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// pairs visits a mapping's entries, refusing a key that is written twice.
func (r *reader) pairs(node *yaml.Node, what string, visit func(key, value *yaml.Node)) {
	if isEmpty(node) {
		return
	}
	if node.Kind != yaml.MappingNode {
		r.fail(node, "%s must be written as name: value", what)
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if first, twice := seen[key.Value]; twice {
			r.fail(key, "%.60q is written twice (first on line %d)", key.Value, first)
			continue
		}
		seen[key.Value] = key.Line
		visit(key, pair[1])
	}
}

func (r *reader) mapping(node *yaml.Node, what string, known keys) {
	r.pairs(node, what, func(key, value *yaml.Node) {
		if read, ok := known[key.Value]; ok {
			read(value)
			return
		}
		names := slices.Sorted(maps.Keys(known))
		hint := what + " takes " + strings.Join(names, ", ")
		for _, name := range names {
			if len(key.Value) < 2*len(name) && levenshtein.ComputeDistance(strings.ToLower(key.Value), name) <= 2 {
				hint = "write " + name + " if that is what you meant"
			}
		}
		r.fail(key, "unknown setting %.60q; %s", key.Value, hint)
	})
}

// items returns a list's entries. A single entry may stand without the list around it.
func items(node *yaml.Node) []*yaml.Node {
	switch {
	case isEmpty(node):
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

// line returns one line of text, and "" after a problem.
func (r *reader) line(node *yaml.Node, what string) string {
	text := strings.TrimSpace(node.Value)
	if node.Kind != yaml.ScalarNode || isEmpty(node) || text == "" || strings.ContainsFunc(text, unicode.IsControl) {
		r.fail(node, "%s must be one line of text", what)
		return ""
	}
	return text
}

// listOf reads each line of a list through parse, keeping those it accepts.
func listOf[T any](r *reader, node *yaml.Node, what string, parse func(string) (T, error)) []T {
	var values []T
	for _, item := range items(node) {
		text := r.line(item, "an entry of "+what)
		if text == "" {
			continue
		}
		if value, err := parse(text); err != nil {
			r.fail(item, "%s: %v", what, err)
		} else {
			values = append(values, value)
		}
	}
	return values
}

func (r *reader) number(node *yaml.Node, what string, least, most int) int {
	n, err := strconv.Atoi(strings.TrimSpace(node.Value))
	if err != nil || n < least || n > most {
		r.fail(node, "%s must be a whole number from %d to %d", what, least, most)
		return 0
	}
	return n
}

func (r *reader) choice(node *yaml.Node, what string, choices ...string) string {
	value := strings.ToLower(strings.TrimSpace(node.Value))
	if !slices.Contains(choices, value) {
		r.fail(node, "%s must be %s", what, strings.Join(choices, " or "))
	}
	return value
}
