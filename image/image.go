// Package image builds and names the image that sessions run in. It has two
// layers: the browser, which is built once, and this binary as the engine, so
// that a new version of Theseus is ready in seconds. Start at [Ensure].
package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/theseus/theseus/image/internal/oci"
	"github.com/theseus/theseus/image/internal/rootfs"
	"github.com/theseus/theseus/internal/host/docker"
	"github.com/theseus/theseus/internal/version"
)

const (
	// BrowserPath is where an image keeps Chromium.
	BrowserPath = rootfs.BrowserPath
	// User is the unprivileged user and group that an image runs as.
	User = "65532:65532"

	enginePath = "/usr/local/bin/theseus"
	// recipe is the browser image's tag. Raise it when an engine needs a browser layer that is packed differently.
	recipe = "2"
	// formerRecipe still works with this engine.
	formerRecipe = "1"

	unpackHint = "hint: check that Docker's disk has 1 GB free; `theseus image prune` frees what older versions left"

	labelRepository = "theseus.repository"
	labelLayerBytes = "theseus.layer-bytes"
)

// repository is a variable so that tests can build and prune beside real images.
var repository = "theseus"

func browserName() string { return repository + "-browser:" + recipe }

func formerBrowserName() string { return repository + "-browser:" + formerRecipe }

// Options steer [Ensure].
type Options struct {
	Base     string       // the Debian image for Chromium; empty means the official one, "none" packs this host
	Refresh  bool         // builds the browser's layer again, to take a newer Chromium
	Progress func(string) // may be nil
}

// A builder is one run of [Ensure].
type builder struct {
	Options
	client  *docker.Client
	arch    string // the daemon's
	scratch string
	engine  string // the path of the engine for arch
	browser string // the name of the image that has the browser's layer
}

// Ensure makes the image called [Name] exist, on the daemon's current browser
// layer. It is safe beside other processes that do the same, and removes no image of theirs.
func Ensure(ctx context.Context, options Options) error {
	client, name, err := connectNamed(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	current, currentErr := client.Image(ctx, name)
	browser, browserErr := client.Image(ctx, browserName())
	if browserErr != nil && !docker.IsNotFound(browserErr) {
		return fmt.Errorf("look for the image: %w", browserErr)
	}
	hasNewestBrowser := browserErr != nil || slices.Contains(current.Layers, firstLayer(browser))
	if currentErr == nil && hasNewestBrowser && !options.Refresh {
		return nil
	}

	b := &builder{Options: options, client: client, browser: browserName()}
	if b.Progress == nil {
		b.Progress = func(string) {}
	}
	daemon, err := client.Daemon(ctx)
	if err != nil {
		return err
	}
	b.arch = daemon.Arch
	b.scratch, err = makeScratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	b.engine, err = b.findEngine(ctx)
	if err != nil {
		return err
	}
	layer, err := b.browserLayer(ctx, browser)
	if err != nil {
		return err
	}
	return b.addEngine(ctx, name, layer)
}

// browserLayer returns the layer of the daemon's browser image, and builds one if it must.
func (b *builder) browserLayer(ctx context.Context, browser docker.Image) (oci.Layer, error) {
	if layer, usable := browserLayerOf(browser); usable && !b.Refresh {
		return layer, nil
	}
	layer, err := b.buildBrowser(ctx)
	if err == nil || b.Refresh {
		return layer, err
	}
	// A machine with no network may have only what an earlier version saved.
	former, _ := b.client.Image(ctx, formerBrowserName()) // a missing one has no usable layer
	if layer, usable := browserLayerOf(former); usable {
		b.Progress("using " + formerBrowserName() + ", which has fewer fonts, as no new layer can be built")
		b.browser = formerBrowserName()
		return layer, nil
	}
	return layer, err
}

// makeScratch also clears the folders of builds whose process ended first, as a server does when its client quits.
func makeScratch() (string, error) {
	const prefix, staleAfter = "theseus-image-", 2 * time.Hour
	others, _ := filepath.Glob(filepath.Join(os.TempDir(), prefix+"[0-9]*"))
	for _, dir := range others {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && time.Since(info.ModTime()) > staleAfter {
			_ = os.RemoveAll(dir)
		}
	}
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", fmt.Errorf("make a folder for the build: %w", err)
	}
	return dir, nil
}

func firstLayer(image docker.Image) string {
	if len(image.Layers) == 0 {
		return ""
	}
	return image.Layers[0]
}

func browserLayerOf(image docker.Image) (layer oci.Layer, usable bool) {
	size, sizeErr := strconv.ParseInt(image.Labels[labelLayerBytes], 10, 64)
	sum, sumErr := digest.Parse(firstLayer(image))
	return oci.Layer{Digest: sum, Size: size}, sizeErr == nil && sumErr == nil
}

func (b *builder) addEngine(ctx context.Context, name string, browser oci.Layer) error {
	b.Progress("adding the engine's layer")
	engine, err := oci.Spool(b.scratch, oci.Files{enginePath: {Source: b.engine, Mode: 0o755}}.WriteTar)
	if err != nil {
		return err
	}
	image := oci.Image{Tag: name, Arch: b.arch, Layers: []oci.Layer{browser, engine}, Config: v1.ImageConfig{
		User: User, Entrypoint: []string{enginePath}, Env: []string{"HOME=/tmp", "PATH=/usr/local/bin"},
		Labels: map[string]string{
			labelRepository: repository, v1.AnnotationTitle: "Theseus", v1.AnnotationVersion: version.String(),
		},
	}}
	image.Layers[0].Path = ""
	if b.load(ctx, image) == nil {
		return nil
	}
	// Podman wants every layer in the archive, even one that it has.
	if browser.Path == "" {
		browser, err = b.fetchLayer(ctx, browser)
		if err != nil {
			return err
		}
	}
	image.Layers[0] = browser
	return b.load(ctx, image)
}

func (b *builder) load(ctx context.Context, image oci.Image) error {
	archive := pipe(image.WriteArchive)
	defer archive.Close()
	err := b.client.Load(ctx, archive, func(string) {})
	if errors.Is(err, docker.ErrUnpack) {
		return fmt.Errorf("load %s into Docker: %w\n%s", image.Tag, err, unpackHint)
	} else if err != nil {
		return fmt.Errorf("load %s into Docker: %w", image.Tag, err)
	}
	return nil
}

// pipe reads what write produces. Closing it stops the writer.
func pipe(write func(io.Writer) error) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { _ = writer.CloseWithError(write(writer)) }()
	return reader
}
