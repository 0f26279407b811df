package liveview

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// Open shows the view in the person's own browser, and reports whether it started one.
// With no display, or if that browser fails, the link is written to terminal.
func (v *View) Open(terminal io.Writer) bool {
	printLink := func() {
		_, _ = fmt.Fprintf(terminal, "theseus: open the live view (the link works once): %s\n", v.link())
	}
	words := opener(runtime.GOOS, os.Getenv)
	if len(words) == 0 {
		printLink()
		return false
	}
	// The browser outlives the session. It gets none of our streams, as standard output belongs to MCP.
	command := exec.CommandContext(context.Background(), words[0], append(words[1:], v.link())...)
	if command.Start() != nil {
		printLink()
		return false
	}
	go func() {
		if command.Wait() != nil && !v.tokenSpent.Load() {
			printLink()
		}
	}()
	return true
}

// opener returns the command that opens a link, or nothing where no person would see it.
func opener(system string, getenv func(string) string) []string {
	switch {
	case getenv("BROWSER") == "none":
		return nil
	case getenv("BROWSER") != "":
		if _, err := os.Stat(getenv("BROWSER")); err == nil {
			return []string{getenv("BROWSER")}
		}
		return strings.Fields(getenv("BROWSER"))
	case system == "windows":
		return []string{"rundll32", "url.dll,FileProtocolHandler"}
	case system == "darwin" && getenv("SSH_CONNECTION") == "":
		return []string{"open"}
	case getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != "":
		return []string{"xdg-open"}
	}
	return nil
}
