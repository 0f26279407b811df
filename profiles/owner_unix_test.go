//go:build unix

package profiles

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAProfileOthersCanWriteIsIgnored(t *testing.T) {
	for name, mode := range map[string]fs.FileMode{"p.yaml": 0o620, ".": 0o707} {
		dir := dirWith(t, map[string]string{"p.yaml": live})
		must(t, os.Chmod(filepath.Join(dir, name), mode))
		if problems := ReadDir(dir)[0].Problems; len(problems) != 1 || !strings.Contains(problems[0].Message, "chmod go-w") {
			t.Errorf("%s with mode %v: got %v", name, mode, problems)
		}
	}
}

type ownedBy struct {
	fs.FileInfo
	uid int
}

func (o ownedBy) Sys() any { return &syscall.Stat_t{Uid: uint32(o.uid)} }

func TestAnotherUsersProfileIsIgnored(t *testing.T) {
	info, err := os.Stat(dirWith(t, nil))
	must(t, err)
	must(t, checkOwnership(ownedBy{info, os.Geteuid()}))
	if checkOwnership(ownedBy{info, os.Geteuid() + 1}) == nil {
		t.Error("another user's directory passed")
	}
}

func TestAPipeIsNotOpened(t *testing.T) {
	dir := dirWith(t, nil)
	must(t, syscall.Mkfifo(filepath.Join(dir, "p.yaml"), 0o600))
	if problems := ReadDir(dir)[0].Problems; len(problems) != 1 {
		t.Errorf("got %v", problems)
	}
}
