// Package docker finds the daemon and speaks to it. It is the only package
// that imports Docker's client, and no type of that client leaves it.
// Start at [Connect].
package docker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/cli/cli/connhelper"
	"github.com/docker/docker/client"
	"github.com/docker/go-connections/tlsconfig"
)

// pingTimeout keeps a daemon that accepts and never answers from hanging a call.
const pingTimeout = 20 * time.Second

// A Client talks to one daemon. It is safe for concurrent use.
type Client struct {
	Endpoint Endpoint
	api      *client.Client
}

// Connect finds the daemon and agrees on an API version with it. Its errors carry the fix.
func Connect(ctx context.Context) (*Client, error) {
	endpoint, err := Find(os.Getenv)
	if err != nil {
		return nil, err
	}
	return endpoint.Connect(ctx)
}

// Connect is like the package's [Connect], for a daemon already found.
func (e Endpoint) Connect(ctx context.Context) (*Client, error) {
	options, err := e.clientOptions()
	var api *client.Client
	if err == nil {
		api, err = client.NewClientWithOpts(options...)
	}
	if err != nil {
		return nil, fmt.Errorf("use Docker at %s: %w\nhint: check %s", e.Host, err, e.Source)
	}
	c := &Client{Endpoint: e, api: api}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	ping, err := api.Ping(ctx)
	if err != nil {
		c.Close()
		return nil, e.unreachable(err)
	}
	if ping.OSType == "windows" {
		c.Close()
		return nil, errors.New("this Docker runs Windows containers\nhint: switch Docker Desktop to Linux containers")
	}
	api.NegotiateAPIVersionPing(ping)
	return c, nil
}

func (e Endpoint) clientOptions() ([]client.Opt, error) {
	if strings.HasPrefix(e.Host, "ssh://") {
		helper, err := connhelper.GetConnectionHelper(e.Host)
		if err != nil {
			return nil, err
		}
		return []client.Opt{
			client.WithHTTPClient(&http.Client{Transport: &http.Transport{}}),
			client.WithHost(helper.Host), client.WithDialContext(helper.Dialer),
		}, nil
	}
	if e.tlsDir == "" {
		return []client.Opt{client.WithHost(e.Host)}, nil
	}
	optional := func(name string) string {
		if path := filepath.Join(e.tlsDir, name); exists(path) {
			return path
		}
		return ""
	}
	config, err := tlsconfig.Client(tlsconfig.Options{
		CAFile: optional("ca.pem"), CertFile: optional("cert.pem"), KeyFile: optional("key.pem"),
		InsecureSkipVerify: e.skipVerify, ExclusiveRootPools: true,
	})
	if err != nil {
		return nil, err
	}
	secured := &http.Client{Transport: &http.Transport{TLSClientConfig: config}, CheckRedirect: client.CheckRedirect}
	return []client.Opt{client.WithHTTPClient(secured), client.WithHost(e.Host)}, nil
}

func (e Endpoint) unreachable(err error) error {
	const start = "start Docker (Docker Desktop, `colima start` or `sudo systemctl start docker`)"
	switch socket := e.Socket(); {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("no permission to use Docker's socket %s\n"+
			"hint: run `sudo usermod -aG docker $USER` and log in again, or use rootless Docker", socket)
	case socket != "" && !exists(socket):
		return fmt.Errorf("cannot reach Docker: there is no socket at %s (%s)\n"+
			"hint: install and %s, or set DOCKER_HOST; on Linux THESEUS_RUNTIME=process needs no Docker",
			socket, e.Source, start)
	case socket != "":
		return fmt.Errorf("cannot reach Docker: nothing answers at %s (%s)\nhint: %s", socket, e.Source, start)
	}
	return fmt.Errorf("cannot reach Docker at %s: %w\nhint: %s, or check %s", e.Host, err, start, e.Source)
}

// Close drops idle connections. Streams that are open stay open.
func (c *Client) Close() { _ = c.api.Close() }

// A Daemon describes the server.
type Daemon struct {
	Version, APIVersion string
	Arch                string // as GOARCH names it
}

// Daemon asks the server what it is.
func (c *Client) Daemon(ctx context.Context) (Daemon, error) {
	version, err := c.api.ServerVersion(ctx)
	if err != nil {
		return Daemon{}, fmt.Errorf("ask Docker for its version: %w", err)
	}
	return Daemon{Version: version.Version, APIVersion: c.api.ClientVersion(), Arch: version.Arch}, nil
}

// Traits are the ways of setting up a daemon that Theseus must allow for.
type Traits struct {
	// Snap is a daemon that was installed as a snap.
	Snap bool
	// RemapsUsers is a daemon with userns-remap, which gives no container the host's network.
	RemapsUsers bool
}

// Traits asks the server how it is set up, which is slower than most calls.
func (c *Client) Traits(ctx context.Context) (Traits, error) {
	info, err := c.api.Info(ctx)
	if err != nil {
		return Traits{}, fmt.Errorf("ask Docker how it is set up: %w", err)
	}
	// A snap's daemon sees its base, Ubuntu Core, as the system.
	isSnap := strings.HasPrefix(info.DockerRootDir, "/var/snap/") ||
		strings.HasPrefix(info.OperatingSystem, "Ubuntu Core")
	return Traits{
		Snap:        isSnap,
		RemapsUsers: slices.Contains(info.SecurityOptions, "name=userns"),
	}, nil
}

// IsNotFound reports whether err says that an image or container does not exist.
func IsNotFound(err error) bool { return errdefs.IsNotFound(err) }
