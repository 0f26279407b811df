// Package suggest turns a run's held requests into a site profile for a person to
// finish. Every entry is commented out, since only a person knows what is a read.
package suggest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/advice"
	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/run/record"
)

const preamble = `# A draft from the requests that one run held. Remove the "# " before an entry only if
# that request changes nothing on the server, then run "theseus profile check".
`

// A group is the held requests that one entry would let through.
type group struct {
	first record.Write
	count int
}

// Profile returns YAML that is valid as it stands, and changes nothing until an entry is uncommented.
func Profile(site weburl.Origin, writes []record.Write) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%sorigins: [%q]\n", preamble, site)
	groups := groupHeld(writes)
	if len(groups) == 0 {
		out.WriteString("\n# The run held no request that a profile could let through.\n")
	}
	for _, key := range []string{advice.Reads, advice.Allow} {
		heading := "\n" + key + ":\n"
		for _, g := range groups {
			if g.first.Entry != nil && advice.Key(g.first.Write) == key {
				fmt.Fprintf(&out, "%s  ## %s\n  # - %s\n", heading, g.remark(), g.first.Entry.YAML())
				heading = ""
			}
		}
	}
	heading := "\n# No entry is offered for these, since none is known that would send them alone:\n"
	for _, g := range groups {
		if g.first.Entry == nil {
			fmt.Fprintf(&out, "%s#   %s\n", heading, g.first.String())
			heading = ""
		}
	}
	return out.String()
}

func groupHeld(writes []record.Write) []*group {
	var groups []*group
	byName := map[string]*group{}
	for _, write := range writes {
		write.Write = write.Clamp(nil) // the file may have been edited
		if write.Sent || write.Blocked || write.Kind == traffic.Report {
			continue
		}
		name := write.String()
		if write.Entry != nil {
			name = write.Entry.YAML()
		}
		if byName[name] == nil {
			byName[name] = &group{first: write}
			groups = append(groups, byName[name])
		}
		byName[name].count++
	}
	return groups
}

func (g *group) remark() string {
	w := g.first
	held := fmt.Sprintf("Held at call %d.", w.Call)
	if g.count > 1 {
		held = fmt.Sprintf("Held %d times, first at call %d.", g.count, w.Call)
	}
	switch {
	case w.IsLikelyRead():
		return held + " Its name says that it reads, and the page may lack its data without it."
	case w.Effect == effect.Read:
		return held + " It is a proved read, and needs no entry once THESEUS_READS is unset."
	case w.Why != "":
		return held + " CAREFUL: " + w.Why + "."
	case w.Kind != traffic.Socket && !slices.Contains([]string{http.MethodGet, http.MethodPost}, w.Method):
		return held + " CAREFUL: " + w.Method + " is seldom a read."
	}
	return held + " Nothing shows what it does. If it only reads, move it under reads."
}
