package browser

import (
	"os"
	"regexp"

	"github.com/theseus/theseus/internal/wire"
)

var memoryKills = regexp.MustCompile(`(?m)^oom_kill [1-9]`)

// noteMemoryKill tells the host if the container's memory limit has killed a process,
// which to the browser looks like any other crash.
func (b *Browser) noteMemoryKill() {
	for _, file := range []string{"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"} { // cgroup v2, v1
		if counters, err := os.ReadFile(file); err == nil && memoryKills.Match(counters) { //nolint:gosec // fixed paths
			b.notify(wire.NoticeMemory, "", "")
		}
	}
}
