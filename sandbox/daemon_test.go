package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/theseus/theseus/internal/host/docker"
)

// proxyDaemon puts a daemon of the test's in front of the real one. It answers itself where intercept says so.
func proxyDaemon(t *testing.T, intercept func(w http.ResponseWriter, path string, body []byte) bool) {
	t.Helper()
	daemon, err := docker.Find(os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", filepath.Join(t.TempDir(), "d"))
	if err != nil {
		t.Fatal(err)
	}
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", daemon.Socket()) }
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "docker" },
		Transport:    &http.Transport{DialContext: dial},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) {},
	}
	handle := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !intercept(w, r.URL.Path, body) {
			proxy.ServeHTTP(w, r)
		}
	}
	server := &http.Server{ReadHeaderTimeout: patience, Handler: http.HandlerFunc(handle)}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		learned.Store(nil)
	})
	t.Setenv("DOCKER_HOST", "unix://"+listener.Addr().String())
}

func TestAttachIsChosenWhereAMountFails(t *testing.T) {
	readyImage(t)
	if s := start(t, Config{}); s.LinkKind() != linkSocket {
		t.Errorf("on a local daemon the link is %s", s.LinkKind())
	}
	proxyDaemon(t, func(w http.ResponseWriter, _ string, body []byte) bool {
		mounts := bytes.Contains(body, []byte(`"Type":"bind"`))
		if mounts {
			http.Error(w, "bind source path does not exist", http.StatusBadRequest)
		}
		return mounts
	})
	s := start(t, Config{})
	roundTrip(t, s)
	if s.LinkKind() != linkAttach {
		t.Errorf("the link is %s", s.LinkKind())
	}
	_, err := Start(t.Context(), Config{Link: linkSocket})
	wantError(t, err, "bind source path", "unset THESEUS_LINK")
}

func TestPodmanGetsTheSeccompProfileAsAFile(t *testing.T) {
	readyImage(t)
	proxyDaemon(t, func(w http.ResponseWriter, path string, body []byte) bool {
		var request struct {
			HostConfig struct{ SecurityOpt []string }
		}
		if json.Unmarshal(body, &request) != nil || !strings.HasSuffix(path, "/create") {
			return false
		}
		profile, err := os.ReadFile(strings.TrimPrefix(request.HostConfig.SecurityOpt[1], "seccomp="))
		http.Error(w, fmt.Sprintf("read %d bytes: %v", len(profile), err), http.StatusInternalServerError)
		return true
	})
	_, err := Start(t.Context(), Config{})
	wantError(t, err, fmt.Sprintf("read %d bytes", len(strings.TrimSpace(seccompProfile))))
}

func TestARemotePodmanIsNamedAsTheCause(t *testing.T) {
	readyImage(t)
	proxyDaemon(t, func(w http.ResponseWriter, path string, body []byte) bool {
		var request struct {
			HostConfig struct{ SecurityOpt []string }
		}
		if json.Unmarshal(body, &request) != nil || !strings.HasSuffix(path, "/create") {
			return false
		}
		name := strings.TrimPrefix(request.HostConfig.SecurityOpt[1], "seccomp=")
		http.Error(w, "opening seccomp profile failed: open "+name, http.StatusInternalServerError)
		return true
	})
	_, err := Start(t.Context(), Config{})
	wantError(t, err, "cannot open this machine's", "hint: Podman")
}

func TestUnderASnapTheEngineForbidsNewPrivilegesItself(t *testing.T) {
	readyImage(t)
	proxyDaemon(t, func(w http.ResponseWriter, path string, body []byte) bool {
		switch {
		case strings.HasSuffix(path, "/info"):
			_, _ = io.WriteString(w, `{"DockerRootDir": "/var/snap/docker/common/var-lib-docker"}`)
		case bytes.Contains(body, []byte("no-new-privileges")):
			http.Error(w, "operation not permitted", http.StatusInternalServerError)
		default:
			return false
		}
		return true
	})
	s := start(t, Config{})
	roundTrip(t, s)

	pid := dockerCLI(t, "inspect", "--format", "{{.State.Pid}}", ownContainers(t)[0])
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/status")
	for _, thread := range threads {
		status, _ := os.ReadFile(thread)
		if !bytes.Contains(status, []byte("NoNewPrivs:\t1")) || !bytes.Contains(status, []byte("Seccomp:\t2")) {
			t.Errorf("%s:\n%s", thread, status)
		}
	}
	if len(threads) == 0 && runtime.GOOS == "linux" || len(s.DroppedLimits()) > 0 {
		t.Errorf("threads %q, dropped %q", threads, s.DroppedLimits())
	}
}

func TestALimitThatTheDaemonCannotApply(t *testing.T) {
	readyImage(t)
	var controller, field atomic.Value
	proxyDaemon(t, func(w http.ResponseWriter, _ string, body []byte) bool {
		refused := bytes.Contains(body, []byte(field.Load().(string)))
		if refused {
			message := fmt.Sprintf("crun: the requested cgroup controller `%s` is not available", controller.Load())
			http.Error(w, message, http.StatusInternalServerError)
		}
		return refused
	})

	controller.Store("cpu")
	field.Store(`"CpuQuota":4`)
	if s := start(t, Config{}); !slices.Equal(s.DroppedLimits(), []string{"CPU"}) || s.LinkKind() != linkSocket {
		t.Errorf("dropped %q, with a %s link", s.DroppedLimits(), s.LinkKind())
	}

	controller.Store("memory")
	field.Store(`"Memory":2`)
	_, err := Start(t.Context(), Config{})
	wantError(t, err, "cannot limit a container's memory", "Delegate=")
}
