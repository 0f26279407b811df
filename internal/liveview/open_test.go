package liveview

import (
	"strings"
	"testing"
)

func TestOpener(t *testing.T) {
	for _, c := range []struct{ system, name, value, want string }{
		{"linux", "", "", ""},
		{"linux", "WAYLAND_DISPLAY", "wayland-0", "xdg-open"},
		{"linux", "BROWSER", "firefox --new-window", "firefox --new-window"},
		{"darwin", "", "", "open"},
		{"darwin", "SSH_CONNECTION", "set", ""},
		{"windows", "BROWSER", "none", ""},
	} {
		getenv := func(name string) string { return map[string]string{c.name: c.value}[name] }
		if got := strings.Join(opener(c.system, getenv), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
