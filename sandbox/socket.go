package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/theseus/theseus/internal/host/docker"
)

const (
	linkSocket = "socket"
	linkAttach = "attach"

	mountedSocket = "/run/theseus.sock"
	// tempPrefix starts the name of every folder a sandbox makes.
	tempPrefix = "theseus-sandbox-"
	// maxSocketPath is macOS's limit, the shortest.
	maxSocketPath = 103
)

// mountMayCarrySocket rules out the set-ups that can be told without asking
// the daemon. The others, such as a sibling container, show when the mount is tried.
func mountMayCarrySocket(endpoint docker.Endpoint) bool {
	socket := endpoint.Socket()
	inVirtualMachine := runtime.GOOS != "linux" ||
		strings.Contains(socket, "/desktop/") || strings.Contains(socket, "colima")
	if socket == "" || inVirtualMachine {
		return false
	}
	enforcing, _ := os.ReadFile("/sys/fs/selinux/enforce")
	return string(enforcing) != "1"
}

// A linkListener is a socket in a folder that only this user can enter. The
// socket alone is mounted, so the container's user needs no right to the folder.
type linkListener struct {
	path     string
	listener net.Listener
}

func listenForLink() (*linkListener, error) {
	const name, randomDigits = "/link", 10
	parent := os.TempDir()
	if !filepath.IsAbs(parent) || len(parent)+1+len(tempPrefix)+randomDigits+len(name) > maxSocketPath {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, tempPrefix)
	if err != nil {
		return nil, fmt.Errorf("make the link's socket: %w", err)
	}
	l := &linkListener{path: dir + name}
	l.listener, err = net.Listen("unix", l.path)
	if err == nil {
		err = os.Chmod(l.path, 0o666) // the folder keeps others out
	}
	if err != nil {
		l.close()
		return nil, fmt.Errorf("make the link's socket: %w", err)
	}
	return l, nil
}

// accept takes the one connection there will ever be.
func (l *linkListener) accept(ctx context.Context, exited <-chan struct{}) (io.ReadWriteCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-exited:
		}
		_ = l.listener.Close()
	}()
	return l.listener.Accept()
}

func (l *linkListener) close() {
	if l.listener != nil {
		_ = l.listener.Close()
	}
	_ = os.RemoveAll(filepath.Dir(l.path))
}
