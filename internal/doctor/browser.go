package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/image"
	"github.com/theseus/theseus/internal/demo"
	"github.com/theseus/theseus/internal/host/docker"
	"github.com/theseus/theseus/internal/host/installed"
	"github.com/theseus/theseus/sandbox"
)

const (
	// staleChromium is about two releases, each of which mends holes that pages can reach.
	staleChromium = 60 * 24 * time.Hour
	// daemonTimeout keeps a daemon that hangs from hanging the doctor.
	daemonTimeout = 20 * time.Second
)

// checkBrowser goes from the daemon to a held write. Each step needs the one before.
func (d *doctor) checkBrowser(ctx context.Context) {
	var ready bool
	if d.settings.Runtime == "process" {
		ready = d.checkInstalledBrowser()
	} else {
		ready = d.checkDaemon(ctx) && d.checkImage(ctx)
	}
	if d.settings.NoSandbox {
		d.warn("sandbox",
			"Chromium's own sandbox is off, so a page that breaks into its renderer can reach the gate's process",
			"unset THESEUS_NO_SANDBOX where Chromium starts without it")
	}
	if d.Quick {
		d.skip("browser", "--quick starts no browser and no server")
		return
	}
	d.checkServer(ctx, ready && d.checkLink(ctx))
}

func (d *doctor) checkInstalledBrowser() bool {
	path, err := installed.Browser(d.settings.BrowserChannel)
	if err != nil {
		d.fail("runtime", err, "install Chromium, or set THESEUS_BROWSER_CHANNEL")
		return false
	}
	d.ok("runtime", "a process, with %s", path)
	return true
}

func (d *doctor) checkDaemon(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, daemonTimeout)
	defer cancel()
	client, err := docker.Connect(ctx)
	var daemon docker.Daemon
	if err == nil {
		defer client.Close()
		daemon, err = client.Daemon(ctx)
	}
	if err != nil {
		d.fail("docker", err, "start Docker, and check that `docker version` works")
		return false
	}
	d.ok("docker", "%s (API %s, %s) at %s, chosen by %s",
		daemon.Version, daemon.APIVersion, daemon.Arch, client.Endpoint.Host, client.Endpoint.Source)
	if d.settings.BrowserChannel != "" {
		d.warn("settings", "THESEUS_BROWSER_CHANNEL has no effect, as a container has its own Chromium",
			"unset it, or set THESEUS_RUNTIME=process")
	}
	return true
}

func (d *doctor) checkImage(ctx context.Context) bool {
	info, err := image.Describe(ctx, d.settings.Image)
	if errors.Is(err, image.ErrMissing) && d.settings.Image == "" {
		if d.Quick {
			d.warn("image", "it is not built yet, so the first session will wait for it", "theseus image build")
			return false
		}
		err = image.Ensure(ctx, image.Options{Base: d.settings.BaseImage, Progress: d.Progress})
		if err == nil {
			info, err = image.Describe(ctx, "")
		}
	}
	if err != nil {
		d.fail("image", err,
			"pull or load the image that THESEUS_IMAGE names, or unset that and run: theseus image build")
		return false
	}
	d.ok("image", "%s, %d MB", info.Name, info.Bytes/1e6)
	d.checkChromiumAge(info, time.Now())
	return true
}

func (d *doctor) checkChromiumAge(info image.Info, now time.Time) {
	age := now.Sub(info.ChromiumBuilt)
	detail := fmt.Sprintf("%s, built %d days ago", info.Chromium, int(age.Hours()/24))
	fix := "theseus image build --refresh"
	if d.settings.Image != "" {
		fix = "build the image that THESEUS_IMAGE names again"
	}
	switch {
	case info.ChromiumBuilt.IsZero():
		d.warn("chromium", "the image does not say how old its Chromium is", fix)
	case age > staleChromium:
		d.warn("chromium", detail+", so it lacks security fixes", fix)
	default:
		d.ok("chromium", "%s", detail)
	}
}

func (d *doctor) checkLink(ctx context.Context) bool {
	config := sandbox.ConfigFrom(d.settings)
	config.Progress = d.Progress
	box, err := sandbox.Start(ctx, config)
	if err != nil {
		d.fail("link", err, "try THESEUS_LINK=attach, which needs no mount")
		return false
	}
	defer box.Close()
	d.ok("link", "the engine started and answers over its %s link", box.LinkKind())
	for _, gap := range box.Gaps() {
		d.warn("link", gap, "use Docker, or allow user namespaces and unset THESEUS_NO_NAMESPACES")
	}
	if dropped := box.DroppedLimits(); len(dropped) > 0 {
		detail := "the daemon does not limit a session's " + strings.Join(dropped, ", ")
		d.warn("limits", detail, sandbox.DelegateControllers)
	}
	return true
}

func (d *doctor) checkServer(ctx context.Context, withBrowser bool) {
	agent, err := demo.Connect(ctx, "", d.Progress)
	var tools int
	if err == nil {
		defer agent.Close()
		tools, err = agent.Tools(ctx)
	}
	if err != nil {
		d.fail("server", err, "run `theseus mcp` in a terminal to see why it stops")
		return
	}
	d.ok("server", "it starts and lists %d tools", tools)
	if !withBrowser {
		d.skip("browser", "it cannot start until the failure above is mended")
		return
	}
	if err := agent.PlaceOrder(ctx, func(demo.Step) {}); err != nil {
		d.fail("browser", err,
			"run `theseus demo` to see each step; if a write arrived, use Theseus on no real site and report it")
		return
	}
	if !d.settings.NoSandbox {
		d.ok("sandbox", "Chromium started with its own sandbox on")
	}
	d.ok("browser", "a local page tried to write, and the write was held back")
}
