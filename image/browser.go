package image

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/theseus/theseus/image/internal/oci"
	"github.com/theseus/theseus/image/internal/rootfs"
)

const (
	defaultBase = "debian:bookworm-slim"
	noBase      = "none"
	// maxLayerBytes caps the browser's layer as it comes out of a build.
	maxLayerBytes = 2 << 30
)

//go:embed stage.Dockerfile
var stageDockerfile []byte

// Pack writes the browser's layer as a tar archive, from what is installed on this machine.
func Pack(ctx context.Context, w io.Writer) error {
	scratch, err := makeScratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	files, err := rootfs.Collect(ctx, scratch)
	if err != nil {
		return err
	}
	return files.WriteTar(w)
}

func (b *builder) buildBrowser(ctx context.Context) (oci.Layer, error) {
	layer, err := b.packBrowser(ctx)
	if err != nil {
		return layer, err
	}
	b.Progress(fmt.Sprintf("loading the browser's layer (%d MB)", layer.Size/1e6))
	layers := []oci.Layer{layer}
	return layer, b.load(ctx, oci.Image{Tag: browserName(), Arch: b.arch, Layers: layers, Config: v1.ImageConfig{
		Labels: map[string]string{labelRepository: repository, labelLayerBytes: strconv.FormatInt(layer.Size, 10)},
	}})
}

func (b *builder) packBrowser(ctx context.Context) (oci.Layer, error) {
	if b.Base == noBase {
		return b.fromHost(ctx)
	}
	layer, debianErr := b.fromDebian(ctx)
	if debianErr == nil || ctx.Err() != nil {
		return layer, debianErr
	}
	b.Progress(fmt.Sprintf("cannot build from Debian's packages: %v", debianErr))
	layer, err := b.fromHost(ctx)
	if err != nil {
		err = fmt.Errorf("cannot build the browser image\nfrom Debian's packages: %w\nfrom this host: %w\n"+
			"hint: set THESEUS_BASE_IMAGE to a Debian image that Docker can get, "+
			"or run `theseus image load` on a file saved elsewhere", debianErr, err)
	}
	return layer, err
}

func (b *builder) fromHost(ctx context.Context) (oci.Layer, error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != b.arch {
		return oci.Layer{}, fmt.Errorf("it is %s/%s, and Docker runs linux/%s", runtime.GOOS, runtime.GOARCH, b.arch)
	}
	b.Progress("packing this host's installed Chromium")
	return oci.Spool(b.scratch, func(w io.Writer) error { return Pack(ctx, w) })
}

// fromDebian installs the packages in a throwaway image, and runs the engine's packer there.
func (b *builder) fromDebian(ctx context.Context) (oci.Layer, error) {
	base := cmp.Or(b.Base, defaultBase)
	if _, err := b.client.Image(ctx, base); err != nil {
		b.Progress("pulling " + base)
		if err := b.client.Pull(ctx, base); err != nil {
			return oci.Layer{}, fmt.Errorf("pull %s: %w", base, err)
		}
	}
	args := map[string]string{"BASE": base, "REPOSITORY": repository, "PACKAGES": rootfs.Packages}
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy"} {
		if value := cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name))); value != "" {
			args[name] = value
		}
	}
	stage := repository + "-stage:" + strings.ToLower(rand.Text())
	files := oci.Files{"/Dockerfile": {Data: stageDockerfile}, "/theseus": {Source: b.engine, Mode: 0o755}}
	archive := pipe(files.WriteTar)
	defer archive.Close()
	defer func() { _ = b.client.RemoveImage(context.WithoutCancel(ctx), stage) }()

	b.Progress("installing Debian's Chromium and fonts in " + base)
	var lastWords string
	err := b.client.Build(ctx, archive, stage, args, func(line string) {
		if step, ok := aptStep(line); ok {
			b.Progress(step)
		} else if _, complaint, found := strings.Cut(line, "E: "); found {
			lastWords = " (" + strconv.QuoteToASCII(complaint) + ")"
		}
	})
	if err != nil {
		return oci.Layer{}, fmt.Errorf("%w%s", err, lastWords)
	}
	return oci.Spool(b.scratch, func(w io.Writer) error {
		return b.client.CopyFile(ctx, stage, "/browser.tar", w, maxLayerBytes)
	})
}

// aptStep picks the few lines of a build's thousand that tell a person how far it is.
func aptStep(line string) (step string, ok bool) {
	switch words := strings.Fields(line); {
	case strings.HasPrefix(line, "Need to get ") && len(words) > 4:
		return fmt.Sprintf("downloading %s %s of packages", words[3], words[4]), true
	case strings.HasPrefix(line, "Unpacking chromium-headless-shell"):
		return "unpacking Chromium", true
	case line == "Packing":
		return "packing Chromium, its libraries and the fonts", true
	}
	return "", false
}

// fetchLayer copies the browser's layer back out of the daemon.
func (b *builder) fetchLayer(ctx context.Context, wanted oci.Layer) (oci.Layer, error) {
	saved, err := b.client.Save(ctx, b.browser)
	if err != nil {
		return wanted, fmt.Errorf("read the browser's layer: %w", err)
	}
	defer saved.Close()
	archive := tar.NewReader(saved)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return wanted, errors.New("the browser image lacks its layer\nhint: run `theseus image build --refresh`")
		} else if err != nil {
			return wanted, fmt.Errorf("read the browser's layer: %w", err)
		}
		if header.Size == wanted.Size {
			return oci.Spool(b.scratch, func(w io.Writer) error {
				_, err := io.CopyN(w, archive, wanted.Size)
				return err
			})
		}
	}
}
