package browser

import (
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// startOnline starts Chromium so that it takes itself to be online.
//
// Chromium asks the kernel for the network devices over a netlink socket, finds only loopback, and tells every page
// and worker that it is offline. Where it cannot open such a socket it assumes a network, so the socket is denied.
// The filter is a thread's and passes to its children, so the engine's other threads are free of it.
func startOnline(command *exec.Cmd) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with this goroutine
		denyNetlink()
		started <- command.Start()
	}()
	return <-started
}

// denyNetlink is no guard, and may fail. The kernel takes a filter only from a process that has
// given up new privileges, as the engine has in every sandbox. Outside one, Chromium sees the real network.
func denyNetlink() {
	const numberOffset, firstArgumentOffset = 0, 16 // in struct seccomp_data
	const load, jumpIfEqual = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: load, K: numberOffset},
		{Code: jumpIfEqual, K: unix.SYS_SOCKET, Jf: 3},
		{Code: load, K: firstArgumentOffset},
		{Code: jumpIfEqual, K: unix.AF_NETLINK, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, _ = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
}
