package record

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lock takes one byte far past the file's end, since a Windows lock keeps readers out.
func lock(file *os.File, flags uint32) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
}

// holdLock marks the run as live until file is closed or the process dies.
func holdLock(file *os.File) {
	_ = lock(file, windows.LOCKFILE_EXCLUSIVE_LOCK)
}

func isLocked(file *os.File) bool {
	return errors.Is(lock(file, windows.LOCKFILE_FAIL_IMMEDIATELY), windows.ERROR_LOCK_VIOLATION)
}
