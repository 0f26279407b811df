package policy

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/words"
)

var (
	// chatter names traffic that no person asks for.
	chatter = words.NewSet(`heartbeat keepalive analytics telemetry beacon beacons rum vitals pageview pageviews
		presence impression impressions clickstream matomo piwik sentry`)
	// endings name such traffic only as a path's last word: /track is, /tracks/3/rename is not.
	endings = words.NewSet(`ping poll collect track tracking metrics stats envelope pixel tick alive`)
	// payloads may follow a word of chatter: /analytics/events is telemetry, /analytics/goals is not.
	payloads = words.NewSet(`event events batch hit hits log logs click clicks page view views ingest v php gif json`)
	// choices are the signs of a person's doing, which win.
	choices = words.NewSet(`create add new save update edit delete remove rename set enable disable order orders checkout submit`)
	// editing words tell an editor's own lock from one that a person sets.
	editing = words.NewSet(`post edit editor draft refresh renew`)
)

// LooksBackground reports whether a write to this path, naming this action if
// any, looks like telemetry, a heartbeat or an editor's lock: traffic a page
// sends by itself. In doubt it says no, so that a pass is marked as simulated.
func LooksBackground(path, action string) bool {
	named := words.Split(action)
	if slices.Contains(named, "lock") && editing.HasAny(named) {
		return true
	}
	all := slices.Concat(words.Split(path), named)
	if len(all) == 0 || choices.HasAny(all) {
		return false
	}
	last := len(all) - 1
	ofOneItem := strings.Contains(path, ":param") && all[last] != "envelope"
	if endings[all[last]] && !ofOneItem && len(named) <= 1 {
		return true
	}
	for last > 0 && (payloads[all[last]] || endings[all[last]]) {
		last--
	}
	return chatter[all[last]] || last > 0 && chatter[all[last-1]+all[last]]
}
