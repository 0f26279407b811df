package docker

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

func environment(pairs ...string) func(string) string {
	return func(name string) string {
		for _, pair := range pairs {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func TestFindFollowsTheCLI(t *testing.T) {
	home := t.TempDir()
	config := filepath.Join(home, ".docker")
	id := func(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(name))) }
	write(t, config+"/config.json", `{"currentContext": "colima"}`)
	write(t, config+"/contexts/meta/"+id("colima")+"/meta.json",
		`{"Endpoints": {"docker": {"Host": "unix:///colima.sock"}}}`)
	write(t, config+"/contexts/meta/"+id("lab")+"/meta.json",
		`{"Endpoints": {"docker": {"Host": "tcp://lab.test:2376"}}}`)
	labTLS := config + "/contexts/tls/" + id("lab") + "/docker"
	write(t, labTLS+"/ca.pem", "")

	for _, tt := range []struct{ env, host, tlsDir, address string }{
		{"", "unix:///colima.sock", "", ""},
		{"DOCKER_CONTEXT=lab", "tcp://lab.test:2376", labTLS, "lab.test:2376"},
		{"DOCKER_CONTEXT=lab DOCKER_HOST=ssh://me@box.test", "ssh://me@box.test", "", ""},
		{"DOCKER_HOST=box.test", "tcp://box.test:2375", "", "box.test:2375"},
		{"DOCKER_HOST=tcp://box.test DOCKER_TLS_VERIFY=1", "tcp://box.test:2376", config, "box.test:2376"},
		{"DOCKER_HOST=tcp://[::1]:99 DOCKER_TLS_VERIFY=1 DOCKER_CERT_PATH=/certs",
			"tcp://[::1]:99", "/certs", "[::1]:99"},
		{"DOCKER_HOST=unix:///d.sock DOCKER_TLS_VERIFY=1", "unix:///d.sock", "", ""},
	} {
		got, err := Find(environment(append(strings.Fields(tt.env), "HOME="+home)...))
		if err != nil || got.Host != tt.host || got.tlsDir != tt.tlsDir ||
			got.TCPAddress() != tt.address || got.skipVerify {
			t.Errorf("with %q: %+v at %q, %v; want %+v", tt.env, got, got.TCPAddress(), err, tt)
		}
	}

	if _, err := Find(environment("HOME="+home, "DOCKER_CONTEXT=gone")); err == nil ||
		!strings.Contains(err.Error(), "docker context ls") {
		t.Errorf("a missing context gave %v", err)
	}
	write(t, config+"/config.json", `{"currentContext": `)
	if _, err := Find(environment("HOME=" + home)); err == nil || !strings.Contains(err.Error(), "config.json") {
		t.Errorf("a broken configuration gave %v", err)
	}
}

func TestFindTakesTheFirstSocketThatExists(t *testing.T) {
	home := t.TempDir()
	sockets := knownSockets(home, environment("XDG_RUNTIME_DIR="+home+"/run"))
	sockets[0].dir = home + "/var/run" // this machine has the real one
	if got := firstPresent(sockets[:4]); got.Socket() != home+"/var/run/docker.sock" {
		t.Errorf("with no socket: %+v", got)
	}
	for _, next := range []struct{ path, source string }{
		{"run/podman/podman.sock", "Podman"},
		{".colima/default/docker.sock", "Colima"},
		{".docker/run/docker.sock", "Desktop"},
		{"run/docker.sock", "rootless"},
		{"var/run/docker.sock", "default"},
	} {
		write(t, filepath.Join(home, next.path), "")
		got := firstPresent(sockets)
		if got.Socket() != filepath.Join(home, next.path) || !strings.Contains(got.Source, next.source) {
			t.Errorf("after adding %s: %+v", next.path, got)
		}
	}
}
