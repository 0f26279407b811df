package flow

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/page/device"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/text/textfile"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// MaxSteps is the most steps that a flow may have.
const MaxSteps = 1000

// The other limits on a flow. Those on text, in characters, are the tools' own.
const (
	maxFileBytes = 1 << 20

	maxListItems       = 100
	maxURLLength       = 2048
	maxValueLength     = 10_000
	maxTextLength      = 2000
	maxCriterionLength = 1000
	maxLabelLength     = 500
)

// An Error lists why a flow is refused, one "file:line: problem" to a line.
type Error struct {
	File     string
	Problems []yamldoc.Problem
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = fmt.Sprintf("%s:%d: %s", e.File, problem.Line, problem.Message)
	}
	return strings.Join(lines, "\n")
}

func (e *Error) add(line int, format string, args ...any) {
	e.Problems = append(e.Problems, yamldoc.Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

// Load reads and parses a flow file.
func Load(file string) (*Flow, error) {
	data, err := textfile.Read(file, maxFileBytes)
	if err != nil {
		return nil, err
	}
	return Parse(file, data)
}

// Parse reads a flow. A flow with any problem is refused whole, with an [*Error] that lists them all.
func Parse(file string, data []byte) (*Flow, error) {
	refusal := &Error{File: file}
	if len(data) > maxFileBytes {
		refusal.add(1, "the file is larger than %d KB; split the flow", maxFileBytes>>10)
		return nil, refusal
	}
	doc := yamldoc.Parse(data)
	var f *Flow
	if format, line := formatOf(doc.Root); format > Format {
		refusal.add(line, "this flow has format %d, and this version of Theseus reads format %d; upgrade Theseus",
			format, Format)
	} else {
		f = readFlow(doc.Root)
		refusal.Problems = doc.Problems()
	}
	if len(refusal.Problems) > 0 {
		return nil, refusal
	}
	f.File = file
	f.Name = cmp.Or(f.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	return f, nil
}

func formatOf(root yamldoc.Value) (format, line int) {
	for _, entry := range root.Entries() {
		if entry.Key == "format" {
			return entry.Value.Int(1, math.MaxInt16), entry.Line
		}
	}
	return Format, 0
}

func readFlow(root yamldoc.Value) *Flow {
	fields := root.Fields("format", "name", "start_url", "device", "criterion", "variables", "steps", "writes")
	if root.IsMapping() && !fields["start_url"].Present() {
		root.Problemf("start_url is missing; add the address the flow starts on")
	}
	f := &Flow{
		Name:          phrase.Fold(readText(fields["name"], maxLabelLength)),
		StartURL:      readStartURL(fields["start_url"]),
		StartLine:     fields["start_url"].Line(),
		Device:        readDevice(fields["device"]),
		DeviceLine:    fields["device"].Line(),
		Criterion:     readCriterion(fields["criterion"]),
		CriterionLine: fields["criterion"].Line(),
		Variables:     readVariables(fields["variables"]),
	}
	for _, item := range readList(fields["steps"], MaxSteps) {
		f.Steps = append(f.Steps, readStep(item))
	}
	for _, item := range readList(fields["writes"], maxListItems) {
		f.Writes = append(f.Writes, readWrite(item))
	}
	if root.IsMapping() && !fields["criterion"].Present() && len(f.Writes) == 0 {
		root.Problemf("criterion is missing; add the text the page must show at the end, or the writes to attempt")
	}
	return f
}

func readStartURL(v yamldoc.Value) string {
	address := strings.TrimSpace(readFilled(v, maxURLLength))
	if address != "" && !strings.Contains(address, "${") && !isWebAddress(address) {
		v.Problemf("start_url must be a whole http or https address, such as http://localhost:3000/")
	}
	return address
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func readDevice(v yamldoc.Value) string {
	name := readFilled(v, maxLabelLength)
	if _, err := device.Named(name); err != nil && name != "" && !strings.Contains(name, "${") {
		v.Problemf("%v", err)
	}
	return name
}

func readVariables(v yamldoc.Value) []Variable {
	var variables []Variable
	for _, entry := range v.Entries() {
		if !variableName.MatchString(entry.Key) {
			entry.Value.Problemf("a variable's name has only letters, digits and _, and does not start with a digit")
		}
		variable := Variable{Name: entry.Key}
		if !entry.Value.IsNull() {
			variable.Default = new(readText(entry.Value, maxValueLength))
			if strings.Contains(*variable.Default, "${") {
				entry.Value.Problemf("a default cannot use another variable; use both where the value is needed")
			}
		}
		variables = append(variables, variable)
	}
	return variables
}

func readList(v yamldoc.Value, most int) []yamldoc.Value {
	items := v.List()
	if len(items) > most {
		v.Problemf("this list has %d items, and the limit is %d", len(items), most)
		return nil
	}
	return items
}

func readText(v yamldoc.Value, most int) string {
	text := v.Text()
	if length := utf8.RuneCountInString(text); length > most {
		v.Problemf("this text has %d characters, and the limit is %d", length, most)
	}
	if strings.ContainsRune(text, 0) {
		v.Problemf("text may not hold a NUL character")
	}
	return text
}

func readTemplate(v yamldoc.Value, most int) string {
	text := readText(v, most)
	if _, err := split(text); err != nil {
		v.Problemf("%v", err)
	}
	return text
}

// readFilled reads a template that may not be blank.
func readFilled(v yamldoc.Value, most int) string {
	if text, ok := v.Scalar(); ok && strings.TrimSpace(text) == "" {
		v.Problemf("this text may not be empty")
	}
	return readTemplate(v, most)
}
