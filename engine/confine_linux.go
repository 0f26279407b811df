package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/theseus/theseus/internal/wire"
)

// systemPaths is all of the machine that the browser sees, besides its own folder.
var systemPaths = []string{
	"/usr/lib", "/usr/lib64", "/usr/share", "/usr/local/lib", "/usr/local/share/fonts", "/lib", "/lib64",
	"/etc/fonts", "/etc/ld.so.cache", "/etc/alternatives", "/var/cache/fontconfig",
}

var devices = []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}

// confine turns the bare namespaces of the process runtime into what a
// container gives, then starts the engine afresh with no capabilities. The
// new root is a tmpfs over the scratch folder, so nothing touches the disk.
func confine(launch wire.Launch) error {
	if os.Getpid() != 1 {
		return errors.New("refusing to confine a process that has no namespaces of its own")
	}
	runtime.LockOSThread() // capabilities belong to a thread
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("%s: raise loopback: %w", wire.NamespacesDenied, err)
	}
	if err := changeRoot(launch.Scratch, filepath.Dir(launch.Browser)); err != nil {
		return fmt.Errorf("%s: %w", wire.NamespacesDenied, err)
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var none [2]unix.CapUserData
	err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), unix.Capset(&header, &none[0]))
	if err != nil {
		return fmt.Errorf("drop privileges: %w", err)
	}
	launch.Confine, launch.Scratch = false, "/tmp"
	return unix.Exec("/proc/self/exe", append([]string{"theseus"}, launch.Args()...), []string{"HOME=/tmp"})
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func changeRoot(root, browserDir string) error {
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	for _, dir := range []string{"", "/tmp", "/dev/shm"} {
		if err := os.MkdirAll(root+dir, 0o755); err != nil {
			return err
		}
		err := mount("tmpfs", root+dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "mode=0755")
		if err != nil {
			return err
		}
	}
	for _, path := range append(systemPaths, browserDir) {
		if err := bindReadOnly(path, root+path); err != nil {
			return err
		}
	}
	for _, device := range devices {
		if err := bind(device, root+device, 0); err != nil {
			return err
		}
	}
	if err := mountProc(root + "/proc"); err != nil {
		return err
	}
	// Pivoting onto itself stacks the old root on top, ready to be detached.
	if err := os.Chdir(root); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("pivot_root: %w", err)
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return fmt.Errorf("detach the old root: %w", err)
	}
	return errors.Join(os.Chdir("/"), makeReadOnly("/"))
}

// mountProc prefers a /proc that shows this sandbox alone. Inside a container
// the kernel refuses one, as it would undo the container's masks. The outer
// one then shows other processes' names, but nothing that needs their rights.
func mountProc(target string) error {
	if err := os.Mkdir(target, 0o755); err != nil {
		return err
	}
	if unix.Mount("proc", target, "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "") != nil {
		return bind("/proc", target, unix.MS_REC)
	}
	// These answer to the real user id, which may be root's.
	for _, name := range []string{"/sys", "/sysrq-trigger", "/irq", "/bus", "/fs"} {
		if err := bindReadOnly(target+name, target+name); err != nil {
			return err
		}
	}
	return nil
}

// bindReadOnly skips a source that this machine does not have.
func bindReadOnly(source, target string) error {
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := bind(source, target, unix.MS_REC); err != nil {
		return err
	}
	return makeReadOnly(target)
}

func bind(source, target string, flags uintptr) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	_, err = os.Stat(target)
	if err != nil && info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if err != nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o600))
	}
	if err != nil {
		return err
	}
	return mount(source, target, "", unix.MS_BIND|flags, "")
}

// makeReadOnly repeats the mount's own restrictions, which a user namespace may not lift.
func makeReadOnly(target string) error {
	var stat unix.Statfs_t
	if err := unix.Statfs(target, &stat); err != nil {
		return fmt.Errorf("statfs %s: %w", target, err)
	}
	kept := uintptr(stat.Flags) & unix.MS_NOEXEC
	return mount("", target, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|kept, "")
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}
