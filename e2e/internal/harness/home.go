package harness

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/run/record"
)

// A Home is a new user: empty folders, and an environment with only the settings a test gives.
type Home struct {
	// Person, if set, answers the questions put to a client that connects afterwards. "" declines.
	Person func(question string) (answer string)
	// Protocol is the MCP version that such a client speaks. "" is the newest.
	Protocol string

	T testing.TB
	// Dir is $HOME, and the working directory of commands.
	Dir                  string
	RunsDir, ProfilesDir string
	// Program is the binary that commands run.
	Program string
	// Env may be appended to. A later entry wins.
	Env []string
}

// inherited settings let the whole suite be run another way.
var inherited = []string{"THESEUS_IMAGE", "THESEUS_LINK", "THESEUS_NO_SANDBOX"}

// baseImage keeps tests from asking a registry, unless a base image is named.
func baseImage() string {
	return "THESEUS_BASE_IMAGE=" + cmp.Or(os.Getenv("THESEUS_BASE_IMAGE"), "none")
}

// New returns a home for which the image is ready. Each of env is "NAME=value".
func New(t testing.TB, env ...string) *Home {
	t.Helper()
	Check(t, buildImage())
	return NewWithoutImage(t, env...)
}

// NewWithoutImage is [New] for tests that start no browser.
func NewWithoutImage(t testing.TB, env ...string) *Home {
	t.Helper()
	dir := t.TempDir()
	h := &Home{T: t, Program: Binary(t), Dir: dir}
	h.RunsDir, h.ProfilesDir = filepath.Join(dir, "runs"), filepath.Join(dir, "sites")
	Check(t, os.Mkdir(h.ProfilesDir, 0o700))
	h.Env = append(SharedEnv(t), "HOME="+dir, "THESEUS_RUNS_DIR="+h.RunsDir, "THESEUS_PROFILES_DIR="+h.ProfilesDir)
	h.Env = append(h.Env, env...)
	return h
}

// SharedEnv is the test's own environment without its settings, proxy and display,
// and with the way to Docker and the caches that a changed $HOME would lose.
func SharedEnv(t testing.TB) []string {
	t.Helper()
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return strings.HasPrefix(name, "THESEUS_") && !slices.Contains(inherited, name) ||
			strings.HasSuffix(name, "_PROXY") || strings.HasSuffix(name, "DISPLAY")
	})
	home, err := os.UserHomeDir()
	Check(t, err)
	tools, err := goEnv()
	Check(t, err)
	return append(env, baseImage(),
		"DOCKER_CONFIG="+cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker")),
		"XDG_CACHE_HOME="+cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")),
		"GOCACHE="+tools["GOCACHE"], "GOMODCACHE="+tools["GOMODCACHE"], "GOENV="+tools["GOENV"])
}

// WriteFile writes an owner-only file under Dir and returns its path.
func (h *Home) WriteFile(name, content string) string {
	h.T.Helper()
	path := filepath.Join(h.Dir, name)
	Check(h.T, os.MkdirAll(filepath.Dir(path), 0o700))
	Check(h.T, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// WriteProfile writes a site profile, such as "shop.yaml", and returns its path.
func (h *Home) WriteProfile(name, content string) string {
	h.T.Helper()
	return h.WriteFile(filepath.Join(filepath.Base(h.ProfilesDir), name), content)
}

// LastRun reads the newest run.
func (h *Home) LastRun() *record.Stored {
	h.T.Helper()
	run, err := record.Open(h.RunsDir, "last")
	Check(h.T, err)
	return run
}

// Summary reads the newest run's summary.
func (h *Home) Summary() record.Summary {
	h.T.Helper()
	return h.LastRun().Summary
}

// Trace reads the newest run's calls.
func (h *Home) Trace() []record.Call {
	h.T.Helper()
	calls, err := h.LastRun().Calls()
	Check(h.T, err)
	return calls
}

// Writes reads the newest run's captured writes.
func (h *Home) Writes() []record.Write {
	h.T.Helper()
	writes, err := h.LastRun().Writes()
	Check(h.T, err)
	return writes
}

// Recorded returns all that is in all files of all runs, to search for what must not be there.
func (h *Home) Recorded() string {
	h.T.Helper()
	var all strings.Builder
	Check(h.T, filepath.WalkDir(h.RunsDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if os.IsNotExist(err) { // a summary being replaced
			return nil
		}
		all.Write(data)
		return err
	}))
	return all.String()
}
