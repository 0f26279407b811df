package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// environment reads variables and gathers what is wrong with them.
type environment struct {
	getenv   func(string) string
	problems []error
	warnings []string
}

func (e *environment) text(name string) string { return strings.TrimSpace(e.getenv(name)) }

func (e *environment) refuse(name, value, want string) {
	e.problems = append(e.problems, fmt.Errorf("%s is %.60q: set it to %s", name, value, want))
}

// path expands a leading ~, which an MCP client's JSON settings pass on as typed.
func (e *environment) path(name, fallback string) string {
	value := cmp.Or(e.text(name), fallback)
	if value != "~" && !strings.HasPrefix(value, "~/") && !strings.HasPrefix(value, `~\`) {
		return value
	}
	home := cmp.Or(e.getenv("HOME"), e.getenv("USERPROFILE"))
	if home == "" {
		var err error
		home, err = os.UserHomeDir()
		if err != nil {
			e.refuse(name, value, "a full path, since there is no home directory")
			return ""
		}
	}
	return filepath.Join(home, value[1:])
}

func (e *environment) list(name string) []string {
	var items []string
	for item := range strings.SplitSeq(e.text(name), ",") {
		if item := strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (e *environment) choice(name string, choices ...string) string {
	value := strings.ToLower(e.text(name))
	if slices.Contains(choices, value) {
		return value
	}
	if value != "" {
		e.refuse(name, value, "one of "+strings.Join(choices, ", "))
	}
	return choices[0]
}

func (e *environment) toggle(name string, whenUnclear bool) bool {
	value := e.text(name)
	switch strings.ToLower(value) {
	case "1", "true", "yes", "on", "y", "t", "enabled":
		return true
	case "", "0", "false", "no", "off", "n", "f", "disabled":
		return false
	}
	taken := "off"
	if whenUnclear {
		taken = "on"
	}
	const warning = "%s is %.60q, which is neither on nor off and counts as %s: set it to 1 or 0"
	e.warnings = append(e.warnings, fmt.Sprintf(warning, name, value, taken))
	return whenUnclear
}

func (e *environment) number(name string, least, fallback int) int {
	value := e.text(name)
	if value == "" {
		return fallback
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < least || n > MaxNumber {
		e.refuse(name, value, fmt.Sprintf("a whole number from %d to %d", least, MaxNumber))
		return fallback
	}
	return n
}
