package profiles

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/profiles/internal/words"
)

var (
	// chatter names traffic that no person asks for, wherever it stands in a path or an action.
	chatter = words.NewSet(`heartbeat keepalive analytics telemetry beacon beacons rum vitals pageview pageviews
		autosave autosaves presence impression impressions clickstream matomo piwik sentry`)
	// endings name such traffic only as a path's last word: /track is, /tracks/3/rename is not.
	endings = words.NewSet(`ping poll collect track tracking metrics stats log envelope pixel tick alive`)
	// choices are the signs of a person's doing, which win: /analytics/reports/create is no telemetry.
	choices = words.NewSet(`create add new save update edit delete remove rename settings config preferences
		dashboards enable disable order orders checkout submit send invite share`)
)

// LooksBackground reports whether a write to this path, naming this action if
// any, looks like telemetry, a heartbeat or an editor's lock: traffic a page
// sends by itself. In doubt it says no, so that a pass is marked as simulated.
func LooksBackground(path, action string) bool {
	named := words.Split(action)
	// An editor takes and drops its lock by itself, as in "lock" or "remove-post-lock".
	if len(named) > 0 && slices.Contains([]string{"lock", "ping", "poll"}, named[len(named)-1]) {
		return true
	}
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	all := slices.Concat(words.Split(path), named)
	if choices.HasAny(all) && !slices.Contains(all, "auto") {
		return false
	}
	for i, word := range all {
		if chatter[word] || i > 0 && chatter[all[i-1]+word] {
			return true
		}
	}
	if len(segments) == 0 || action != "" {
		return false
	}
	last, _, _ := strings.Cut(segments[len(segments)-1], ".")
	ofOneItem := len(segments) > 1 && strings.HasPrefix(segments[len(segments)-2], ":")
	return endings[last] && (!ofOneItem || last == "envelope")
}
