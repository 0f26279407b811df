package engine

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// reapDelay gives os/exec the first chance at the children it started.
const reapDelay = time.Second

// harden keeps the browser, which runs as the same user, out of the engine's
// memory and descriptors. The engine is its own init for the same reason: a
// separate one would hold the link's streams where the browser could open them.
func harden() error {
	if os.Getpid() == 1 {
		if err := forbidNewPrivileges(); err != nil {
			return err
		}
	}
	// The user's shell may have left descriptors open, each a way out of the sandbox.
	inherited, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, entry := range inherited {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	if os.Getpid() == 1 {
		exits := make(chan os.Signal, 1)
		signal.Notify(exits, unix.SIGCHLD)
		go reapOrphans(exits)
	}
	return nil
}

// forbidNewPrivileges sets no_new_privs where the container's daemon has not. The flag
// belongs to one thread, so the engine starts afresh from that thread to have it in all.
func forbidNewPrivileges() error {
	if isSet, err := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0); err != nil || isSet == 1 {
		return err
	}
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return unix.Exec("/proc/self/exe", os.Args, os.Environ())
}

func reapOrphans(exits <-chan os.Signal) {
	for range exits {
		time.Sleep(reapDelay)
		for {
			if pid, _ := unix.Wait4(-1, nil, unix.WNOHANG, nil); pid <= 0 {
				break
			}
		}
	}
}

type stdio struct {
	io.ReadCloser
	io.Writer
}

// takeStdio moves standard input and output to descriptors that no child
// inherits and no stray print can reach.
func takeStdio() (io.ReadWriteCloser, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	var moved [2]*os.File
	for fd := range moved {
		private, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
		if err != nil {
			return nil, err
		}
		// Without O_NONBLOCK, closing the link would wait for a read that never returns.
		if err := errors.Join(unix.SetNonblock(private, true), unix.Dup3(int(null.Fd()), fd, 0)); err != nil {
			return nil, err
		}
		moved[fd] = os.NewFile(uintptr(private), "link")
	}
	return stdio{moved[0], moved[1]}, nil
}

// endProcessGroup does by hand what the end of a pid and a mount namespace
// would: it ends the browser and takes its profile off the disk.
func endProcessGroup(scratch string) {
	if unix.Getpgrp() != os.Getpid() {
		return // not started by the host, so neither is ours
	}
	signal.Ignore(unix.SIGTERM)
	_ = unix.Kill(0, unix.SIGTERM)
	const tries, pause = 10, 50 * time.Millisecond // the browser may still be writing
	for range tries {
		time.Sleep(pause)
		if os.RemoveAll(scratch) == nil {
			break
		}
	}
	_ = unix.Kill(0, unix.SIGKILL)
}
