package installed

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBrowser(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err = errors.Join(err,
		os.WriteFile(dir+"/program", []byte("\x7fELF"), 0o700),
		os.WriteFile(dir+"/wrapper", []byte("#!/bin/sh\n"), 0o700),
		os.Symlink("program", dir+"/link"),
	); err != nil {
		t.Fatal(err)
	}
	if got, err := Browser(dir + "/link"); got != dir+"/program" {
		t.Errorf("a link led to %q, %v", got, err)
	}
	for name, want := range map[string]string{
		dir + "/wrapper": "is not the browser's own program",
		dir + "/none":    "no browser is installed at " + dir,
		"netscape":       "one of chromium-headless-shell, chromium, chrome",
	} {
		if _, err := Browser(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", name, err, want)
		}
	}
}
