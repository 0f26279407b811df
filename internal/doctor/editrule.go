package doctor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/text/textfile"
)

const maxClientSettingsBytes = 4 << 20

// checkEditRule looks for a rule that keeps Claude Code from widening its own policy.
func (d *doctor) checkEditRule() {
	home, _ := os.UserHomeDir()
	dir, _ := filepath.Abs(d.settings.ProfilesDir)
	userFile := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json")
	for _, file := range []string{
		userFile, filepath.Join(".claude", "settings.json"), filepath.Join(".claude", "settings.local.json"),
		"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json",
	} {
		rules := guardingRules(file)
		if i := slices.IndexFunc(rules, func(rule string) bool { return guardsEdits(rule, dir, home) }); i >= 0 {
			d.ok("client", "%s in %s guards the profiles", rules[i], file)
			return
		}
	}
	place := "/" + filepath.ToSlash(dir)
	if below, err := filepath.Rel(home, dir); err == nil && filepath.IsLocal(below) {
		place = path.Join("~", filepath.ToSlash(below))
	}
	d.warn("client", "no Claude Code rule keeps an agent from editing the site profiles, and so its own policy",
		fmt.Sprintf(`add "Edit(%s/**)" to permissions.ask or permissions.deny in %s`, place, userFile))
}

// guardingRules returns the ask and deny rules of a settings file. One that cannot be read has none.
func guardingRules(file string) []string {
	var settings struct {
		Permissions struct{ Ask, Deny []string }
	}
	data, err := textfile.Read(file, maxClientSettingsBytes)
	if err != nil || json.Unmarshal(data, &settings) != nil {
		return nil
	}
	return append(settings.Permissions.Ask, settings.Permissions.Deny...)
}

// guardsEdits reports whether rule covers editing every file in dir. A path with one
// leading slash does not count: Claude Code reads it as relative to the settings file.
func guardsEdits(rule, dir, home string) bool {
	pattern, isEdit := strings.CutPrefix(strings.TrimSpace(rule), "Edit(")
	pattern, closed := strings.CutSuffix(pattern, ")")
	switch {
	case !isEdit || !closed:
		return false
	case strings.HasPrefix(pattern, "~/"):
		pattern = filepath.ToSlash(home) + pattern[1:]
	case !strings.HasPrefix(pattern, "//"):
		return false
	}
	pattern, dir = path.Clean(pattern), path.Clean(filepath.ToSlash(dir))
	if above, ok := strings.CutSuffix(strings.Replace(pattern, "/**/*", "/**", 1), "/**"); ok {
		return strings.HasPrefix(dir+"/", above+"/")
	}
	return pattern == dir+"/*"
}
