package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session/wording"
	"github.com/theseus/theseus/internal/wire"
)

// maxLogLines is how many of a log's last entries one call shows.
const maxLogLines = 40

// InspectError lists validation errors and alerts.
type InspectError struct {
	Target string `json:"target,omitempty"`
}

func (InspectError) Tool() string { return "inspect_error" }
func (InspectError) onlyLooks()   {}

func (c InspectError) run(ctx context.Context, k *Kit, r *Reply) error {
	now, err := k.Browser.Read(ctx, 0)
	if err != nil {
		return err
	}
	var fields []outline.Control
	if c.Target != "" {
		fields = now.Fillable(c.Target)
		// A button has no errors of its own: those of the whole page say why it does nothing.
		if len(fields) == 0 && len(now.Clickable(c.Target)) == 0 {
			return noSuch(now, "control", c.Target)
		}
	}
	r.Body = strings.Join(now.Problems(fields), "\n")
	if r.Body == "" {
		r.Done = "The page shows no errors there.\n" + view.Untrusted
	}
	return nil
}

// InspectLogs lists recent console messages, requests, or writes with their values.
type InspectLogs struct {
	Kind string `json:"kind"`
}

func (InspectLogs) Tool() string { return "inspect_logs" }

func (c InspectLogs) run(ctx context.Context, k *Kit, r *Reply) error {
	r.Unrecorded = true // a page's requests and console may hold anything it knows
	var lines []string
	var total int
	switch c.Kind {
	case "writes":
		latest, count := k.Writes.Latest()
		lines = wording.WriteLog(latest)
		total = count
	case "console", "network":
		entries, err := k.Browser.Logs(ctx, 0)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if (entry.Kind == wire.LogNetwork) == (c.Kind == "network") {
				lines = append(lines, wording.LogEntry(entry))
			}
		}
		total = len(lines)
	default:
		return badInput("kind must be console, network or writes")
	}
	shown := lines[max(0, len(lines)-maxLogLines):]
	r.Body = strings.Join(shown, "\n")
	r.Done = fmt.Sprintf("The last %d of %d entries.", len(shown), total)
	if total == 0 {
		r.Done = "There are no entries."
	}
	return nil
}
