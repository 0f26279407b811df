package docker

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/pkg/stdcopy"
)

// Remove kills and removes a container. One that is already gone is no error.
func (c *Client) Remove(ctx context.Context, id string) error {
	if err := c.api.ContainerRemove(ctx, id, container.RemoveOptions{Force: true}); !IsNotFound(err) {
		return err
	}
	return nil
}

// Attach joins a container's streams: the connection writes to its standard
// input and reads its standard output, and its standard error goes to stderr.
// The channel is closed when all output has arrived.
func (c *Client) Attach(
	ctx context.Context, id string, stdin bool, stderr io.Writer,
) (io.ReadWriteCloser, <-chan struct{}, error) {
	hijacked, err := c.api.ContainerAttach(ctx, id, container.AttachOptions{
		Stream: true, Stdin: stdin, Stdout: stdin, Stderr: true,
	})
	if err != nil {
		return nil, nil, fmt.Errorf("attach to the container: %w", err)
	}
	output, sink := io.Pipe()
	drained := make(chan struct{})
	go func() {
		_, err := stdcopy.StdCopy(sink, stderr, hijacked.Reader)
		_ = sink.CloseWithError(err)
		close(drained)
	}()
	return &attachment{output, hijacked}, drained, nil
}

type attachment struct {
	*io.PipeReader
	hijacked types.HijackedResponse
}

func (a *attachment) Write(p []byte) (int, error) { return a.hijacked.Conn.Write(p) }

func (a *attachment) Close() error {
	a.hijacked.Close()
	return a.PipeReader.Close()
}

// Follow blocks until the container is removed, the daemon goes or ctx ends.
// It calls outOfMemory each time the kernel kills a process at the memory
// limit, and exited when the first process ends. Recent events are replayed,
// so it may start after the container does.
func (c *Client) Follow(ctx context.Context, id string, outOfMemory func(), exited func(code string)) error {
	messages, failed := c.api.Events(ctx, events.ListOptions{
		Since:   "1m",
		Filters: filters.NewArgs(filters.Arg("type", "container"), filters.Arg("container", id)),
	})
	for {
		select {
		case err := <-failed:
			return err
		case message := <-messages:
			switch message.Action {
			case events.ActionOOM:
				outOfMemory()
			case events.ActionDie:
				exited(message.Actor.Attributes["exitCode"])
			case events.ActionDestroy, events.ActionRemove:
				return nil
			default:
			}
		}
	}
}

// A Container is one line of the daemon's list.
type Container struct {
	ID      string
	Labels  map[string]string
	Running bool
	Created time.Time
}

// Containers lists every container with the label, given as key or key=value.
func (c *Client) Containers(ctx context.Context, label string) ([]Container, error) {
	labelled := filters.NewArgs(filters.Arg("label", label))
	listed, err := c.api.ContainerList(ctx, container.ListOptions{All: true, Filters: labelled})
	if err != nil {
		return nil, fmt.Errorf("list containers: %w", err)
	}
	found := make([]Container, len(listed))
	for i, one := range listed {
		running := one.State == container.StateRunning || one.State == container.StatePaused
		found[i] = Container{ID: one.ID, Labels: one.Labels, Running: running, Created: time.Unix(one.Created, 0)}
	}
	return found, nil
}

// CopyFile writes one file of an image to w, without running the image.
func (c *Client) CopyFile(ctx context.Context, image, path string, w io.Writer, limit int64) error {
	created, err := c.Create(ctx, Spec{Image: image, Command: []string{"never-started"}})
	if err != nil {
		return err
	}
	defer func() { _ = c.Remove(context.WithoutCancel(ctx), created.ID) }()
	stream, _, err := c.api.CopyFromContainer(ctx, created.ID, path)
	if err != nil {
		return err
	}
	defer stream.Close()
	archive := tar.NewReader(stream)
	header, err := archive.Next()
	if err != nil {
		return err
	}
	if header.Size > limit {
		return errors.New(path + " is too large")
	}
	_, err = io.CopyN(w, archive, header.Size)
	return err
}
