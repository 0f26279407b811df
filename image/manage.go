package image

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/image/internal/rootfs"
	"github.com/theseus/theseus/internal/host/docker"
)

// maxFactsBytes caps the file in which an image describes its browser.
const maxFactsBytes = 4096

// ErrMissing says that Docker does not have the image.
var ErrMissing = errors.New("the image is not in Docker")

// Info describes an image.
type Info struct {
	Name          string
	Bytes         int64
	Chromium      string // its version
	ChromiumBuilt time.Time
}

// Describe looks at the named image without running it. An empty name means [Name].
func Describe(ctx context.Context, name string) (info Info, err error) {
	client, own, err := connectNamed(ctx)
	if err != nil {
		return info, err
	}
	defer client.Close()
	info.Name = cmp.Or(name, own)
	found, err := client.Image(ctx, info.Name)
	if docker.IsNotFound(err) {
		return info, fmt.Errorf("%s: %w", info.Name, ErrMissing)
	}
	var text bytes.Buffer
	var facts rootfs.Facts
	if err == nil {
		err = client.CopyFile(ctx, found.ID, rootfs.FactsPath, &text, maxFactsBytes)
	}
	if err == nil {
		err = json.Unmarshal(text.Bytes(), &facts)
	}
	if err != nil {
		return info, fmt.Errorf("read %s as an image of Theseus: %w", info.Name, err)
	}
	info.Bytes, info.Chromium, info.ChromiumBuilt = found.Size, facts.Version, facts.Built
	return info, nil
}

// Save writes this binary's image as an archive for [Load]. The browser's
// layer keeps its own name in it, so that any version of Theseus can build on it.
func Save(ctx context.Context, w io.Writer) error {
	client, name, err := connectNamed(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	names := []string{name}
	if _, err := client.Image(ctx, browserName()); err == nil {
		names = append(names, browserName())
	}
	archive, err := client.Save(ctx, names...)
	if err == nil {
		defer archive.Close()
		_, err = io.Copy(w, archive)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", name, err)
	}
	return nil
}

// Load reads an archive that [Save] wrote, gzipped or not.
func Load(ctx context.Context, archive io.Reader) error {
	const hint = "hint: give it a file that `theseus image save` wrote"
	client, err := docker.Connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	ours := false
	err = client.Load(ctx, archive, func(line string) {
		ours = ours || strings.Contains(line, repository+":") || strings.Contains(line, browserName())
	})
	if errors.Is(err, docker.ErrUnpack) {
		return fmt.Errorf("load the image: %w\n%s", err, unpackHint)
	} else if err != nil {
		return fmt.Errorf("load the image: %w\n%s", err, hint)
	}
	if !ours {
		return fmt.Errorf("the archive was loaded, but holds no image of Theseus\n%s", hint)
	}
	return nil
}

// Prune removes the images of other versions of Theseus, and browser layers
// that were replaced, and returns their names. An image that a container
// uses, or that someone gave a name of their own, stays.
func Prune(ctx context.Context) ([]string, error) {
	client, name, err := connectNamed(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	images, err := client.Images(ctx, labelRepository+"="+repository)
	inUse := browserName()
	if !slices.ContainsFunc(images, func(image docker.Image) bool { return slices.Contains(image.Tags, inUse) }) {
		inUse = formerBrowserName()
	}
	var removed []string
	for _, image := range images {
		wanted := slices.ContainsFunc(image.Tags, func(tag string) bool {
			return tag == name || tag == inUse || !isBuiltName(tag)
		})
		if !wanted && client.RemoveImage(ctx, image.ID) == nil {
			removed = append(removed, append(image.Tags, image.ID)[0])
		}
	}
	return removed, err
}

// isBuiltName reports whether some version of [Ensure] could have chosen the name.
func isBuiltName(name string) bool {
	tag, isEngine := strings.CutPrefix(name, repository+":")
	if isEngine {
		return len(tag) == 2*tagBytes && strings.Trim(tag, "0123456789abcdef") == ""
	}
	return strings.HasPrefix(name, repository+"-browser:") || strings.HasPrefix(name, repository+"-stage:")
}
