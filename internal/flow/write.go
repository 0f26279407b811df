package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/text/yamldoc"
	"github.com/theseus/theseus/internal/verdict"
)

// A Write is a request that the flow's steps must attempt, whether it is then held or sent.
type Write struct {
	Line int
	verdict.ExpectedWrite
}

// ExpectedWrites returns the flow's writes as a session takes them.
func (f *Flow) ExpectedWrites() []verdict.ExpectedWrite {
	var expected []verdict.ExpectedWrite
	for _, w := range f.Writes {
		expected = append(expected, w.ExpectedWrite)
	}
	return expected
}

// readWrite reads "POST /orders" or a mapping.
func readWrite(v yamldoc.Value) Write {
	var expected verdict.ExpectedWrite
	var err error
	if v.IsMapping() {
		expected, err = readWriteKeys(v).Normalize()
	} else {
		expected, err = verdict.ParseExpectedWrite(readText(v, maxURLLength))
	}
	switch {
	case err != nil:
		v.Problemf("%v", err)
	case strings.Contains(expected.Path, "${"):
		v.Problemf("a write's path cannot use a variable; write * for a segment that changes")
	}
	return Write{Line: v.Line(), ExpectedWrite: expected}
}

func readWriteKeys(v yamldoc.Value) verdict.ExpectedWrite {
	keys := v.Fields("method", "host", "path", "fields", "values", "action", "operation")
	w := verdict.ExpectedWrite{
		Method:    readText(keys["method"], maxLabelLength),
		Host:      readText(keys["host"], maxLabelLength),
		Path:      readText(keys["path"], maxURLLength),
		Action:    readText(keys["action"], maxLabelLength),
		Operation: readText(keys["operation"], maxLabelLength),
	}
	for _, item := range readList(keys["fields"], maxListItems) {
		w.Fields = append(w.Fields, readFilled(item, maxLabelLength))
	}
	for _, entry := range keys["values"].Entries() {
		if entry.Value.IsList() || entry.Value.IsMapping() {
			entry.Value.Problemf("name a nested field with dots, as in order.lines.0.qty, " +
				"and put quotes around text that starts with { or [")
			continue
		}
		if w.Values == nil {
			w.Values = map[string]string{}
		}
		w.Values[entry.Key] = readTemplate(entry.Value, maxValueLength)
	}
	return w
}

func (w Write) marshal() string {
	if w.Host+w.Action+w.Operation == "" && len(w.Fields)+len(w.Values) == 0 {
		return "- " + scalar(w.String())
	}
	pairs := appendPair(nil, "method", w.Method)
	pairs = appendPair(pairs, "host", w.Host)
	pairs = appendPair(pairs, "path", w.Path)
	pairs = appendPair(pairs, "action", w.Action)
	pairs = appendPair(pairs, "operation", w.Operation)
	if len(w.Fields) > 0 {
		pairs = append(pairs, "fields: "+list(w.Fields))
	}
	if len(w.Values) > 0 {
		pairs = append(pairs, "values:")
	}
	for _, name := range slices.Sorted(maps.Keys(w.Values)) {
		pairs = append(pairs, "  "+scalar(name)+": "+scalar(w.Values[name]))
	}
	return "- " + strings.Join(pairs, "\n    ")
}
