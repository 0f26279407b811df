//go:build unix

package secrets

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAPipeServesEverySession(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readFileOrPipe(path, 0); err == nil || !strings.Contains(err.Error(), "was not written") {
		t.Errorf("with no writer: got %v", err)
	}
	if err := os.WriteFile(path, []byte("A=one\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if values, err := Read(path); err != nil || values["A"] != "one" {
			t.Errorf("got %v, %v", values, err)
		}
	}
}
