//go:build unix

package liveview

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTokenStaysOffTheCommandLine(t *testing.T) {
	folder := t.TempDir()
	browser, pipe := filepath.Join(folder, "browser"), filepath.Join(folder, "arguments")
	script := "#!/bin/sh\necho \"$@\" > '" + pipe + "'\n"
	if err := errors.Join(syscall.Mkfifo(pipe, 0o600), os.WriteFile(browser, []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("BROWSER", browser)
	view := serve(t, Subject{})
	if !view.Open(io.Discard) {
		t.Fatal("no browser was started")
	}
	arguments, err := os.ReadFile(pipe)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(arguments), view.door.token) || strings.Contains(string(arguments), view.door.base) {
		t.Fatalf("the command line is %s", arguments)
	}
	given, err := url.Parse(strings.TrimSpace(string(arguments)))
	if err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(given.Path)
	info, err := os.Stat(given.Path)
	if err != nil || info.Mode().Perm() != 0o600 || !strings.Contains(string(page), view.door.link(view.Address())) {
		t.Fatalf("the file: %v, %v, %s", info, err, page)
	}
	view.Shutdown()
	if _, err := os.Stat(given.Path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file outlived the view: %v", err)
	}
}

func TestLinkIsPrintedWhenTheBrowserFails(t *testing.T) {
	t.Setenv("BROWSER", "false")
	view := serve(t, Subject{})
	printed, terminal := io.Pipe()
	go view.Open(terminal)
	line, _ := bufio.NewReader(printed).ReadString('\n')
	if !strings.Contains(line, view.door.link(view.Address())) {
		t.Errorf("it printed %q", line)
	}
}
