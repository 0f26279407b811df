package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/session/writes"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxLine is how many characters of a title, an address or a message a list shows.
	maxLine = 250
	// maxValuesBytes is how much of one list of writes may be their values. The latest writes come first.
	maxValuesBytes = 6000
)

// WriteLog gives a line for each write, with the values of those that an action caused and of the last one.
func WriteLog(log []writes.Detailed) []string {
	lines := make([]string, len(log))
	room := maxValuesBytes
	for i, write := range slices.Backward(log) {
		line := "held "
		if write.Sent {
			line = "sent "
		}
		line += view.Clip(view.Safe(write.String()), maxLine)
		if write.Background {
			line += " (background)"
		}
		names := slices.Concat(write.Query, write.Fields)
		showsValues := len(write.Carries) > 0 && room > 0 && (!write.Background || i == len(log)-1)
		if showsValues {
			values := valuesOf(write)
			room -= len(values)
			line += " values: " + values
		} else if len(names) > 0 {
			line += " fields: " + view.Clip(view.Safe(strings.Join(names, ", ")), maxLine)
		}
		lines[i] = line
	}
	return lines
}

func valuesOf(write writes.Detailed) string {
	var values []string
	for _, field := range write.Carries {
		value := view.Quote(field.Text, maxLine)
		if field.Name != "" {
			value = view.Safe(field.Name) + "=" + value
		}
		values = append(values, value)
	}
	if write.Partial {
		values = append(values, "and more")
	}
	return strings.Join(values, ", ")
}

// LogEntry words a console message, an uncaught error or a request.
func LogEntry(entry wire.LogEntry) string {
	if entry.Kind != wire.LogNetwork {
		text := view.Safe(entry.Level) + ": " + view.Quote(entry.Text, maxLine)
		if entry.Faked {
			text += " (probably ours: it followed a faked reply)"
		}
		return text
	}
	text := view.Clip(view.Safe(entry.Method+" "+redact.URL(entry.URL)), maxLine)
	if entry.Status != 0 {
		text += fmt.Sprintf(" %d", entry.Status)
	}
	if entry.Text != "" {
		text += " " + view.Clip(view.Safe(entry.Text), maxLine)
	}
	if entry.Faked {
		text += " (faked)"
	}
	return text
}

// Tab words an open tab. Of one outside the boundary the engine gives no title.
func Tab(tab wire.Tab, inside bool) string {
	text := view.Quote(tab.Title, maxLine) + " " + view.Clip(view.Safe(tab.URL), maxLine)
	if !inside && tab.Title == "" {
		text = "blank or outside the boundary"
	}
	if tab.Current {
		text += " (current)"
	}
	return fmt.Sprintf("Tab %d: %s", tab.Number, text)
}
