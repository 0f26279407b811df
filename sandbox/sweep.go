package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/host/docker"
)

// The labels of every session's container.
const (
	labelOwner    = "theseus.owner"     // user id and host name
	labelPid      = "theseus.pid"       // the process that holds its link
	labelPidSpace = "theseus.pid-space" // where that number means something; "" if unknown
)

// abandonedAfter is far longer than any start takes, with room for a daemon whose clock differs.
const abandonedAfter = time.Hour

func ownLabels() map[string]string {
	host, _ := os.Hostname()
	labels := map[string]string{
		labelOwner: fmt.Sprintf("%d@%s", os.Getuid(), host),
		labelPid:   strconv.Itoa(os.Getpid()),
	}
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, namespaceErr := os.Readlink("/proc/self/ns/pid")
	if bootErr == nil && namespaceErr == nil {
		labels[labelPidSpace] = strings.TrimSpace(string(boot)) + "/" + namespace
	}
	return labels
}

var sweepOnce = sync.OnceFunc(func() {
	const delay = time.Second // out of the way of the browser's launch
	time.AfterFunc(delay, func() {
		ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
		defer cancel()
		_, _ = Sweep(ctx) // the next process tries again
	})
})

// Sweep removes what this user's dead processes left behind, as one killed
// between creating a container and starting it does, and returns how many
// containers that was. It never touches a live session or another user's.
func Sweep(ctx context.Context) (int, error) {
	sweepFolders()
	client, err := docker.Connect(ctx)
	if err != nil {
		return 0, err
	}
	defer client.Close()
	own := ownLabels()
	containers, err := client.Containers(ctx, labelOwner+"="+own[labelOwner])
	removed := 0
	for _, container := range containers {
		if abandoned(container, own[labelPidSpace]) && client.Remove(ctx, container.ID) == nil {
			removed++
		}
	}
	return removed, err
}

func abandoned(container docker.Container, pidSpace string) bool {
	pid, err := strconv.Atoi(container.Labels[labelPid])
	if err == nil && pidSpace != "" && container.Labels[labelPidSpace] == pidSpace {
		if _, err := os.Stat("/proc/" + strconv.Itoa(pid)); os.IsNotExist(err) {
			return true
		}
	}
	return !container.Running && time.Since(container.Created) > abandonedAfter
}

// sweepFolders removes old folders that are empty but for a link's socket, which a running session no longer needs.
func sweepFolders() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), tempPrefix+"*"))
	for _, dir := range dirs {
		info, err := os.Lstat(dir)
		if err == nil && info.IsDir() && ownedByUs(info) && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, "link"))
			_ = os.Remove(dir)
		}
	}
}
