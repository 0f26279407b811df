package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/theseus/theseus/internal/host/installed"
	"github.com/theseus/theseus/internal/wire"
)

// confinedID is the engine's user inside its namespace. Any but root loses its capabilities at exec.
const confinedID = 65532

const gapNoNamespaces = "The browser runs without namespaces (THESEUS_NO_NAMESPACES), " +
	"so it has a network and can read this user's files: " +
	"its requests still go through the gate, but a channel that ignores the proxy, such as WebRTC over UDP, " +
	"is neither blocked nor recorded."

func startProcess(ctx context.Context, config Config) (*Sandbox, error) {
	ctx, cancel := withStartTimeout(ctx)
	defer cancel()
	browser, err := installed.Browser(config.BrowserChannel)
	if err != nil {
		return nil, err
	}
	if dir := filepath.Dir(browser); holdsUserFiles(dir) {
		return nil, fmt.Errorf("the browser would see all of its folder, %s\n"+
			"hint: move it into a folder of its own", dir)
	}
	launch := wire.Launch{Browser: browser, NoSandbox: config.NoSandbox, Confine: true}
	s, err := runProcess(ctx, config, launch)
	if err == nil || !strings.Contains(err.Error(), wire.NamespacesDenied) {
		return s, err
	}
	if !config.NoNamespaces {
		return nil, fmt.Errorf("%w\nhint: allow unprivileged user namespaces "+
			"(in a container, with Theseus's seccomp profile), "+
			"or set THESEUS_NO_NAMESPACES=1 to accept a browser that has a network", err)
	}
	launch.Confine, launch.WithNetwork = false, true
	s, err = runProcess(ctx, config, launch)
	if err == nil {
		s.gaps = []string{gapNoNamespaces}
	}
	return s, err
}

// holdsUserFiles reports whether dir is, or lies above, the home or the temporary folder.
func holdsUserFiles(dir string) bool {
	return slices.ContainsFunc([]string{os.Getenv("HOME"), os.TempDir()}, func(private string) bool {
		resolved, err := filepath.EvalSymlinks(private)
		return err == nil && strings.HasPrefix(resolved+"/", strings.TrimSuffix(dir, "/")+"/")
	})
}

func runProcess(ctx context.Context, config Config, launch wire.Launch) (*Sandbox, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, fmt.Errorf("make the link: %w", err)
	}
	s := newSandbox("pipe")
	command, scratch, err := spawn(launch, theirs, &s.stderr)
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		return nil, err
	}
	stop := func() { _ = command.Process.Kill() }
	s.kill = func() {
		stop()
		s.gone.await(exitTimeout)
	}
	go func() {
		// The group is killed before the engine is reaped, while its number cannot be reused.
		var info unix.Siginfo
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			err = unix.Waitid(unix.P_PID, command.Process.Pid, &info, unix.WEXITED|unix.WNOWAIT, nil)
		}
		_ = unix.Kill(-command.Process.Pid, unix.SIGKILL)
		_ = command.Wait()
		s.markExited(command.ProcessState.String())
		_ = os.RemoveAll(scratch)
		s.gone.fire()
	}()
	if err := s.connect(ctx, ours); err != nil {
		return nil, err
	}
	if launch.Confine {
		_ = os.Remove(scratch) // only a mount point, which the engine has left by now
	}
	go func() {
		if exceedsMemory(command.Process.Pid, launch.Confine, config.memoryBytes(), s.exited) {
			s.outOfMemory.fire()
			stop()
		}
	}()
	return s, nil
}

func spawn(launch wire.Launch, link *os.File, stderr *tail) (command *exec.Cmd, scratch string, err error) {
	launch.Scratch, err = os.MkdirTemp("", tempPrefix)
	if err != nil {
		return nil, "", fmt.Errorf("make the browser's folder: %w\n"+
			"hint: set TMPDIR to a folder that can be written", err)
	}
	command = &exec.Cmd{
		Path: "/proc/self/exe", Args: append([]string{"theseus"}, launch.Args()...),
		Env: []string{"HOME=" + launch.Scratch, "TMPDIR=" + launch.Scratch}, Dir: "/",
		Stdin: link, Stdout: link, Stderr: stderr, WaitDelay: time.Second,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // away from the user's terminal
	}
	if launch.Confine {
		attributes := command.SysProcAttr
		attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
			unix.CLONE_NEWNS | unix.CLONE_NEWIPC
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: confinedID, HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: confinedID, HostID: os.Getegid(), Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	}
	if err := command.Start(); err != nil {
		_ = os.Remove(launch.Scratch)
		if launch.Confine {
			return nil, "", fmt.Errorf("%s: %w", wire.NamespacesDenied, err)
		}
		return nil, "", fmt.Errorf("start the engine: %w", err)
	}
	return command, launch.Scratch, nil
}

func socketPair() (ours net.Conn, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	file, theirs := os.NewFile(uintptr(pair[0]), "link"), os.NewFile(uintptr(pair[1]), "link")
	defer file.Close()
	ours, err = net.FileConn(file)
	if err != nil {
		_ = theirs.Close()
	}
	return ours, theirs, err
}

func ownedByUs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}
