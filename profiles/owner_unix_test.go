//go:build unix

package profiles

import (
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAProfileOthersCanWriteCannotBeUsed(t *testing.T) {
	for name, mode := range map[string]fs.FileMode{"p.yaml": 0o602, ".": 0o707} {
		dir := dirWith(t, map[string]string{"p.yaml": live})
		must(t, os.Chmod(filepath.Join(dir, name), mode))
		if flaw := ReadDir(dir)[0].Flaw(); !strings.Contains(flaw, "chmod go-w") {
			t.Errorf("%s with mode %v: got %q", name, mode, flaw)
		}
	}
}

type ownedBy struct {
	fs.FileInfo
	uid, gid uint32
}

func (o ownedBy) Sys() any { return &syscall.Stat_t{Uid: o.uid, Gid: o.gid} }

func TestOwnersAndGroups(t *testing.T) {
	dir := dirWith(t, nil)
	must(t, os.Chmod(dir, 0o775))
	info, err := os.Stat(dir)
	must(t, err)
	root, err := user.LookupId("0")
	must(t, err)
	_, noGroupOfThatName := user.LookupGroup(root.Username)

	if err := checkOwnership(dir, ownedBy{info, 0, 0}); (err == nil) != (noGroupOfThatName == nil) {
		t.Errorf("root's own group: got %v", err)
	}
	if err := checkOwnership(dir, ownedBy{info, 0, 1}); !says(err, "chmod go-w") {
		t.Errorf("another group: got %v", err)
	}
	if err := checkOwnership(dir, ownedBy{info, uint32(os.Geteuid()) + 1, 0}); !says(err, "chown") {
		t.Errorf("another user: got %v", err)
	}
}

func TestAGroupWithASecondMemberIsNotPrivate(t *testing.T) {
	const ada = "ada:x:1000:1000::/home/ada:/bin/sh\n"
	for _, c := range []struct {
		groups, users string
		want          bool
	}{
		{"staff:x:50:ada,bob\nada:x:1000:\n", ada, false},
		{"ada:x:1000:ada\n", ada, false},
		{"ada:x:1000:ada,bob\n", ada, true},
		{"ada:x:1000:\n", ada + "bob:x:1001:1000::/:/bin/sh\n", true},
	} {
		if hasOtherMember(&user.User{Username: "ada", Uid: "1000", Gid: "1000"}, c.groups, c.users) != c.want {
			t.Errorf("%q with %q: want %v", c.groups, c.users, c.want)
		}
	}
}

func TestAPipeIsNotOpened(t *testing.T) {
	dir := dirWith(t, nil)
	must(t, syscall.Mkfifo(filepath.Join(dir, "p.yaml"), 0o600))
	if problems := ReadDir(dir)[0].Problems; len(problems) != 1 {
		t.Errorf("got %v", problems)
	}
}
