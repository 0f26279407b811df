package export

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/wire"
)

// unnumberedGap stands in a record for text that is not a whole typed value.
const unnumberedGap = "{{typed}}"

// template turns recorded text into a template. A run of an earlier version may still hold tokens.
func (d *Draft) template(text string) string { return d.Flow.FromRecord(d.door.Text(text)) }

// address is [Draft.template] for an address.
func (d *Draft) address(url string) string { return d.Flow.FromRecord(d.door.URL(url)) }

func (d *Draft) target(control *record.Control) flow.Target {
	if control == nil {
		return flow.Target{}
	}
	target := flow.Target{Role: control.Role, Name: phrase.Fold(d.template(control.Name))}
	target.Frame = d.template(control.Frame)
	if control.Equals > 1 {
		target.Nth = control.Rank
	}
	if d.controls[target].Input == "" {
		d.controls[target] = *control
	}
	return target
}

// anySegmentForGaps writes * for each segment of a path that the record took something out of.
func anySegmentForGaps(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if strings.Contains(segment, redact.Mark) || strings.Contains(segment, "{{typed") {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// stepsWrites returns the writes of a call with no token in them, and each with a cause.
func (d *Draft) stepsWrites(call record.Call, writes []record.Write) []record.Write {
	writes = slices.Clone(writes)
	opensPage := call.Tool == "navigate" || call.Tool == "history"
	for i, w := range writes {
		// An earlier version kept no cause, and marked as background what no action had caused.
		byAction := call.Tool != "session_start" && !w.Background && (!opensPage || w.Kind == traffic.Document)
		if w.Cause == (policy.Cause{}) && byAction {
			w.Cause.Timing = policy.OnAction
		}
		writes[i] = d.door.Write(w)
	}
	return writes
}

// leftAfterAWrite reports whether a call failed only because the page, having sent its write, tried to leave the site.
func leftAfterAWrite(call record.Call, writes []record.Write) bool {
	return call.Fault == string(wire.FaultBoundary) && len(flow.WritesOf(writes, "")) > 0
}
