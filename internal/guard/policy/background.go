package policy

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
)

// LooksBackground reports whether a write to this path, naming this action if
// any, looks like telemetry, a heartbeat or an editor's lock: traffic a page
// sends by itself. In doubt it says no, so that a pass is marked as simulated.
func LooksBackground(path, action string) bool {
	named := words.Split(action)
	if slices.Contains(named, "lock") && words.Editing.HasAny(named) {
		return true
	}
	all := slices.Concat(words.Split(path), named)
	if len(all) == 0 || words.Choices.HasAny(all) {
		return false
	}
	last := len(all) - 1
	ofOneItem := strings.Contains(path, ":param") && all[last] != "envelope"
	if words.ChatterEnds[all[last]] && !ofOneItem && len(named) <= 1 {
		return true
	}
	for last > 0 && (words.Payloads[all[last]] || words.ChatterEnds[all[last]]) {
		last--
	}
	return words.Chatter[all[last]] || last > 0 && words.Chatter[all[last-1]+all[last]]
}
