//go:build unix

package profiles

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// checkOwnership refuses what another user could have edited. Root could edit anything, so its files pass.
func checkOwnership(path string, info fs.FileInfo) error {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return errors.New("has no known owner")
	}
	if stat.Uid != 0 && int(stat.Uid) != os.Geteuid() {
		return errors.New("belongs to another user; make it yours with chown")
	}
	mode := info.Mode().Perm()
	isShared := mode&0o002 != 0 || mode&0o020 != 0 && !isPrivateGroup(stat.Uid, stat.Gid)
	// Kubernetes gives a ConfigMap to root, with a directory of mode 777, and mounts it read-only.
	if isShared && (stat.Uid != 0 || !isMountedReadOnly(path)) {
		return errors.New("can be written by other users; chmod go-w fixes that")
	}
	return nil
}

func isMountedReadOnly(path string) bool { return errors.Is(unix.Access(path, unix.W_OK), unix.EROFS) }

// isPrivateGroup reports whether the group is the user's own, as Debian, Ubuntu and Fedora make one for each.
func isPrivateGroup(uid, gid uint32) bool {
	owner, err := user.LookupId(strconv.Itoa(int(uid)))
	if err != nil || owner.Gid != strconv.Itoa(int(gid)) {
		return false
	}
	group, err := user.LookupGroupId(owner.Gid)
	if err != nil || group.Name != owner.Username {
		return false
	}
	groups, groupsErr := os.ReadFile("/etc/group")
	users, usersErr := os.ReadFile("/etc/passwd")
	return groupsErr == nil && usersErr == nil && !hasOtherMember(owner, string(groups), string(users))
}

// hasOtherMember reads group(5) and passwd(5) for another user in the owner's group, since os/user lists no members.
func hasOtherMember(owner *user.User, groups, users string) bool {
	for line := range strings.Lines(groups) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) == 4 && fields[2] == owner.Gid && fields[3] != "" && fields[3] != owner.Username {
			return true
		}
	}
	for line := range strings.Lines(users) {
		fields := strings.Split(line, ":")
		if len(fields) > 3 && fields[3] == owner.Gid && fields[2] != owner.Uid {
			return true
		}
	}
	return false
}
