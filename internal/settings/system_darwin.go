package settings

import (
	"os/exec"
	"strings"
	"sync"
)

// systemLocale asks the user's preferences, since a desktop program is started with no LANG.
var systemLocale = sync.OnceValue(func() string {
	out, _ := exec.Command("/usr/bin/defaults", "read", "-g", "AppleLocale").Output() // nothing is no locale
	return strings.TrimSpace(string(out))
})

// systemTimeZone has nothing to add: /etc/localtime is always a link here.
func systemTimeZone() string { return "" }
