// Package rootfs collects from this machine all that the headless shell needs
// to run, and nothing else: no shell and no package manager. Start at [Collect].
package rootfs

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/theseus/theseus/image/internal/oci"
	"github.com/theseus/theseus/internal/host/installed"
	"github.com/theseus/theseus/internal/text/lazy"
)

// Places in the image.
const (
	BrowserPath = "/usr/lib/chromium/chromium-headless-shell"
	FactsPath   = "/usr/share/theseus/browser.json"
)

// Packages are the Debian packages that hold what is collected.
const Packages = "ca-certificates chromium-headless-shell fontconfig " +
	"fonts-dejavu-core fonts-liberation fonts-noto-color-emoji fonts-noto-core fonts-wqy-microhei"

// Facts is the content of [FactsPath].
type Facts struct {
	Version string    `json:"version"`
	Built   time.Time `json:"built"`
}

// companions lie beside the browser. The rest there belongs to the full browser, or to debugging.
var companions = []string{
	"headless_*.pak", "icudtl.dat", "*snapshot*.bin", "locales/en-US.pak",
	"libEGL.so", "libGLESv2.so", "libvk_swiftshader.so", "libvulkan.so.1", "vk_swiftshader_icd.json",
}

// openedLater are libraries that ldd cannot see: NSS opens the first four, and an engine built with cgo links the rest.
var openedLater = []string{
	"libsoftokn3.so", "libfreeblpriv3.so", "libfreebl3.so", "libnssckbi.so",
	"libresolv.so.2", "libpthread.so.0", "libdl.so.2",
}

// locale lets Chromium keep a file name that is not ASCII.
const locale = "/usr/lib/locale/C.utf8"

// copiedIfPresent serves scanners, and a Theseus that runs in the image and must verify sites.
var copiedIfPresent = []string{"/etc/os-release", "/etc/debian_version", "/etc/ssl/certs/ca-certificates.crt"}

var (
	loadedLibrary  = lazy.Compile(`(?m)(/\S+) \(0x[0-9a-f]+\)$`)
	missingLibrary = lazy.Compile(`(\S+) => not found`)
	versionNumber  = lazy.Compile(`\d+(\.\d+){3}`)
)

// Collect lists the files of the browser's layer. Some of them are made in scratch, which must outlive the list.
func Collect(ctx context.Context, scratch string) (oci.Files, error) {
	browser, err := installed.Browser(installed.HeadlessShell)
	if err != nil {
		return nil, fmt.Errorf("no headless Chromium is installed\nhint: on Debian, apt-get install %s", Packages)
	}
	files := oci.Files{
		BrowserPath:   {Source: browser, Mode: 0o755},
		"/tmp":        {Dir: true, Mode: 0o1777},
		"/etc/passwd": {Data: []byte("root:x:0:0::/:/sbin/nologin\ntheseus:x:65532:65532::/tmp:/sbin/nologin\n")},
		"/etc/group":  {Data: []byte("root:x:0:\ntheseus:x:65532:\n")},
	}
	home := filepath.Dir(browser)
	for _, pattern := range companions {
		found, _ := filepath.Glob(filepath.Join(home, pattern))
		for _, source := range found {
			files[path.Dir(BrowserPath)+strings.TrimPrefix(source, home)] = oci.File{Source: source}
		}
	}
	for _, name := range copiedIfPresent {
		if exists(name) {
			files[name] = oci.File{Source: name}
		}
	}
	// A system without it has it built in.
	_ = filepath.WalkDir(locale, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = oci.File{Source: name}
		}
		return nil
	})
	if err := addLibraries(ctx, files, browser); err != nil {
		return nil, err
	}
	if err := addFacts(ctx, files, browser); err != nil {
		return nil, err
	}
	if err := addFonts(ctx, files, scratch); err != nil {
		return nil, err
	}
	addPackageRecords(ctx, files)
	return files, nil
}

func addLibraries(ctx context.Context, files oci.Files, browser string) error {
	loaded, err := librariesOf(ctx, browser)
	if err != nil {
		return err
	}
	for _, library := range loaded {
		if filepath.Base(library) != "libnss3.so" && filepath.Base(library) != "libc.so.6" {
			continue
		}
		dir := filepath.Dir(library)
		for _, name := range openedLater {
			for _, source := range []string{filepath.Join(dir, "nss", name), filepath.Join(dir, name)} {
				if !exists(source) {
					continue
				}
				files[path.Join(dir, name)] = oci.File{Source: source, Mode: 0o755}
				more, err := librariesOf(ctx, source)
				if err != nil {
					return err
				}
				loaded = append(loaded, more...)
			}
		}
	}
	for _, library := range loaded {
		files[library] = oci.File{Source: library, Mode: 0o755}
	}
	return nil
}

// librariesOf asks the loader, which alone knows its search rules, what a program loads.
func librariesOf(ctx context.Context, program string) ([]string, error) {
	listing, err := run(ctx, nil, "ldd", program)
	if err != nil {
		return nil, err
	}
	if missing := missingLibrary.FindStringSubmatch(listing); missing != nil {
		return nil, fmt.Errorf("%s needs %s, which is not installed", program, missing[1])
	}
	var libraries []string
	for _, match := range loadedLibrary.FindAllStringSubmatch(listing, -1) {
		libraries = append(libraries, filepath.Clean(match[1]))
	}
	return libraries, nil
}

func addFacts(ctx context.Context, files oci.Files, browser string) error {
	banner, err := run(ctx, nil, browser, "--version")
	if err != nil {
		return err
	}
	info, err := os.Stat(browser) // a package keeps the time of its build
	if err != nil {
		return err
	}
	built := info.ModTime().UTC().Truncate(time.Second)
	data, err := json.Marshal(Facts{Version: versionNumber.FindString(banner), Built: built})
	files[FactsPath] = oci.File{Data: data}
	return err
}

// run keeps the user's environment, such as LD_LIBRARY_PATH, from shaping the image.
func run(ctx context.Context, env []string, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append([]string{"LC_ALL=C", "PATH=/usr/bin:/bin"}, env...)
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("run %s: %w", filepath.Base(program), err)
	}
	return string(output), err
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
