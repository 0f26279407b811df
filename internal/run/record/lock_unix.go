//go:build unix

package record

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// holdLock marks the run as live until file is closed or the process dies.
// On a file system without locks a live run looks interrupted.
func holdLock(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_EX)
}

func isLocked(file *os.File) bool {
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}
