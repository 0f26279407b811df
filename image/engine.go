package image

import (
	"bytes"
	"compress/gzip"
	"context"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/theseus/theseus/image/internal/oci"
	"github.com/theseus/theseus/internal/version"
)

const (
	module = "github.com/theseus/theseus"
	// imageGlibc is the minor version of the oldest glibc that an image holds, Debian 12's.
	imageGlibc = 36
	// maxEngineBytes caps a carried engine once unpacked.
	maxEngineBytes = 256 << 20
)

// carried holds a release's gzipped engines for the architectures that its binary cannot serve itself.
var carried = map[string]string{}

// findEngine returns the path of a Theseus that runs in the image.
func (b *builder) findEngine(ctx context.Context) (string, error) {
	if own, err := ownPath(); err == nil && runtime.GOOS == "linux" && runtime.GOARCH == b.arch && runsInImage(own) {
		return own, nil
	}
	if packed, ok := carried[b.arch]; ok {
		unpacked, err := oci.Spool(b.scratch, func(w io.Writer) error {
			engine, err := gzip.NewReader(strings.NewReader(packed))
			if err == nil {
				_, err = io.Copy(w, io.LimitReader(engine, maxEngineBytes))
			}
			return err
		})
		return unpacked.Path, err
	}
	b.Progress("compiling the engine for linux/" + b.arch)
	engine := filepath.Join(b.scratch, "engine")
	if err := crossCompile(ctx, b.arch, engine); err != nil {
		return "", explainCompile(err, b.arch)
	}
	return engine, nil
}

func explainCompile(err error, arch string) error {
	hint := "use a release of Theseus, which carries its engines"
	if errors.Is(err, exec.ErrNotFound) {
		// Whoever has this binary has Go, but a desktop client starts programs with a short PATH.
		hint = "run `theseus image build` once in a terminal, where go is on the PATH"
	}
	return fmt.Errorf("compile the engine for linux/%s: %w\nhint: %s", arch, err, hint)
}

// runsInImage holds for a static program, and for one that cgo linked to no more of glibc than the image has.
func runsInImage(path string) bool {
	program, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer program.Close()
	interpreter := program.Section(".interp")
	if interpreter == nil {
		return true
	}
	loader, _ := interpreter.Data()
	if !bytes.HasPrefix(loader, []byte("/lib64/ld-linux-")) && !bytes.HasPrefix(loader, []byte("/lib/ld-linux-")) {
		return false
	}
	needs, _ := program.DynamicVersionNeeds()
	for _, need := range needs {
		glibc := []string{"libc.so.6", "libresolv.so.2", "libpthread.so.0", "libdl.so.2", "libm.so.6"}
		if !slices.Contains(glibc, need.Name) && !strings.HasPrefix(need.Name, "ld-linux-") {
			return false
		}
		for _, dependency := range need.Needs {
			var minor int
			if _, err := fmt.Sscanf(dependency.Dep, "GLIBC_2.%d", &minor); err != nil || minor > imageGlibc {
				return false
			}
		}
	}
	return true
}

func crossCompile(ctx context.Context, arch, output string) error {
	source, err := sourceDir(ctx)
	if err != nil {
		return err
	}
	stamp := "-ldflags=-s -w -X " + module + "/internal/version.stamped=" + version.String()
	_, err = goCommand(ctx, source, []string{"GOOS=linux", "GOARCH=" + arch, "CGO_ENABLED=0"},
		"build", "-trimpath", "-buildvcs=false", stamp, "-o", output, "./cmd/theseus")
	return err
}

// sourceDir finds the code of this binary: where it was compiled,
// in the checkout that holds it, or from its module's version.
func sourceDir(ctx context.Context) (string, error) {
	_, compiledFrom, _, _ := runtime.Caller(0)
	executable, _ := os.Executable()
	for _, file := range []string{compiledFrom, executable} {
		root := filepath.Dir(filepath.Dir(file))
		manifest, _ := os.ReadFile(filepath.Join(root, "go.mod"))
		if words := strings.Fields(string(manifest)); filepath.IsAbs(root) && len(words) > 1 && words[1] == module {
			return root, nil
		}
	}
	if version.String() == "dev" {
		return "", errors.New("the checkout that this binary was built from is gone")
	}
	answer, err := goCommand(ctx, os.TempDir(), nil, "mod", "download", "-json", module+"@"+version.String())
	if err != nil {
		return "", err
	}
	var downloaded struct{ Dir string }
	err = json.Unmarshal(answer, &downloaded)
	return downloaded.Dir, err
}

func goCommand(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Env = dir, slices.Concat(os.Environ(), env, []string{"GOWORK=off"})
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("go %s: %s", args[0], bytes.TrimSpace(append(exit.Stderr, output...)))
	}
	return output, err
}
