package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

// The marks of a call that did not go through.
const (
	markRefused = "refused"
	markFailed  = "failed"
)

// An entry is a call in the timeline.
type entry struct {
	record.Call
	// Object is what the call was aimed at.
	Object string
	Mark   string
	// Gist is the result's first line and Rest what follows it.
	Gist, Rest  string
	Clock, Took string
	// Moved is true when the call left the page at another address.
	Moved  bool
	Writes []*write
}

func timeline(start time.Time, calls []record.Call, writes []record.Write) []entry {
	byCall := map[int][]record.Write{}
	for _, w := range writes {
		if !w.Background || w.Sent {
			byCall[w.Call] = append(byCall[w.Call], w)
		}
	}
	entries := make([]entry, len(calls))
	var address string
	for i, call := range calls {
		since := max(call.At.Sub(start), 0)
		e := entry{
			Call: call, Object: object(call), Mark: mark(call), Writes: foldWrites(byCall[call.Number]),
			Clock: fmt.Sprintf("%d:%02d", int(since.Minutes()), int(since.Seconds())%60),
			Took:  shortDuration(time.Duration(call.DurationMS) * time.Millisecond),
			Moved: call.URL != "" && call.URL != address,
		}
		e.Gist, e.Rest, _ = strings.Cut(withoutStatusLine(call.Result), "\n")
		if e.Moved {
			address = call.URL
		}
		entries[i] = e
	}
	return entries
}

func mark(call record.Call) string {
	refusals := []wire.FaultKind{wire.FaultForbidden, wire.FaultBoundary, wire.FaultEgress}
	if slices.Contains(refusals, wire.FaultKind(call.Fault)) {
		return markRefused
	}
	if call.Failed {
		return markFailed
	}
	return ""
}

// withoutStatusLine drops the count of calls and time that ends every result.
func withoutStatusLine(result string) string {
	result = strings.TrimSpace(result)
	if last := strings.LastIndexByte(result, '\n') + 1; strings.HasPrefix(result[last:], "[theseus] call ") {
		return strings.TrimSpace(result[:last])
	}
	return result
}

// controlArguments say no more than the name of the control that a call found.
var controlArguments = []string{"index", "target", "label", "fields", "from", "to", "value_length", "value_typed"}

// object names the call's controls and then its other arguments.
func object(call record.Call) string {
	var parts []string
	args := maps.Clone(call.Args)
	controls := call.Fields
	if len(controls) == 0 && call.Control != nil {
		controls = []record.Control{*call.Control}
	}
	for _, control := range controls {
		parts = append(parts, label(control))
	}
	if call.To != nil {
		parts = append(parts, "onto "+label(*call.To))
	}
	if len(controls) > 0 {
		for _, said := range controlArguments {
			delete(args, said)
		}
	}
	if call.Tool == "session_start" { // the head of the report has these
		delete(args, "goal")
		delete(args, "success_criterion")
		delete(args, "expected_writes")
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		text, isText := args[name].(string)
		if !isText {
			encoded, _ := json.Marshal(args[name]) // it was read from JSON
			text = string(encoded)
		}
		if !isText || len(args) > 1 {
			text = name + "=" + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func label(control record.Control) string {
	text := fmt.Sprintf("%s '%s'", control.Role, control.Name)
	if control.Frame != "" {
		text += fmt.Sprintf(" in frame '%s'", control.Frame)
	}
	return text
}
