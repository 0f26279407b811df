package report

import (
	"fmt"
	"slices"

	"github.com/theseus/theseus/internal/explore"
	"github.com/theseus/theseus/internal/run/record"
)

// maxCallLinks keeps a write that every call makes to one line.
const maxCallLinks = 8

// A write stands for all the recorded writes that look the same.
type write struct {
	record.Write
	Count int
	Calls []int
}

func foldWrites(recorded []record.Write) []*write {
	var writes []*write
	byLook := map[string]*write{}
	for _, w := range recorded {
		look := fmt.Sprint(w.String(), w.Fields, w.Query, w.Values, w.Sent, w.Approved, w.Background)
		folded := byLook[look]
		if folded == nil {
			folded = &write{Write: w}
			byLook[look] = folded
			writes = append(writes, folded)
		}
		folded.Count++
		if len(folded.Calls) < maxCallLinks && !slices.Contains(folded.Calls, w.Call) {
			folded.Calls = append(folded.Calls, w.Call)
		}
	}
	return writes
}

// Purpose is the action or GraphQL operation that the write names.
func (w *write) Purpose() string { return explore.ActionOf(w.Write.Write) }

// Names lists the write's fields, with the values that the user asked to have recorded.
func (w *write) Names() []string {
	names := slices.Concat(w.Fields, w.Query)
	for i, name := range names {
		if value, ok := w.Values[name]; ok {
			names[i] += "=" + value
		}
	}
	if more := w.FieldsMore + w.UnnamedFields + w.QueryMore + w.QueryUnnamed; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return names
}
