package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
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
		name, err = image.Name()
		if err != nil {
			return nil, err
		}
	}
	// The image is nearly always there, so asking first would only cost time.
	sandbox, err := startInTime(ctx, client, config, name)
	if !errors.Is(err, errNoImage) {
		return sandbox, blameDaemon(ctx, client.Endpoint, err)
	}
	if config.Image != "" {
		return nil, fmt.Errorf("there is no image %q in Docker\n"+
			"hint: run `docker pull %s`, or unset THESEUS_IMAGE", name, name)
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
		sandbox, err = startAdapting(ctx, client, config, name)
	}()
	select {
	case <-returned.fired:
	case <-ctx.Done():
	}
	if returned.await(exitTimeout) {
		return sandbox, err
	}
	go func() {
		<-returned.fired
		if err == nil {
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

func containerSpec(config Config, imageName string, using workarounds) docker.Spec {
	scratch := fmt.Sprintf("rw,noexec,nosuid,nodev,mode=1777,size=%d", config.memoryBytes())
	spec := docker.Spec{
		Name:           "theseus-" + strings.ToLower(rand.Text()[:12]),
		Image:          imageName,
		User:           image.User,
		Labels:         ownLabels(),
		Seccomp:        strings.TrimSpace(seccompProfile),
		SetsNoNewPrivs: using.engineSetsNoNewPrivs,
		Tmpfs:          map[string]string{"/tmp": scratch, "/dev/shm": scratch},
		MemoryBytes:    config.memoryBytes(),
		Pids:           maxPids,
	}
	if !using.noCPUQuota {
		spec.CPUs = maxCPUs
	}
	return spec
}

// runContainer makes one attempt at a start, with this kind of link.
func runContainer(
	ctx context.Context, client *docker.Client, spec docker.Spec, launch wire.Launch, link string,
) (*Sandbox, error) {
	var socket *linkListener
	if link == linkSocket {
		listener, err := listenForLink()
		if err != nil {
			return nil, err
		}
		defer listener.close()
		socket = listener
		launch.Socket = mountedSocket
		spec.Mounts = map[string]string{mountedSocket: socket.path}
	}
	spec.Stdin = socket == nil
	spec.Command = launch.Args()

	// A cancelled request would still make the container, and lose its id.
	creating, cancel := withStartTimeout(context.WithoutCancel(ctx))
	defer cancel()
	created, err := client.Create(creating, spec)
	if docker.IsNotFound(err) {
		return nil, errNoImage
	} else if err != nil {
		return nil, fmt.Errorf("create the container: %w", err)
	}

	s := newSandbox(link)
	s.dropped = created.Dropped
	if spec.CPUs == 0 {
		s.dropped = append(s.dropped, docker.CPULimit)
	}
	carrier, err := s.startCreated(ctx, client, created.ID, socket)
	if err != nil {
		s.kill()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if err := s.connect(ctx, carrier); err != nil {
		return nil, err
	}
	sweepOnce()
	return s, nil
}

// startCreated starts a container and returns what carries its link. Even after an error, s.kill removes it.
func (s *Sandbox) startCreated(
	ctx context.Context, client *docker.Client, id string, socket *linkListener,
) (io.ReadWriteCloser, error) {
	following, stopFollowing := context.WithCancel(context.Background())
	s.kill = func() {
		ctx, cancel := context.WithTimeout(context.Background(), removeTimeout)
		defer cancel()
		_ = client.Remove(ctx, id) // it fails only if the daemon is gone or is removing it already
		s.gone.await(exitTimeout)
		stopFollowing()
	}
	streams, drained, err := client.Attach(ctx, id, socket == nil, &s.stderr)
	go func() {
		defer stopFollowing()
		s.follow(following, client, id, drained)
		if streams != nil {
			_ = streams.Close()
		}
		client.Close()
		s.gone.fire()
	}()
	if err != nil {
		return nil, err
	}
	if err := client.Start(ctx, id); err != nil {
		return nil, fmt.Errorf("start the container: %w", err)
	}
	if socket == nil {
		return streams, nil
	}
	conn, err := socket.accept(ctx, s.exited.fired)
	if err != nil && ctx.Err() == nil {
		return nil, s.Err()
	}
	return conn, err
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
		exitCode = code
		if code != killed {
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
