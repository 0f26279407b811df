package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path, broken := filepath.Join(dir, "file"), errors.New("broken")
	write := func(text string, failure error) error {
		return Write(path, 0o600, func(w io.Writer) error {
			_, _ = io.WriteString(w, text)
			return failure
		})
	}
	if first, second := write("old", nil), write("half", broken); first != nil || !errors.Is(second, broken) {
		t.Fatalf("got %v, then %v", first, second)
	}
	text, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	info, err := os.Stat(dir)
	if err != nil || string(text) != "old" || len(entries) != 1 || info.Mode().Perm() != 0o700 {
		t.Errorf("the file holds %q, among %v in %v", text, entries, info)
	}
}
