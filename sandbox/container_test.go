package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/image"
	"github.com/theseus/theseus/internal/host/docker"
	"github.com/theseus/theseus/internal/wire"
)

func dockerCLI(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.Command("docker", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("docker %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func ownContainers(t *testing.T) []string {
	t.Helper()
	ours := "label=" + labelPid + "=" + strconv.Itoa(os.Getpid())
	return strings.Fields(dockerCLI(t, "ps", "--all", "--quiet", "--filter", ours))
}

func readyImage(t *testing.T) string {
	t.Helper()
	name, err := image.Name()
	if err := errors.Join(err, image.Ensure(t.Context(), image.Options{Base: baseImage})); err != nil {
		t.Fatal(err)
	}
	return name
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestDockersViewOfASandbox(t *testing.T) {
	for link, mounts := range map[string]int{linkSocket: 1, linkAttach: 0} {
		t.Run(link, func(t *testing.T) {
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			s := start(t, Config{Link: link, MemoryMB: 300})
			roundTrip(t, s)
			id := ownContainers(t)[0]
			for field, want := range map[string]string{
				"HostConfig.NetworkMode": `"none"`, "Config.NetworkDisabled": "true",
				"HostConfig.CapDrop": `["ALL"]`, "HostConfig.CapAdd": "null", "HostConfig.Privileged": "false",
				"HostConfig.ReadonlyRootfs": "true", "Config.User": `"65532:65532"`, "HostConfig.Binds": "null",
				"HostConfig.Memory": "314572800", "HostConfig.MemorySwap": "314572800", "HostConfig.PidsLimit": "4096",
				"HostConfig.LogConfig.Type": `"none"`, "HostConfig.AutoRemove": "true",
			} {
				if got := dockerCLI(t, "inspect", "--format", "{{json ."+field+"}}", id); got != want {
					t.Errorf("%s is %s, want %s", field, got, want)
				}
			}
			options := dockerCLI(t, "inspect", "--format", "{{.HostConfig.SecurityOpt}}", id)
			if !strings.HasPrefix(options, "[no-new-privileges seccomp={") {
				t.Errorf("security options: %.80s", options)
			}
			const eachMount = "{{range .Mounts}}{{.Destination}}:{{.RW}} {{end}}"
			mounted := strings.Fields(dockerCLI(t, "inspect", "--format", eachMount, id))
			if !slices.Equal(mounted, []string{mountedSocket + ":false"}[:mounts]) || s.LinkKind() != link {
				t.Errorf("a %s link has the mounts %q", s.LinkKind(), mounted)
			}
			if left, _ := filepath.Glob(temp + "/" + tempPrefix + "*"); len(left) > 0 {
				t.Errorf("the socket can still be connected to: %q", left)
			}
			closeAndWait(t, s)
			if left := ownContainers(t); len(left) > 0 {
				t.Errorf("containers left: %q", left)
			}
		})
	}
}

func TestASlowBuildSaysToCallAgain(t *testing.T) {
	readyImage(t)
	release := make(chan struct{})
	proxyDaemon(t, func(w http.ResponseWriter, path string, _ []byte) bool {
		switch {
		case strings.HasSuffix(path, "/containers/create"), strings.Contains(path, "/images/theseus:"):
			http.Error(w, "no such image", http.StatusNotFound)
		case strings.HasSuffix(path, "/images/load"):
			<-release
			http.Error(w, "no space left on device", http.StatusInternalServerError)
		case strings.HasSuffix(path, "/images/get"):
			http.Error(w, "no space left on device", http.StatusInternalServerError)
		default:
			return false
		}
		return true
	})
	var told []string
	config := Config{BaseImage: baseImage, ImageWait: 2 * progressInterval}
	config.Progress = func(step string) { told = append(told, step) }
	for deadline := time.Now().Add(patience); len(told) == 0 && time.Now().Before(deadline); {
		if _, err := Start(t.Context(), config); !errors.Is(err, ErrImageNotReady) {
			t.Fatalf("during the build: %v", err)
		}
	}
	if !slices.Equal(told, []string{"adding the engine's layer"}) {
		t.Errorf("progress: %q", told)
	}
	close(release)
	_, err := Start(t.Context(), Config{BaseImage: baseImage})
	wantError(t, err, "no space left on device")
}

func TestAFailedStartLeavesNothing(t *testing.T) {
	_, err := Start(t.Context(), Config{Image: "theseus-test-absent"})
	wantError(t, err, "docker pull theseus-test-absent", "THESEUS_IMAGE")

	readyImage(t)
	_, err = Start(t.Context(), Config{Image: "theseus-browser:2"}) // it has no engine
	wantError(t, err, "start the container")

	ctx, cancel := context.WithCancel(t.Context())
	proxyDaemon(t, func(_ http.ResponseWriter, path string, _ []byte) bool {
		if strings.HasSuffix(path, "/containers/create") {
			cancel()
		}
		return false
	})
	if _, err := Start(ctx, Config{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled start gave %v", err)
	}
	if left := ownContainers(t); len(left) > 0 {
		t.Errorf("containers left: %q", left)
	}
}

func TestAKilledContainerSaysHowItEnded(t *testing.T) {
	s := start(t, Config{})
	dockerCLI(t, "kill", ownContainers(t)[0])
	<-s.Link().Done()
	s.exited.await(patience)
	wantError(t, s.Err(), "exit status 137")
}

func TestAnEngineThatIgnoresItsLinkIsKilled(t *testing.T) {
	s := start(t, Config{})
	dockerCLI(t, "kill", "--signal", "STOP", ownContainers(t)[0])
	closeAndWait(t, s)
	if left := ownContainers(t); len(left) > 0 {
		t.Errorf("containers left: %q", left)
	}
}

func TestTheEngineRefusesANetwork(t *testing.T) {
	launch := wire.Launch{Browser: image.BrowserPath, Scratch: "/tmp"}
	args := append([]string{"run", "--rm", "--network", "host", readyImage(t)}, launch.Args()...)
	output, err := exec.Command("docker", args...).CombinedOutput()
	devices, _ := net.Interfaces()
	connected := slices.ContainsFunc(devices, func(device net.Interface) bool {
		return device.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp
	})
	if refused := err != nil && bytes.Contains(output, []byte("a route beyond loopback")); refused != connected {
		t.Errorf("with the host's devices %v: %v\n%s", devices, err, output)
	}
}

func TestSweepTakesOnlyOwnLeftovers(t *testing.T) {
	live := start(t, Config{})
	own, name := ownLabels(), readyImage(t)
	create := func(owner, pid, pidSpace string) string {
		container := "theseus-test-" + rand.Text()
		dockerCLI(t, "create", "--name", container, "--label", labelOwner+"="+owner,
			"--label", labelPid+"="+pid, "--label", labelPidSpace+"="+pidSpace, name)
		t.Cleanup(func() { _ = exec.Command("docker", "rm", container).Run() })
		return container
	}
	const deadPid = "99999999"
	kept := map[string]bool{
		create(own[labelOwner], deadPid, own[labelPidSpace]):       false,
		create(own[labelOwner], own[labelPid], own[labelPidSpace]): true, // about to be started
		create(own[labelOwner], deadPid, "another container"):      true,
		create("4242@lab", deadPid, own[labelPidSpace]):            true,
	}
	if _, err := Sweep(t.Context()); err != nil {
		t.Fatal(err)
	}
	remaining := dockerCLI(t, "ps", "--all", "--format", "{{.Names}}")
	for container, want := range kept {
		if strings.Contains(remaining, container) != want {
			t.Errorf("%s: want kept %v", container, want)
		}
	}
	roundTrip(t, live)

	old := time.Now().Add(-2 * abandonedAfter)
	if !abandoned(docker.Container{Created: old}, "") || abandoned(docker.Container{Created: old, Running: true}, "") {
		t.Error("of two old containers of an unknown process, only the stopped one is abandoned")
	}
}

func TestLastWordsAreShortAndPrintable(t *testing.T) {
	var words tail
	_, _ = words.Write(bytes.Repeat([]byte("x"), 3*maxTailBytes))
	_, _ = words.Write([]byte("\n\x1b[2Jend\xff\n"))
	if got := words.String(); len(got) > maxTailBytes || !strings.HasSuffix(got, "x [2Jend") {
		t.Errorf("kept %q", got)
	}
}

func TestTheClustersProfileAddsOnlyMounts(t *testing.T) {
	profile, err := os.ReadFile("../deploy/kubernetes/seccomp.json")
	const mounts = ",\n" + `    {"names": ["mount", "pivot_root", "umount2"], "action": "SCMP_ACT_ALLOW"}`
	if strings.Replace(string(profile), mounts, "", 1) != seccompProfile {
		t.Errorf("the two seccomp profiles have drifted apart (%v)", err)
	}
}
