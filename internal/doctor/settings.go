package doctor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/version"
)

func (d *doctor) checkProgram() {
	self, _ := os.Executable()
	d.ok("program", "theseus %s for %s/%s", version.String(), runtime.GOOS, runtime.GOARCH)
	onPath, err := exec.LookPath("theseus")
	switch {
	case err != nil:
		d.warn("program", "theseus is not on PATH, where the Claude Code plugin looks for it",
			"add "+filepath.Dir(self)+" to PATH, or give your client the full path")
	case !sameFile(self, onPath):
		d.warn("program", "clients that start theseus by name get another copy: "+onPath,
			"replace that copy with "+self)
	}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (d *doctor) checkSettings(loadErr error) {
	known, set := settings.Variables(), []string{}
	for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.Contains(known, name):
			if value != "" {
				set = append(set, name)
			}
		case looksLikeOurs(name):
			d.warn("settings", name+" is not a setting, and has no effect", renaming(name, known))
		}
	}
	switch {
	case loadErr != nil:
		for problem := range strings.SplitSeq(loadErr.Error(), "\n") {
			detail, fix := splitAdvice(problem)
			d.fail("settings", errors.New(detail), fix)
		}
	case len(set) == 0:
		d.ok("settings", "all are at their defaults")
	default:
		d.ok("settings", "%s", strings.Join(set, ", "))
	}
	for _, warning := range d.settings.Warnings {
		detail, fix := splitAdvice(warning)
		d.warn("settings", detail, fix)
	}
	d.checkPatterns("THESEUS_WRITE_ALLOW", d.settings.WriteAllow)
	d.checkPatterns("THESEUS_START_ALLOW", d.settings.StartAllow)
	d.checkLooseSettings()
}

func looksLikeOurs(name string) bool {
	prefix, _, found := strings.Cut(strings.ToUpper(name), "_")
	return found && levenshtein.ComputeDistance(prefix, "THESEUS") <= 2 && strings.HasPrefix(prefix, "T")
}

func renaming(name string, known []string) string {
	// Sorting the words finds ALLOW_WRITE for WRITE_ALLOW as well as slips of the finger.
	sorted := func(name string) string { return strings.Join(slices.Sorted(strings.SplitSeq(name, "_")), "_") }
	distance := func(candidate string) int {
		upper := strings.ToUpper(name)
		if strings.HasPrefix(candidate, upper+"_") {
			return 2
		}
		reordered := 2 + levenshtein.ComputeDistance(sorted(upper), sorted(candidate))
		return min(levenshtein.ComputeDistance(upper, candidate), reordered)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > 4 {
		return "unset it; docs/settings.md lists the settings"
	}
	return "rename it to " + nearest + " if that is what you meant"
}

// splitAdvice parts a settings message such as `X is "y": set it to z`.
func splitAdvice(message string) (detail, fix string) {
	if i := strings.LastIndex(message, ": set it"); i >= 0 {
		return message[:i], message[i+2:]
	}
	return message, "change or unset it"
}

func (d *doctor) checkPatterns(name string, patterns []string) {
	for _, pattern := range patterns {
		if _, err := weburl.ParsePattern(pattern); err != nil {
			d.fail("settings", fmt.Errorf("%s: %w", name, err),
				"write a pattern such as https://app.example.com/api/**")
		}
	}
}

// checkLooseSettings names what the user may have forgotten that they turned on.
func (d *doctor) checkLooseSettings() {
	s := d.settings
	switch {
	case s.BlockWrites && (s.AllowWrites || len(s.WriteAllow) > 0):
		d.warn("writes", "THESEUS_BLOCK_WRITES wins over THESEUS_ALLOW_WRITES and THESEUS_WRITE_ALLOW",
			"unset the one that you do not mean")
	case s.BlockWrites:
		d.ok("writes", "held, whatever a site profile says")
	case s.AllowWrites:
		d.warn("writes", "THESEUS_ALLOW_WRITES is on: an agent acts with your real permissions on every site",
			"unset it, and allow single requests in a site profile")
	case len(s.WriteAllow) > 0:
		d.warn("writes",
			fmt.Sprintf("THESEUS_WRITE_ALLOW sends the writes that match its %d pattern(s)", len(s.WriteAllow)),
			"unset it when they should be held again")
	default:
		d.ok("writes", "held, unless a site profile allows them")
	}
	if s.Trace {
		d.warn("settings", "THESEUS_TRACE is on: each run's trace.zip holds its cookies and all that was typed",
			"unset it when you no longer need traces")
	}
}
