package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// memoryInterval is how long a process can be over its limit unseen. With no cgroup of its own, nothing else stops it.
const memoryInterval = 250 * time.Millisecond

// exceedsMemory watches the engine and its descendants until they go over the limit or exit.
func exceedsMemory(engine int, confined bool, limit int64, exited signal) bool {
	for !exited.await(memoryInterval) {
		family := descendants(engine)
		var used int64
		for _, pid := range family {
			used += privateBytes(pid)
		}
		if confined {
			used += scratchBytes(family)
		}
		if used > limit {
			return true
		}
	}
	return false
}

// descendants returns root and every process below it.
func descendants(root int) []int {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The state and the parent follow the name, which may itself hold brackets.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 1 {
			parent, _ := strconv.Atoi(fields[1])
			children[parent] = append(children[parent], pid)
		}
	}
	family := []int{root}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
		delete(children, family[i])
	}
	return family
}

// privateBytes leaves out mapped files, which all of the browser's processes share.
func privateBytes(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	var total int64
	for line := range strings.Lines(string(status)) {
		if fields := strings.Fields(line); len(fields) > 1 && (fields[0] == "RssAnon:" || fields[0] == "VmSwap:") {
			kilobytes, _ := strconv.ParseInt(fields[1], 10, 64)
			total += kilobytes << 10
		}
	}
	return total
}

// scratchBytes measures the sandbox's tmpfs mounts, which are memory too, through the first process that shows them.
func scratchBytes(family []int) int64 {
	for _, pid := range family {
		var tmp, shm unix.Statfs_t
		root := fmt.Sprintf("/proc/%d/root", pid)
		if unix.Statfs(root+"/tmp", &tmp) == nil && unix.Statfs(root+"/dev/shm", &shm) == nil {
			return int64(tmp.Blocks-tmp.Bfree+shm.Blocks-shm.Bfree) * int64(os.Getpagesize()) // far below overflow
		}
	}
	return 0
}
