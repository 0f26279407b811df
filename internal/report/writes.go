package report

import (
	"fmt"
	"slices"

	"github.com/theseus/theseus/internal/record"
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
		look := fmt.Sprint(w.Method, w.Host, w.Path, w.Sent, w.Background)
		folded := byLook[look]
		if folded == nil {
			folded = &write{Write: w}
			byLook[look] = folded
			writes = append(writes, folded)
		}
		folded.Count++
		if w.Call > 0 && len(folded.Calls) < maxCallLinks && !slices.Contains(folded.Calls, w.Call) {
			folded.Calls = append(folded.Calls, w.Call)
		}
	}
	return writes
}

func (w *write) Action() string   { return "" }
func (w *write) Fields() []string { return nil }
