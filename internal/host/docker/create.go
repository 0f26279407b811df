package docker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
)

// A Spec is what varies between containers. Every one has no network, no
// capabilities, a read-only root and no log, and is removed when it exits.
type Spec struct {
	Name, Image, User string
	Command           []string
	Labels            map[string]string
	Seccomp           string            // the profile's JSON text
	Tmpfs             map[string]string // path to mount options
	Mounts            map[string]string // path inside to path on the host; read-only
	Stdin             bool
	MemoryBytes, Pids int64
	CPUs              int64 // zero for no quota
	// SetsNoNewPrivs is for a command that sets no_new_privs itself, so that the daemon need not.
	SetsNoNewPrivs bool
}

// A Limit is a resource of which a container may use only so much.
type Limit string

// The limits of a [Spec].
const (
	MemoryLimit  Limit = "memory"
	SwapLimit    Limit = "swap"
	ProcessLimit Limit = "processes"
	CPULimit     Limit = "CPU"
)

// Created is a container that has not started yet.
type Created struct {
	ID string
	// Dropped are the limits that the daemon took and will not apply.
	Dropped []Limit
}

// ErrSeccompFile says that the daemon takes a seccomp profile only as a file, and cannot open ours.
var ErrSeccompFile = errors.New("the daemon takes a seccomp profile only as a file, and cannot open this machine's")

// A LimitError says that the daemon refuses a container because it cannot apply a limit.
type LimitError struct {
	Limit Limit
	Err   error
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the daemon cannot limit a container's %s: %v", e.Limit, e.Err)
}

func (e *LimitError) Unwrap() error { return e.Err }

// Create makes a container. The error may be [ErrSeccompFile] or a [*LimitError].
func (c *Client) Create(ctx context.Context, spec Spec) (Created, error) {
	created, err := c.create(ctx, spec)
	if !failedToOpen(err, spec.Seccomp) {
		return created, asLimitError(err)
	}
	// Podman took the profile's text for a file's name.
	file, err := os.CreateTemp("", "theseus-seccomp-")
	if err != nil {
		return Created{}, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(spec.Seccomp)
	if err := errors.Join(err, file.Close()); err != nil {
		return Created{}, err
	}
	spec.Seccomp = file.Name()
	created, err = c.create(ctx, spec)
	if failedToOpen(err, spec.Seccomp) {
		return Created{}, ErrSeccompFile
	}
	return created, asLimitError(err)
}

// Start runs a container that was created. The error may be a [*LimitError].
func (c *Client) Start(ctx context.Context, id string) error {
	return asLimitError(c.api.ContainerStart(ctx, id, container.StartOptions{}))
}

func (c *Client) create(ctx context.Context, spec Spec) (Created, error) {
	config := &container.Config{
		Image: spec.Image, Cmd: spec.Command, User: spec.User, Labels: spec.Labels,
		NetworkDisabled: true,
		OpenStdin:       spec.Stdin, StdinOnce: spec.Stdin, AttachStdin: spec.Stdin,
		AttachStdout: true, AttachStderr: true,
	}
	created, err := c.api.ContainerCreate(ctx, config, hostConfig(spec), nil, nil, spec.Name)
	return Created{ID: created.ID, Dropped: droppedLimits(created.Warnings)}, err
}

func hostConfig(spec Spec) *container.HostConfig {
	host := &container.HostConfig{
		NetworkMode:    "none",
		IpcMode:        "none",
		ReadonlyRootfs: true,
		AutoRemove:     true,
		Init:           new(false),
		CapDrop:        []string{"ALL"},
		LogConfig:      container.LogConfig{Type: "none"},
		Tmpfs:          spec.Tmpfs,
		Resources: container.Resources{
			Memory: spec.MemoryBytes, MemorySwap: spec.MemoryBytes, PidsLimit: &spec.Pids,
			Ulimits: []*container.Ulimit{{Name: "core"}}, // a core dump would hold the login
		},
	}
	if spec.CPUs > 0 {
		const period = 100_000 // microseconds; a quota, unlike NanoCPUs, may exceed the daemon's cores
		host.CPUPeriod = period
		host.CPUQuota = spec.CPUs * period
	}
	if !spec.SetsNoNewPrivs {
		host.SecurityOpt = append(host.SecurityOpt, "no-new-privileges")
	}
	if spec.Seccomp != "" {
		host.SecurityOpt = append(host.SecurityOpt, "seccomp="+spec.Seccomp)
	}
	for target, source := range spec.Mounts {
		bind := mount.Mount{Type: mount.TypeBind, Source: source, Target: target, ReadOnly: true}
		host.Mounts = append(host.Mounts, bind)
	}
	return host
}

// The API has no codes for what follows, so the daemons' words become values here, and nowhere else.

func failedToOpen(err error, name string) bool {
	return err != nil && name != "" && strings.Contains(err.Error(), name)
}

// limitWords has Docker's warning that it dropped a limit, and the error with which crun or runc refuses one.
var limitWords = []struct {
	limit            Limit
	warning, refusal string
}{
	{MemoryLimit, `memory limit capabilities`, "controller .memory. |memory\\.max"},
	{SwapLimit, `swap limit capabilities|memory limit capabilities`, `memory\.swap\.max|memory\.memsw`},
	{ProcessLimit, `pids limit`, "controller .pids. |pids\\.max"},
	{CPULimit, `cpu cfs`, "controller .cpu. |cpu\\.max|cpu\\.cfs_"},
}

// allIgnored is Podman's warning, when it is rootless under cgroup v1.
const allIgnored = `resource limits are not supported`

func droppedLimits(warnings []string) []Limit {
	var dropped []Limit
	for _, words := range limitWords {
		if len(warnings) > 0 && says(strings.Join(warnings, "\n"), words.warning+"|"+allIgnored) {
			dropped = append(dropped, words.limit)
		}
	}
	return dropped
}

func asLimitError(err error) error {
	for _, words := range limitWords {
		if err != nil && says(err.Error(), words.refusal) {
			return &LimitError{words.limit, err}
		}
	}
	return err
}

func says(text, pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(text) }
