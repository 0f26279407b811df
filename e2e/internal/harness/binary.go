// Package harness drives the real theseus binary from a test. [Open] is the short way
// to a session on a small site; [New] gives a user's folders and runs any command.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var buildDir string

// Main runs a package's tests and then removes the binary that they shared.
func Main(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "theseus-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

// Binary returns the path of the binary under test, building it the first time.
// E2E_BINARY names a ready one instead, such as a release or a build with the race detector.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildBinary()
	Check(t, err)
	return path
}

// Root returns the checkout's top folder.
func Root(t testing.TB) string {
	t.Helper()
	root, err := goEnv()
	Check(t, err)
	return filepath.Dir(root["GOMOD"])
}

var goEnv = sync.OnceValues(func() (map[string]string, error) {
	names := []string{"GOMOD", "GOCACHE", "GOMODCACHE", "GOENV"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	values := map[string]string{}
	for i, line := range strings.SplitN(strings.TrimSpace(string(out)), "\n", len(names)) {
		values[names[i]] = line
	}
	return values, nil
})

var buildBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("E2E_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	env, err := goEnv()
	if err != nil {
		return "", err
	}
	root, path := filepath.Dir(env["GOMOD"]), filepath.Join(buildDir, "theseus")
	if err := touchSources(root); err != nil {
		return "", err
	}
	// Without the commit's stamp, equal code gives an equal image.
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", path, "./cmd/theseus")
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build theseus: %w\n%s", err, out)
	}
	return path, nil
})

// touchSources lets "go test" see what the binary is made of, so that it does not
// answer from its cache after a change.
func touchSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); entry.IsDir() && (name == ".git" || name == "node_modules" || name == "bin") {
			return filepath.SkipDir
		}
		_, err = os.Lstat(path)
		return err
	})
}

var buildImage = sync.OnceValue(func() error {
	path, err := buildBinary()
	if err != nil || os.Getenv("THESEUS_IMAGE") != "" {
		return err
	}
	build := exec.Command(path, "image", "build")
	build.Env = append(os.Environ(), baseImage())
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the image: %w\n%s", err, out)
	}
	return nil
})
