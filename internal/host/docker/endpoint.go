package docker

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// maxConfigBytes caps the CLI's configuration files.
const maxConfigBytes = 4 << 20

// An Endpoint is where a daemon listens.
type Endpoint struct {
	Host   string // as DOCKER_HOST would name it
	Source string // what chose it

	tlsDir     string // holds ca.pem, cert.pem and key.pem; empty means no TLS
	skipVerify bool
}

// Find chooses the daemon as the docker CLI does: DOCKER_HOST, DOCKER_CONTEXT,
// the current context, then the default socket. Where that is missing it takes
// the first socket of rootless Docker, Docker Desktop, Colima or Podman that exists.
func Find(getenv func(string) string) (Endpoint, error) {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	configDir := cmp.Or(getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	if host := getenv("DOCKER_HOST"); host != "" {
		return fromEnvironment(host, configDir, getenv), nil
	}
	name := getenv("DOCKER_CONTEXT")
	if name == "" {
		var config struct{ CurrentContext string }
		// A job's user often has no home it can read, which the CLI tolerates too.
		err := readJSON(filepath.Join(configDir, "config.json"), &config)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return Endpoint{}, fmt.Errorf("read Docker's configuration: %w\n"+
				"hint: mend the file, or set DOCKER_HOST", err)
		}
		name = config.CurrentContext
	}
	if name != "" && name != "default" {
		return fromContext(name, configDir)
	}
	if runtime.GOOS == "windows" {
		return Endpoint{Host: "npipe:////./pipe/docker_engine", Source: "the default pipe"}, nil
	}
	return firstPresent(knownSockets(home, getenv)), nil
}

func fromEnvironment(host, configDir string, getenv func(string) string) Endpoint {
	if !strings.Contains(host, "://") {
		host = "tcp://" + host
	}
	endpoint := Endpoint{Host: host, Source: "DOCKER_HOST"}
	verify := getenv("DOCKER_TLS_VERIFY") != ""
	if address, isTCP := strings.CutPrefix(host, "tcp://"); isTCP {
		port := "2375"
		if verify || getenv("DOCKER_TLS") != "" {
			endpoint.tlsDir, endpoint.skipVerify = cmp.Or(getenv("DOCKER_CERT_PATH"), configDir), !verify
			port = "2376"
		}
		if parsed, err := url.Parse(host); err == nil && parsed.Port() == "" && parsed.Host == address {
			endpoint.Host += ":" + port
		}
	}
	return endpoint
}

func fromContext(name, configDir string) (Endpoint, error) {
	sum := sha256.Sum256([]byte(name))
	id := hex.EncodeToString(sum[:])
	var meta struct {
		Endpoints map[string]struct {
			Host          string
			SkipTLSVerify bool
		}
	}
	err := readJSON(filepath.Join(configDir, "contexts", "meta", id, "meta.json"), &meta)
	found := meta.Endpoints["docker"]
	if err == nil && found.Host == "" {
		err = errors.New("it names no daemon")
	}
	if err != nil {
		return Endpoint{}, fmt.Errorf("read Docker context %q: %w\n"+
			"hint: pick one that `docker context ls` shows, or set DOCKER_HOST", name, err)
	}
	endpoint := Endpoint{Host: found.Host, Source: fmt.Sprintf("context %q", name), skipVerify: found.SkipTLSVerify}
	if dir := filepath.Join(configDir, "contexts", "tls", id, "docker"); exists(dir) || found.SkipTLSVerify {
		endpoint.tlsDir = dir
	}
	return endpoint, nil
}

type knownSocket struct{ owner, dir, name string }

func knownSockets(home string, getenv func(string) string) []knownSocket {
	runtimeDir := cmp.Or(getenv("XDG_RUNTIME_DIR"), fmt.Sprintf("/run/user/%d", os.Getuid()))
	return []knownSocket{
		{"the default socket", "/var/run", "docker.sock"},
		{"rootless Docker's socket", runtimeDir, "docker.sock"},
		{"Docker Desktop's socket", home, ".docker/run/docker.sock"},
		{"Docker Desktop's socket", home, ".docker/desktop/docker.sock"},
		{"Colima's socket", home, ".colima/default/docker.sock"},
		{"Colima's socket", home, ".config/colima/default/docker.sock"},
		{"Podman's socket", runtimeDir, "podman/podman.sock"},
		{"Podman machine's socket", getenv("TMPDIR"), "podman/podman-machine-default-api.sock"},
		{"Podman machine's socket", home, ".local/share/containers/podman/machine/podman.sock"},
		{"Podman's socket", "/run", "podman/podman.sock"},
	}
}

// firstPresent falls back on the first socket, so that the error names the usual place.
func firstPresent(sockets []knownSocket) Endpoint {
	chosen := sockets[0]
	for _, socket := range sockets {
		if socket.dir != "" && exists(filepath.Join(socket.dir, socket.name)) {
			chosen = socket
			break
		}
	}
	return Endpoint{Host: "unix://" + filepath.Join(chosen.dir, chosen.name), Source: chosen.owner}
}

// Socket returns the path of the daemon's Unix socket, or "" if it has none.
func (e Endpoint) Socket() string {
	if path, ok := strings.CutPrefix(e.Host, "unix://"); ok {
		return path
	}
	return ""
}

// TCPAddress returns host:port for a daemon reached over TCP, or "".
func (e Endpoint) TCPAddress() string {
	parsed, err := url.Parse(e.Host)
	if err != nil || parsed.Scheme != "tcp" {
		return ""
	}
	return net.JoinHostPort(cmp.Or(parsed.Hostname(), "localhost"), cmp.Or(parsed.Port(), "2375"))
}

func readJSON(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = json.NewDecoder(io.LimitReader(file, maxConfigBytes)).Decode(value)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
