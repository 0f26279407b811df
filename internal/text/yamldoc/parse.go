// Package yamldoc reads YAML that people write by hand. It keeps values as they
// were typed, refuses the forms YAML would misread in silence, and gathers
// every problem with its line. Start at [Parse].
package yamldoc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/textfile"
)

// A Problem is one thing wrong with a file. Lines count from 1.
type Problem struct {
	Line    int
	Message string
}

// A Doc is a parsed file and the problems found in it so far.
type Doc struct {
	// Root is the file's one value. It is absent when the file is not YAML.
	Root Value

	lines    []string
	problems []Problem
}

// Parse reads one YAML document in UTF-8, or UTF-16 with a byte order mark.
// The caller limits its size.
func Parse(data []byte) *Doc {
	d := &Doc{}
	d.Root = Value{doc: d}
	d.lines = splitLines(textfile.Decode(data))
	d.checkCharacters()
	if len(d.problems) > 0 {
		return d
	}
	text := forLibrary(d.lines)
	d.lines = strings.Split(text, "\n")
	root := d.decode([]byte(text))
	switch {
	case root == nil:
	case expandedSize(root, map[*yaml.Node]int{}) > maxExpandedBytes:
		d.problemf(1, "with its aliases written out, the file is larger than %d MB", maxExpandedBytes>>20)
	default:
		d.checkNodes(root)
		restoreSlashes(root)
		d.Root = d.value(root)
	}
	return d
}

// Problems returns all that was found, in the order of the file.
func (d *Doc) Problems() []Problem {
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	d.problems = slices.Compact(d.problems)
	return d.problems
}

func (d *Doc) problemf(line int, format string, args ...any) {
	d.problems = append(d.problems, Problem{max(line, 1), fmt.Sprintf(format, args...)})
}

// line returns the text of a line, or "" past the end.
func (d *Doc) line(number int) string {
	if number < 1 || number > len(d.lines) {
		return ""
	}
	return d.lines[number-1]
}

var noBreakSpace = lazy.Compile(`^[ -]*(?:\w+:)?\x{a0}`)

// checkCharacters finds what the YAML library refuses without naming a line or a cause.
func (d *Doc) checkCharacters() {
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\t' }
	for i, line := range d.lines {
		switch {
		case !utf8.ValidString(line):
			d.problemf(i+1, "this line is not UTF-8; save the file as UTF-8")
		case strings.ContainsFunc(line, isControl):
			d.problemf(i+1, "this line holds a control character; "+
				"remove it, or write it as an escape in double quotes")
		case noBreakSpace.MatchString(line):
			d.problemf(i+1, "this line has a no-break space in its indent or after its key; use ordinary spaces")
		default:
			continue
		}
		return
	}
}

func (d *Doc) decode(data []byte) *yaml.Node {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			if root == nil {
				d.problemf(1, "the file is empty")
			}
			return root
		case err != nil:
			d.syntaxProblem(err)
			return nil
		case document.Content[0].Tag == "!!null":
		case root != nil:
			d.problemf(document.Line, "a second document starts here; keep one to a file")
			return nil
		default:
			root = document.Content[0]
		}
	}
}

var syntaxError = lazy.Compile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

func (d *Doc) syntaxProblem(err error) {
	message, line := err.Error(), 1
	if match := syntaxError.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = match[2]
	}
	line = d.firstBadLine(message, max(line, 1))
	hint := "check the indentation, and put quotes around text that starts with a symbol or holds ': '"
	if strings.HasPrefix(strings.TrimLeft(d.line(line), " "), "\t") {
		hint = "indent with spaces, not tabs"
	}
	if strings.HasPrefix(d.line(line), "```") {
		hint = "remove the Markdown fence"
	}
	d.problemf(line, "not valid YAML (%s); %s", message, hint)
}

// firstBadLine finds the shortest start of the file that fails with message,
// since the library names the line where the enclosing block began.
func (d *Doc) firstBadLine(message string, from int) int {
	low, high := min(from, len(d.lines)), len(d.lines)
	for low < high {
		middle := (low + high) / 2
		err := yaml.Unmarshal([]byte(strings.Join(d.lines[:middle], "\n")+"\n"), new(yaml.Node))
		if err != nil && strings.HasSuffix(err.Error(), message) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// checkNodes refuses the places where YAML drops or swallows text without a word.
func (d *Doc) checkNodes(root *yaml.Node) {
	unused := map[*yaml.Node]bool{}
	var visit func(*yaml.Node)
	visit = func(n *yaml.Node) {
		if n.Anchor != "" {
			unused[n] = true
		}
		delete(unused, n.Alias)
		if n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str" {
			d.problemf(n.Line, "YAML reads a word that starts with ! as a tag; put quotes around the text")
		}
		if n.Kind == yaml.ScalarNode && n.Style == 0 && n.Value != "" {
			d.checkPlainText(n)
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	visit(root)
	for n := range unused {
		d.problemf(n.Line, "YAML reads a word that starts with & as an anchor, and nothing uses this one; "+
			"put quotes around the text")
	}
}

func (d *Doc) checkPlainText(n *yaml.Node) {
	if len(n.LineComment) > 1 && unicode.IsDigit(rune(n.LineComment[1])) {
		d.problemf(n.Line, "YAML drops everything from ' #'; "+
			"put quotes around the text, or a space after the # of a comment")
	}
	if strings.Contains(n.Value, " - ") && !strings.Contains(d.line(n.Line), n.Value) {
		d.problemf(n.Line, "the list item below is indented too far, so YAML reads it as part of this text")
	}
}
