package traffic

import (
	"slices"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/text/cut"
)

// MaxNames is how many field names a write lists, of its query and of its body.
const MaxNames = 30

// Caps in characters.
const (
	maxRecordedValue = 200
	maxNameLength    = 100
	maxEntryLength   = 2000
	maxTextLength    = 500
)

// Clamp returns the write within its caps, with printable text only and no
// values but those of recordFields. The host applies it to all the engine sends.
func (w Write) Clamp(recordFields []string) Write {
	if !slices.Contains([]Kind{Document, Socket, Report}, w.Kind) {
		w.Kind = Request
	}
	names := []*string{
		&w.Method, &w.Scheme, &w.BodyType, &w.Action, &w.ActionField,
		&w.OperationType, &w.OperationName, &w.Protocol, &w.Operation, &w.Cause.Role, &w.Cause.Name,
	}
	for _, name := range names {
		*name = printable(*name, maxNameLength)
	}
	for _, text := range []*string{&w.Host, &w.Path, &w.Why, &w.NearMiss} {
		*text = Line(*text)
	}
	for _, count := range []*int{&w.QueryUnnamed, &w.QueryMore, &w.UnnamedFields, &w.FieldsMore} {
		*count = max(*count, 0)
	}
	if w.Entry != nil && len(w.Entry.YAML()) > maxEntryLength {
		w.Entry = nil
	}
	w.BodySize = max(w.BodySize, 0)
	w.Query = clampNames(w.Query)
	w.Fields = clampNames(w.Fields)
	w.Values = clampRecorded(w.Values, recordFields)
	return w
}

func clampNames(names []string) []string {
	var kept []string
	for _, name := range names[:min(len(names), MaxNames)] {
		kept = append(kept, printable(name, maxNameLength))
	}
	return kept
}

func clampRecorded(values map[string]string, recordFields []string) map[string]string {
	var kept map[string]string
	for _, name := range recordFields {
		value, found := values[name]
		if !found {
			continue
		}
		if kept == nil {
			kept = map[string]string{}
		}
		kept[name] = printable(value, maxRecordedValue)
	}
	return kept
}

// Line returns text from the engine as one short line of printable characters.
func Line(text string) string { return printable(text, maxTextLength) }

// printable cuts text to limit characters and turns line breaks and control characters into spaces.
func printable(text string, limit int) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, cut.Chars(text, limit))
}
