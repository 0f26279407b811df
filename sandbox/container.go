package sandbox

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/image"
	"github.com/theseus/theseus/internal/host/docker"
	"github.com/theseus/theseus/internal/wire"
)

// seccompProfile is Docker's default allow list for a container without
// capabilities, less ptrace, 32-bit calls and rare socket families, plus the
// three calls that Chromium's own sandbox needs.
//
//go:embed seccomp.json
var seccompProfile string

const (
	maxPids = 4096 // at 512, sixty cross-site frames kill the browser
	maxCPUs = 4
	// removeTimeout keeps a stuck daemon from holding a goroutine for ever.
	removeTimeout = 30 * time.Second
	// lastWordsWait is how long an exit may wait for the output before it.
	lastWordsWait = 200 * time.Millisecond
)

var errNoImage = errors.New("the browser image is missing")

func startContainer(ctx context.Context, config Config) (*Sandbox, error) {
	client, err := docker.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	name := config.Image
	if name == "" {
		if name, err = image.Name(); err != nil {
			return nil, err
		}
	}
	// The image is nearly always there, so asking first would only cost time.
	sandbox, err := startInTime(ctx, client, config, name)
	if !errors.Is(err, errNoImage) {
		return sandbox, blameDaemon(ctx, client.Endpoint, err)
	}
	if config.Image != "" {
		return nil, fmt.Errorf("there is no image %q in Docker\nhint: run `docker pull %s`, or unset THESEUS_IMAGE", name, name)
	}
	if err := awaitImage(ctx, config); err != nil {
		return nil, err
	}
	return startInTime(ctx, client, config, name)
}

// startInTime returns soon after ctx or the start's own time has run out. A daemon that has frozen
// holds up the clearing away too, which then goes on in the background.
func startInTime(ctx context.Context, client *docker.Client, config Config, name string) (*Sandbox, error) {
	ctx, cancel := withStartTimeout(ctx)
	defer cancel()
	var sandbox *Sandbox
	var err error
	returned := newSignal()
	go func() {
		defer returned.fire()
		sandbox, err = startWithBestLink(ctx, client, config, name)
	}()
	select {
	case <-returned.fired:
	case <-ctx.Done():
	}
	if returned.await(exitTimeout) {
		return sandbox, err
	}
	go func() {
		if <-returned.fired; err == nil {
			_ = sandbox.Close()
		}
	}()
	return nil, context.Cause(ctx)
}

// blameDaemon replaces a failed start's error when the daemon has gone meanwhile, since that is its cause.
func blameDaemon(ctx context.Context, endpoint docker.Endpoint, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	client, gone := endpoint.Connect(ctx)
	if gone != nil {
		return gone
	}
	client.Close()
	return err
}

func startWithBestLink(ctx context.Context, client *docker.Client, config Config, name string) (*Sandbox, error) {
	switch config.Link {
	case linkSocket, linkAttach:
		sandbox, err := runContainer(ctx, client, config, name, config.Link)
		if err != nil && config.Link == linkSocket {
			err = fmt.Errorf("%w\nhint: where a mount cannot carry a socket, unset THESEUS_LINK", err)
		}
		return sandbox, err
	case "", "auto":
	default:
		return nil, fmt.Errorf("unknown link %q\nhint: THESEUS_LINK is auto, socket or attach", config.Link)
	}
	if !mountMayCarrySocket(client.Endpoint) {
		return runContainer(ctx, client, config, name, linkAttach)
	}
	sandbox, err := runContainer(ctx, client, config, name, linkSocket)
	if err == nil || errors.Is(err, errNoImage) || ctx.Err() != nil {
		return sandbox, err
	}
	if sandbox, err = runContainer(ctx, client, config, name, linkAttach); err == nil {
		socketFailed.Store(true)
	}
	return sandbox, err
}

func containerSpec(config Config, imageName string, socket *linkListener) docker.Spec {
	launch := wire.Launch{Browser: image.BrowserPath, Scratch: "/tmp", NoSandbox: config.NoSandbox}
	scratch := fmt.Sprintf("rw,noexec,nosuid,nodev,mode=1777,size=%d", config.memoryBytes())
	spec := docker.Spec{
		Name:        "theseus-" + strings.ToLower(rand.Text()[:12]),
		Image:       imageName,
		User:        image.User,
		Labels:      ownLabels(),
		Seccomp:     strings.TrimSpace(seccompProfile),
		Tmpfs:       map[string]string{"/tmp": scratch, "/dev/shm": scratch},
		Stdin:       socket == nil,
		MemoryBytes: config.memoryBytes(), Pids: maxPids, CPUs: maxCPUs,
	}
	if socket != nil {
		launch.Socket = mountedSocket
		spec.Mounts = map[string]string{mountedSocket: socket.path}
	}
	spec.Command = launch.Args()
	return spec
}

func runContainer(ctx context.Context, client *docker.Client, config Config, imageName, linkKind string) (*Sandbox, error) {
	var socket *linkListener
	if linkKind == linkSocket {
		var err error
		if socket, err = listenForLink(); err != nil {
			return nil, err
		}
		defer socket.close()
	}
	// A cancelled request would still make the container, and lose its id.
	creating, cancel := withStartTimeout(context.WithoutCancel(ctx))
	defer cancel()
	id, err := client.Create(creating, containerSpec(config, imageName, socket))
	if docker.IsNotFound(err) {
		return nil, errNoImage
	} else if err != nil {
		return nil, fmt.Errorf("create the container: %w", err)
	}

	s := newSandbox(linkKind)
	following, stopFollowing := context.WithCancel(context.Background())
	s.kill = func() {
		ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
		defer cancel()
		_ = client.Remove(ctx, id) // it fails only if the daemon is gone or is removing it already
		s.gone.await(exitTimeout)
		stopFollowing()
	}
	conn, drained, err := client.Attach(ctx, id, socket == nil, &s.stderr)
	go func() {
		defer stopFollowing()
		s.follow(following, client, id, drained)
		if conn != nil {
			_ = conn.Close()
		}
		client.Close()
		s.gone.fire()
	}()
	if err == nil {
		if err = client.Start(ctx, id); err != nil {
			err = fmt.Errorf("start the container: %w", err)
		}
	}
	carrier := conn
	if err == nil && socket != nil {
		if carrier, err = socket.accept(ctx, s.exited.fired); err != nil && ctx.Err() == nil {
			err = s.Err()
		}
	}
	if err != nil {
		s.kill()
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, err
	}
	if err := s.connect(ctx, carrier); err != nil {
		return nil, err
	}
	sweepOnce()
	return s, nil
}

// follow turns the daemon's events into the sandbox's, until the container is removed.
func (s *Sandbox) follow(ctx context.Context, client *docker.Client, id string, drained <-chan struct{}) {
	const killed = "137" // reported late, as a memory event may still follow
	var exitCode string
	report := func() {
		select {
		case <-drained:
		case <-time.After(lastWordsWait):
		}
		s.markExited("exit status " + exitCode)
	}
	err := client.Follow(ctx, id, s.outOfMemory.fire, func(code string) {
		if exitCode = code; code != killed {
			report()
		}
	})
	switch {
	case exitCode != "":
		report()
	case err != nil:
		s.markExited("Docker stopped answering; check that it is running")
	default:
		s.markExited("its container was removed")
	}
}
