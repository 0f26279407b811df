// Package installed finds the browsers that are installed on this machine.
package installed

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// HeadlessShell is the channel of Chromium's small build without a window.
const HeadlessShell = "chromium-headless-shell"

type channel struct {
	name   string
	places []string // absolute paths, or names on PATH
}

// channels name the real programs, since the wrappers in /usr/bin are shell scripts that add flags.
var channels = []channel{
	{HeadlessShell, []string{
		"/usr/lib/chromium/chromium-headless-shell", "/usr/lib64/chromium-browser/headless_shell",
		"chrome-headless-shell",
	}},
	{"chromium", []string{
		"/usr/lib/chromium/chromium", "/usr/lib64/chromium-browser/chromium-browser",
		"/usr/lib64/chromium/chrome", "chromium",
	}},
	{"chrome", []string{"/opt/google/chrome/chrome"}},
	{"chrome-beta", []string{"/opt/google/chrome-beta/chrome"}},
	{"chrome-dev", []string{"/opt/google/chrome-unstable/chrome"}},
	{"chrome-canary", []string{"/opt/google/chrome-canary/chrome"}},
	{"msedge", []string{"/opt/microsoft/msedge/msedge"}},
	{"msedge-beta", []string{"/opt/microsoft/msedge-beta/msedge"}},
	{"msedge-dev", []string{"/opt/microsoft/msedge-dev/msedge"}},
}

// Browser returns the program of a channel, such as "chrome", or of an
// absolute path, with links resolved. An empty name takes the first browser found.
func Browser(name string) (string, error) {
	var places, names []string
	for _, channel := range channels {
		names = append(names, channel.name)
		if name == "" || name == channel.name {
			places = append(places, channel.places...)
		}
	}
	if filepath.IsAbs(name) {
		places = []string{name}
	} else if name != "" && !slices.Contains(names, name) {
		return "", fmt.Errorf("unknown browser channel %q\n"+
			"hint: THESEUS_BROWSER_CHANNEL is an absolute path or one of %s", name, strings.Join(names, ", "))
	}
	for _, place := range places {
		path, err := exec.LookPath(place)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		// On Ubuntu the name leads to snap, which cannot run confined.
		if err == nil && isProgram(path) && filepath.Base(path) != "snap" {
			return path, nil
		}
	}
	if _, err := os.Stat(name); err == nil && filepath.IsAbs(name) {
		return "", fmt.Errorf("%s is not the browser's own program; a wrapper script or a snap will not do\n"+
			"hint: set THESEUS_BROWSER_CHANNEL to the program that it starts, or to one of %s",
			name, strings.Join(names, ", "))
	}
	return "", fmt.Errorf("no browser is installed at %s (a wrapper script does not count)\n"+
		"hint: install one, such as Debian's chromium-headless-shell, or name it in THESEUS_BROWSER_CHANNEL",
		strings.Join(places, ", "))
}

func isProgram(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, 4)
	_, err = io.ReadFull(file, magic)
	return err == nil && bytes.Equal(magic, []byte("\x7fELF"))
}
