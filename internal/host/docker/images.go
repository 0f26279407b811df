package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
)

// An Image is what the daemon knows of one.
type Image struct {
	ID     string
	Tags   []string
	Labels map[string]string
	Size   int64
	Layers []string // digests of the uncompressed layers, lowest first; not set in a list
}

// Image looks one up by name or id.
func (c *Client) Image(ctx context.Context, name string) (Image, error) {
	found, err := c.api.ImageInspect(ctx, name)
	if err != nil {
		return Image{}, err
	}
	described := Image{ID: found.ID, Tags: shortNames(found.RepoTags), Size: found.Size, Layers: found.RootFS.Layers}
	if found.Config != nil {
		described.Labels = found.Config.Labels
	}
	return described, nil
}

// Images lists every image with the label, given as key or key=value.
func (c *Client) Images(ctx context.Context, label string) ([]Image, error) {
	listed, err := c.api.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("label", label))})
	if err != nil {
		return nil, fmt.Errorf("list images: %w", err)
	}
	found := make([]Image, len(listed))
	for i, one := range listed {
		found[i] = Image{ID: one.ID, Tags: shortNames(one.RepoTags), Labels: one.Labels, Size: one.Size}
	}
	return found, nil
}

// shortNames drops the registry that Podman adds, and the tag that old daemons give an image with none.
func shortNames(tags []string) (names []string) {
	for _, tag := range tags {
		if tag != "<none>:<none>" {
			names = append(names, strings.TrimPrefix(strings.TrimPrefix(tag, "docker.io/library/"), "localhost/"))
		}
	}
	return names
}

// RemoveImage removes a tag, and the image with its last one. It fails if a container uses the image.
func (c *Client) RemoveImage(ctx context.Context, name string) error {
	_, err := c.api.ImageRemove(ctx, name, image.RemoveOptions{PruneChildren: true})
	return err
}

// Pull fetches an image from its registry, without credentials.
func (c *Client) Pull(ctx context.Context, name string) error {
	stream, err := c.api.ImagePull(ctx, name, image.PullOptions{})
	if err != nil {
		return err
	}
	return relay(stream, func(string) {})
}

// Build runs the Dockerfile in a tar archive, with no cache. Where the daemon allows,
// it uses the host's network, which works with no bridge and with a proxy on loopback.
func (c *Client) Build(
	ctx context.Context, archive io.Reader, tag string, args map[string]string, output func(line string),
) error {
	traits, err := c.Traits(ctx)
	if err != nil {
		return err
	}
	options := build.ImageBuildOptions{
		Tags: []string{tag}, NoCache: true, Remove: true, ForceRemove: true, BuildArgs: map[string]*string{},
	}
	if !traits.RemapsUsers {
		options.NetworkMode = "host"
	}
	for name, value := range args {
		options.BuildArgs[name] = &value
	}
	response, err := c.api.ImageBuild(ctx, archive, options)
	if err != nil {
		return err
	}
	return relay(response.Body, output)
}

// ErrUnpack says that the daemon took an image and could not unpack it.
var ErrUnpack = errors.New("the daemon could not unpack the image")

// Load reads an image archive into the daemon. An image that it cannot unpack is removed again, with [ErrUnpack].
func (c *Client) Load(ctx context.Context, archive io.Reader, output func(line string)) error {
	response, err := c.api.ImageLoad(ctx, archive, client.ImageLoadWithQuiet(true))
	if err != nil {
		return err
	}
	var failures []string
	err = relay(response.Body, func(line string) {
		// The containerd image store reports this as progress, and keeps the image.
		if failure, found := strings.CutPrefix(line, "Error unpacking image "); found {
			failures = append(failures, failure)
		}
		output(line)
	})
	for _, failure := range failures {
		name, cause, _ := strings.Cut(failure, ": ")
		_ = c.RemoveImage(ctx, name) // if it stays, a start will meet the same failure
		err = fmt.Errorf("%w: %s", ErrUnpack, cause)
	}
	return err
}

// Save returns an archive of the images that [Client.Load] reads.
func (c *Client) Save(ctx context.Context, names ...string) (io.ReadCloser, error) {
	return c.api.ImageSave(ctx, names)
}

// relay passes on the lines of a progress stream. The daemon reports failure inside it, after status 200.
func relay(stream io.ReadCloser, output func(line string)) error {
	defer stream.Close()
	decoder := json.NewDecoder(stream)
	for {
		var message struct {
			Stream      string
			ErrorDetail *struct{ Message string }
		}
		if err := decoder.Decode(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read Docker's answer: %w", err)
		}
		if message.ErrorDetail != nil {
			return errors.New(message.ErrorDetail.Message)
		}
		for line := range strings.Lines(message.Stream) {
			if line := strings.TrimSpace(line); line != "" {
				output(line)
			}
		}
	}
}
