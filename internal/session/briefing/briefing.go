// Package briefing words a session's rules for its start message.
package briefing

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/cut"
	"github.com/theseus/theseus/profiles"
)

// These keep a long profile, or a directory of broken ones, from filling the start message.
const (
	maxChangesBytes = 1500
	maxIgnored      = 5
)

// Lines says, a sentence or two each, what happens to writes and what the profiles change.
// The guards that a later page adds to the plan have a line of their own, from [Guards].
func Lines(plan profiles.Plan, env settings.Settings) []string {
	lines := []string{writes(plan.Policy, env)}
	if len(env.WriteAllow) > 0 && !plan.Policy.Sealed && !plan.Policy.Live {
		lines = append(lines, "THESEUS_WRITE_ALLOW sends those to "+strings.Join(env.WriteAllow, ", ")+".")
	}
	if env.Reads == policy.ReadsNamed && !plan.Policy.Live {
		lines = append(lines, "THESEUS_READS=named sends the requests that are named as reads.")
	}
	if plan.Profile != nil {
		lines = append(lines, fmt.Sprintf("Site profile %q applies: %s.", plan.Profile.File, changes(*plan.Profile)))
	}
	for _, overruled := range plan.Overruled {
		by := string(overruled.By)
		lines = append(lines, fmt.Sprintf("%s wins over %s.", strings.ToUpper(by[:1])+by[1:], overruled.Rule))
	}
	return append(lines, ignored(plan.Ignored)...)
}

// Guards says that the session has come to a site with a profile of its own.
func Guards(profile profiles.Applied) string {
	return fmt.Sprintf("The guards of site profile %q now apply: %s. "+
		"The rest of it applies to a session that starts on %v.",
		profile.File, changes(profile), profile.Origins[0])
}

func writes(rules policy.Policy, env settings.Settings) string {
	switch {
	case rules.Live && env.AllowWrites:
		return "Writes are LIVE (THESEUS_ALLOW_WRITES): actions really happen."
	case rules.Live:
		return "Writes are LIVE: what is done here really happens."
	case len(rules.LiveOrigins) > 0:
		return fmt.Sprintf("Writes to %v are LIVE: actions there really happen. Writes elsewhere are held.",
			weburl.Boundary{Origins: rules.LiveOrigins})
	}
	return "Writes are held: they are recorded and not sent, and their answers are faked."
}

func changes(profile profiles.Applied) string {
	text := cmp.Or(strings.Join(profile.Changes, "; "), "it changes nothing")
	if len(text) > maxChangesBytes {
		return cut.Bytes(text, maxChangesBytes) + "… (the summary has the rest)"
	}
	return text
}

func ignored(files []profiles.Ignored) []string {
	var lines []string
	for _, file := range files[:min(len(files), maxIgnored)] {
		lines = append(lines, fmt.Sprintf("Site profile %q was IGNORED: %s.", file.File, file.Reason))
	}
	if more := len(files) - maxIgnored; more > 0 {
		const rest = "%d more site profiles were ignored; `theseus profile check` explains each."
		lines = append(lines, fmt.Sprintf(rest, more))
	}
	return lines
}
