package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAProcessLeavesNothingBehind(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	// Where namespaces work, leave to do without them changes nothing.
	s := start(t, Config{Runtime: "process", NoNamespaces: true})
	roundTrip(t, s)
	if len(s.Gaps()) > 0 || len(descendants(os.Getpid())) < 2 {
		t.Errorf("gaps %q, processes %v", s.Gaps(), descendants(os.Getpid()))
	}
	closeAndWait(t, s)
	if files, _ := os.ReadDir(temp); len(files) > 0 || len(descendants(os.Getpid())) > 1 {
		t.Errorf("left files %v and processes %v", files, descendants(os.Getpid()))
	}
}

func TestABrowserInTheHomeFolderIsRefused(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	browser := filepath.Join(home, "chrome")
	if err := os.WriteFile(browser, []byte("\x7fELF"), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err := Start(t.Context(), Config{Runtime: "process", BrowserChannel: browser})
	wantError(t, err, "a folder of its own")
	if holdsUserFiles(filepath.Join(home, "chrome-linux")) || !holdsUserFiles("/") {
		t.Error("a folder inside the home is fine, and the root is not")
	}
}
