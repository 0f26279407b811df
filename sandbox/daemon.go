package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/theseus/theseus/image"
	"github.com/theseus/theseus/internal/host/docker"
	"github.com/theseus/theseus/internal/wire"
)

// DelegateControllers is the fix for a rootless daemon that cannot apply a limit.
const DelegateControllers = "use cgroup v2, and for a rootless daemon set Delegate=cpu memory pids on user@.service"

// workarounds are what a daemon has shown that it needs. Asking each daemon beforehand
// would slow every start, so one is taken up only after a start has failed without it.
type workarounds struct {
	// attach is for a daemon whose mounts cannot carry the link's socket.
	attach bool
	// engineSetsNoNewPrivs is for the Snap's daemon, whose AppArmor profile lets no program start with that flag.
	engineSetsNoNewPrivs bool
	// noCPUQuota is for a rootless daemon that was not given the cpu controller.
	noCPUQuota bool
}

// learned has the workarounds of the last start, so that only the first pays for trying. It is nil until then.
var learned atomic.Pointer[workarounds]

// startAdapting starts a container, with what workarounds its daemon turns out to need.
func startAdapting(ctx context.Context, client *docker.Client, config Config, imageName string) (*Sandbox, error) {
	var using workarounds
	if known := learned.Load(); known != nil {
		using = *known
	}
	launch := wire.Launch{Browser: image.BrowserPath, Scratch: "/tmp", NoSandbox: config.NoSandbox}
	for {
		link, err := chooseLink(config, client.Endpoint, using)
		if err != nil {
			return nil, err
		}
		sandbox, err := runContainer(ctx, client, containerSpec(config, imageName, using), launch, link)
		if err == nil {
			learned.Store(&using)
			return sandbox, nil
		}
		if errors.Is(err, errNoImage) || ctx.Err() != nil {
			return nil, err
		}
		next := using.after(ctx, client, err)
		if next == using && link == linkSocket && config.Link != linkSocket {
			next.attach = true
		}
		if next == using {
			return nil, withHint(err, link)
		}
		using = next
	}
}

func chooseLink(config Config, endpoint docker.Endpoint, using workarounds) (string, error) {
	switch config.Link {
	case linkSocket, linkAttach:
		return config.Link, nil
	case "", "auto":
		if using.attach || !mountMayCarrySocket(endpoint) {
			return linkAttach, nil
		}
		return linkSocket, nil
	}
	return "", fmt.Errorf("unknown link %q\nhint: THESEUS_LINK is auto, socket or attach", config.Link)
}

// after adds the workaround that a failed start calls for, if it points to one.
func (w workarounds) after(ctx context.Context, client *docker.Client, failure error) workarounds {
	if refusal, ok := errors.AsType[*docker.LimitError](failure); ok && refusal.Limit == docker.CPULimit {
		w.noCPUQuota = true
		return w
	}
	if traits, err := client.Traits(ctx); err == nil && traits.Snap {
		w.engineSetsNoNewPrivs = true
		w.attach = true // a snap has a /tmp of its own
	}
	return w
}

func withHint(err error, link string) error {
	_, refusedLimit := errors.AsType[*docker.LimitError](err)
	switch {
	case refusedLimit:
		return fmt.Errorf("%w\nhint: %s", err, DelegateControllers)
	case errors.Is(err, docker.ErrSeccompFile):
		return fmt.Errorf("%w\nhint: Podman does so; run Theseus on Podman's own machine, "+
			"set TMPDIR to a folder that both see under one name, or use Docker", err)
	case link == linkSocket:
		return fmt.Errorf("%w\nhint: where a mount cannot carry a socket, unset THESEUS_LINK", err)
	}
	return err
}
