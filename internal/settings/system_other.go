//go:build !darwin && !windows

package settings

import (
	"os"
	"strings"
)

// systemLocale has nothing to add to the environment.
func systemLocale() string { return "" }

// systemTimeZone is for systems whose /etc/localtime is a copy, and not a link.
func systemTimeZone() string {
	name, _ := os.ReadFile("/etc/timezone") // most systems have none
	return zoneNamed(strings.TrimSpace(string(name)))
}
