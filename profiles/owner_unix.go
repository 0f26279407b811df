//go:build unix

package profiles

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// checkOwnership refuses what another user could have edited. Root could edit anything, so its files pass.
func checkOwnership(info fs.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 && int(stat.Uid) != os.Geteuid() {
		return errors.New("belongs to another user; make it yours with chown")
	}
	if info.Mode().Perm()&0o022 != 0 {
		return errors.New("can be written by other users; chmod go-w fixes that")
	}
	return nil
}
