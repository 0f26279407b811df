package yamldoc

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/theseus/theseus/internal/text/textfile"
)

// An Editor changes the top-level keys of a document and keeps its comments. In a file
// of the usual block layout it only inserts lines; any other is laid out anew.
type Editor struct {
	lines   []string
	newline string
	err     error
}

// Edit starts on a document whose root is a mapping.
func Edit(data []byte) *Editor {
	e := &Editor{lines: splitLines(textfile.Decode(data)), newline: "\n"}
	if bytes.Contains(data, []byte("\r\n")) {
		e.newline = "\r\n"
	}
	return e
}

// Result returns the document in UTF-8, or the first error of an edit.
func (e *Editor) Result() ([]byte, error) {
	return []byte(strings.TrimRight(strings.Join(e.lines, e.newline), "\r\n") + e.newline), e.err
}

// Append adds item, which is one line of YAML, to the end of the list under key.
func (e *Editor) Append(key, item string) {
	root, at := e.find(key)
	switch {
	case root == nil:
	case at < 0 && root.Style == 0:
		e.insertAfter(root, len(root.Content)-2, key+":", "  - "+item)
	case at >= 0 && root.Style == 0 && isBlank(root.Content[at+1]):
		e.insertAfter(root, at, "  - "+item)
	case at >= 0 && isPlain(root.Content[at+1], yaml.SequenceNode):
		indent := root.Content[at+1].Column - root.Column
		e.insertAfter(root, at, strings.Repeat(" ", indent)+"- "+item)
	default:
		e.rewrite(root, key, "["+item+"]", appendTo)
	}
}

// Set gives key the value, which is one line of YAML.
func (e *Editor) Set(key, value string) {
	root, at := e.find(key)
	switch {
	case root == nil:
	case at < 0 && root.Style == 0:
		e.insertAfter(root, len(root.Content)-2, key+": "+value)
	case at >= 0 && isPlain(root.Content[at+1], yaml.ScalarNode):
		old := root.Content[at+1]
		line := []rune(e.lines[old.Line-1])
		before, rest := string(line[:old.Column-1]), string(line[old.Column-1:])
		e.lines[old.Line-1] = before + strings.Replace(rest, old.Value, value, 1)
	default:
		e.rewrite(root, key, value, func(old, value *yaml.Node) {
			value.LineComment = old.LineComment
			*old = *value
		})
	}
}

// find returns the root, and the place of key in its content or -1. The root is nil after an error.
func (e *Editor) find(key string) (root *yaml.Node, at int) {
	doc := Parse([]byte(strings.Join(e.lines, "\n")))
	if e.err != nil || !doc.Root.IsMapping() {
		e.err = errors.New("the file is not a YAML mapping")
		return nil, -1
	}
	return doc.Root.node, indexOfKey(doc.Root.node, key)
}

func indexOfKey(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// isPlain reports whether a node of this kind has no brackets, quotes or anchor.
func isPlain(node *yaml.Node, kind yaml.Kind) bool {
	return node.Kind == kind && node.Style == 0 && node.Anchor == ""
}

func isBlank(node *yaml.Node) bool { return node.Tag == "!!null" && node.Value == "" }

// insertAfter puts lines at the end of the key at this place of the root, before any comment on the next key.
func (e *Editor) insertAfter(root *yaml.Node, at int, lines ...string) {
	first := root.Content[at].Line
	end := len(e.lines)
	if at+2 < len(root.Content) {
		end = root.Content[at+2].Line - 1
	}
	if marker := slices.IndexFunc(e.lines[first:end], endsDocument); marker >= 0 {
		end = first + marker
	}
	margin := strings.Repeat(" ", root.Column-1)
	for end > first && (strings.TrimSpace(e.lines[end-1]) == "" || strings.HasPrefix(e.lines[end-1], margin+"#")) {
		end--
	}
	for i, line := range lines {
		e.lines = slices.Insert(e.lines, end+i, margin+line)
	}
}

func endsDocument(line string) bool {
	return strings.HasPrefix(line, "...") || strings.HasPrefix(line, "---")
}

// rewrite joins text to the key's value, or adds the key, and has the library write the whole document.
func (e *Editor) rewrite(root *yaml.Node, key, text string, join func(old, value *yaml.Node)) {
	var pair, document yaml.Node
	e.err = yaml.Unmarshal([]byte(key+": "+text), &pair)
	if e.err != nil {
		return
	}
	if at := indexOfKey(root, key); at >= 0 {
		join(root.Content[at+1], pair.Content[0].Content[1])
	} else {
		root.Content = append(root.Content, pair.Content[0].Content...)
	}
	// The comments above and below the root belong to the document.
	e.err = yaml.Unmarshal([]byte(forLibrary(e.lines)), &document)
	if e.err != nil {
		return
	}
	document.Content[0] = root

	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	e.err = errors.Join(encoder.Encode(&document), encoder.Close())
	e.lines = splitLines(out.Bytes())
}

// appendTo makes a list of a value that stands alone.
func appendTo(old, list *yaml.Node) {
	switch {
	case old.Kind == yaml.SequenceNode:
		old.Content = append(old.Content, list.Content...)
	case old.Tag == "!!null":
		list.LineComment = old.LineComment
		*old = *list
	default:
		item := *old
		*old = yaml.Node{Kind: yaml.SequenceNode, Content: append([]*yaml.Node{&item}, list.Content...)}
	}
}
