// Package suggest turns a run's held requests into a site profile for a person to
// finish. Every entry is commented out, since only a person knows what is a read.
package suggest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

const preamble = `# A draft from the requests that one run held. Remove the "# " before an entry only if
# that request changes nothing on the server, then run "theseus profile check".
`

// An entry stands for the held writes that the same lines would let through.
type entry struct {
	section, lines string
	first          record.Write
	count          int
}

// Profile returns YAML that is valid as it stands, and changes nothing until an entry is uncommented.
func Profile(site weburl.Origin, writes []record.Write) string {
	var entries []*entry
	byLines := map[string]*entry{}
	for _, write := range writes {
		write.Write = write.Clamp(nil) // the file may have been edited
		if _, err := weburl.ParsePattern(write.Pattern()); err != nil || write.Sent || write.Blocked || write.Kind == wire.WriteReport {
			continue
		}
		section, lines := entryFor(write.Write)
		if byLines[section+lines] == nil {
			byLines[section+lines] = &entry{section: section, lines: lines, first: write}
			entries = append(entries, byLines[section+lines])
		}
		byLines[section+lines].count++
	}

	var out strings.Builder
	fmt.Fprintf(&out, "%sorigins: [%q]\n", preamble, site)
	if len(entries) == 0 {
		out.WriteString("\n# The run held no request that a profile could let through.\n")
	}
	for _, section := range []string{"graphql", "allow"} {
		if slices.ContainsFunc(entries, func(e *entry) bool { return e.section == section }) {
			fmt.Fprintf(&out, "\n%s:\n", section)
		}
		for _, e := range entries {
			if e.section == section {
				fmt.Fprintf(&out, "  ## %s\n  # %s\n", e.remark(), strings.ReplaceAll(e.lines, "\n", "\n  # "))
			}
		}
	}
	return out.String()
}

func entryFor(w wire.Write) (section, lines string) {
	url := strconv.Quote(w.Pattern())
	switch {
	case w.OperationType == "query" || w.OperationType == "subscription":
		return "graphql", "- " + url
	case w.Kind == wire.WriteSocket:
		return "allow", "- " + url
	}
	lines = fmt.Sprintf("- url: %s\n  methods: [%q]", url, w.Method)
	if condition := w.Condition(); condition != "" {
		lines += "\n  " + condition
	}
	return "allow", lines
}

func (e *entry) remark() string {
	w := e.first
	text := fmt.Sprintf("Held at call %d", w.Call)
	if e.count > 1 {
		text = fmt.Sprintf("Held %d times, first at call %d", e.count, w.Call)
	}
	switch {
	case e.section == "graphql":
		return text + ". This sends queries and goes on holding mutations."
	case w.Kind == wire.WriteSocket:
		return text + ". CAREFUL: this sends every message on the socket."
	case w.Why != "":
		return text + ". CAREFUL: " + w.Why + "."
	case w.OperationType == "mutation":
		return text + ". CAREFUL: it is a GraphQL mutation."
	case w.Method != http.MethodPost:
		return text + ". CAREFUL: " + w.Method + " is seldom a read."
	case w.Background:
		return text + ". The page sent it by itself, and will likely work without it."
	case len(w.Fields) > 0:
		return text + ", with the fields " + strings.Join(w.Fields, ", ") + "."
	}
	return text + "."
}
