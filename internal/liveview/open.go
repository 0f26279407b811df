package liveview

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

// arrivalTimeout is how long a browser gets to open the view, before the link is printed for the person.
const arrivalTimeout = 10 * time.Second

// Open shows the view in the person's own browser, and reports whether it started one.
// With no display, or if that browser does not arrive, the link is written to terminal.
func (v *View) Open(terminal io.Writer) bool {
	link := v.door.link(v.Address())
	printLink := sync.OnceFunc(func() {
		if !v.door.tokenSpent.Load() {
			_, _ = fmt.Fprintf(terminal, "theseus: open the live view (the link works once): %s\n", link)
		}
	})
	started := v.launcher.start(opener(runtime.GOOS, os.Getenv), link, printLink)
	if !started {
		printLink()
		return false
	}
	v.feed.expectPage(arrivalTimeout)
	return true
}

// A launcher hands a link to a browser in a file that only the user can read. Other users
// of the machine can read a command line, and could spend the link's token first.
type launcher struct {
	mu      sync.Mutex
	file    string
	overdue *time.Timer
}

// start runs the browser's command. It calls fallBack if that fails, and also after [arrivalTimeout]:
// a browser in a sandbox, such as a snap, starts well and then cannot read the file.
func (l *launcher) start(command []string, link string, fallBack func()) bool {
	if len(command) == 0 {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	l.file, err = writeRedirect(link)
	if err != nil {
		return false
	}
	// The browser outlives the session. It gets none of our streams, as standard output belongs to MCP.
	browser := exec.CommandContext(context.Background(), command[0], append(command[1:], fileURL(l.file))...)
	if browser.Start() != nil {
		return false
	}
	l.overdue = time.AfterFunc(arrivalTimeout, fallBack)
	go func() {
		if browser.Wait() != nil {
			fallBack()
		}
	}()
	return true
}

// remove deletes the file, once a page is open or the view has ended.
func (l *launcher) remove() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.overdue != nil {
		l.overdue.Stop()
	}
	if l.file != "" {
		_ = os.Remove(l.file) // its link is of no use any more
		l.file = ""
	}
}

// writeRedirect writes a page that leads to link, with mode 0600, and returns its absolute path.
func writeRedirect(link string) (string, error) {
	folder, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, "theseus-view-*.html")
	if err != nil {
		return "", err
	}
	const page = `<!doctype html><title>Theseus</title><meta http-equiv="refresh" content="0; url=%[1]s">` +
		`<a href="%[1]s">Open the live view</a>`
	_, err = fmt.Fprintf(file, page, html.EscapeString(link))
	return file.Name(), errors.Join(err, file.Close())
}

func fileURL(path string) string {
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // a Windows path starts with its drive
	return (&url.URL{Scheme: "file", Path: rooted}).String()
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
