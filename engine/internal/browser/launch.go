package browser

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/engine/internal/cause"
	"github.com/theseus/theseus/engine/internal/reader"
	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// launchTimeout bounds Chromium's start on a machine that is starting many at once.
const launchTimeout = 40 * time.Second

// The size of a new window, which is that of the default device.
const launchWidth, launchHeight = 1280, 720

// grantedPermissions are those that a browser with a window grants unasked, and reading
// the clipboard. That is the sandbox's own, so it holds only what a page has put there.
var grantedPermissions = []string{"clipboard-read", "clipboard-write", "screen-wake-lock", "background-sync"}

// A Config says how to start Chromium.
type Config struct {
	Path string
	// ScratchDir holds the browser's profile, downloads and uploads.
	ScratchDir string
	// Proxy is the gate's address, and ProxyKey the SPKI hash of the key it ends TLS with.
	Proxy, ProxyKey string
	// NoSandbox turns Chromium's own sandbox off.
	NoSandbox bool
	// Causes is told of each action and page load. Nil is a tracker that nobody asks.
	Causes *cause.Tracker
}

func (c Config) flags() []string {
	flags := []string{
		"--headless", "--remote-debugging-pipe",
		"--user-data-dir=" + filepath.Join(c.ScratchDir, "profile"),
		"--disk-cache-size=67108864", // the scratch space counts as memory

		"--proxy-server=http://" + c.Proxy, "--proxy-bypass-list=<-loopback>",
		"--ignore-certificate-errors-spki-list=" + c.ProxyKey,
		// Where the browser has a network after all, these keep it on the proxy.
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp",

		"--site-per-process", "--disable-gpu", "--disable-software-rasterizer", "--disable-dev-shm-usage",
		"--mute-audio", "--hide-scrollbars",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--log-level=2", // errors only, or every console message is copied to standard error
		"--disable-breakpad", "--disable-extensions", "--password-store=basic",
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding",
		"--disable-backgrounding-occluded-windows",
		// A page restored from memory, or rendered in advance, makes no request for the boundary to judge.
		"--disable-back-forward-cache",
		// By default a new page gets no input until it has painted.
		"--allow-pre-commit-input",
		// A spare renderer, and a new frame for each document, cost more than they save on a few cores.
		"--disable-features=Prerender2,PaintHolding,Translate,MediaRouter,OptimizationHints," +
			"SpareRendererForSitePerProcess,RenderDocument",
		// Each process less is a faster start. Pages keep their own, sandboxed ones.
		"--in-process-gpu", "--no-unsandboxed-zygote",
		// The first is another process less, and with the second a screenshot waits for one frame less.
		"--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface",
		// Without a mouse, pages take the browser for a phone and drop their hover styles.
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
		fmt.Sprintf("--window-size=%d,%d", launchWidth, launchHeight),
	}
	if c.NoSandbox {
		flags = append(flags, "--no-sandbox")
	}
	return append(flags, blankPage)
}

// Launch starts Chromium and returns without waiting for it; [Browser.Configure] does.
func Launch(link *wire.Link, config Config) (*Browser, error) {
	process, pipe, err := startProcess(config)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", config.Path, err)
	}
	conn := cdp.New(pipe)
	b := assemble(&core{
		link: link, conn: conn, root: conn.Session(""), scratchDir: config.ScratchDir, waits: newWaits(),
		causes: &causeReporter{tracker: cmp.Or(config.Causes, &cause.Tracker{})},
	}, process)
	go b.run()
	go reader.Source() // made ready while Chromium starts
	return b, nil
}

// Configure applies the session's setup and waits for the first tab.
func (b *Browser) Configure(ctx context.Context, setup wire.Setup) error {
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	b.setup.set(setup)
	version, err := cdp.Call(ctx, b.root, cdpbrowser.GetVersion, protocol.Empty{})
	if err != nil {
		return b.process.startFailure(err)
	}
	if err := b.tabs.emulator.configure(setup, version.UserAgent, version.Product); err != nil {
		return err
	}
	if setup.CoverSecrets {
		b.screen.coverSecrets()
	}
	if setup.Trace {
		b.trace.start(b.screen)
	}
	if err := b.openFirstTab(ctx); err != nil {
		return b.process.startFailure(err)
	}
	return nil
}

func (b *Browser) openFirstTab(ctx context.Context) error {
	for _, name := range grantedPermissions {
		cdp.Send(b.root, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: cdpbrowser.PermissionSettingGranted,
		})
	}
	documents := []*fetch.RequestPattern{{ResourceType: network.ResourceTypeDocument}}
	for _, reply := range []cdp.Reply[protocol.Empty]{
		cdp.Send(b.root, fetch.Enable, fetch.EnableParams{Patterns: documents}),
		cdp.Send(b.root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
			Behavior:     cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName,
			DownloadPath: b.downloads.dir(), EventsEnabled: new(true),
		}),
		cdp.Send(b.root, target.SetAutoAttach, autoAttach("page", "shared_worker", "service_worker")),
	} {
		if _, err := reply.Wait(ctx); err != nil {
			return err
		}
	}
	if ok, err := b.waits.until(ctx, launchTimeout, func() bool { return b.tabs.current() != nil }); !ok {
		return cmp.Or(err, context.DeadlineExceeded)
	}
	first := b.tabs.current().session
	b.tabs.emulator.fitWindow(ctx, first) // it has been begun, and must be done before the start page looks
	// The tab's blank page would cancel a navigation that overtook it.
	return awaitPage(ctx, first)
}

// Close kills the browser.
func (b *Browser) Close() {
	_ = b.process.command.Process.Kill() // it may have exited already
}
