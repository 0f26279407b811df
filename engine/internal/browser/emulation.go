package browser

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/page/device"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

const (
	defaultLocale = "en-US"
	// touchPoints is how many fingers the screens of phones and tablets commonly follow.
	touchPoints = 5
)

// An emulator prepares each new tab, frame and worker, so that it is followed and sees the user's browser.
type emulator struct {
	*core
	// appearance is set before the first target is attached.
	appearance guarded[appearance]
}

// An appearance is what pages and servers are told.
type appearance struct {
	wire.Emulation
	device    device.Device
	userAgent emulation.SetUserAgentOverrideParams
}

func newEmulator(c *core) *emulator { return &emulator{core: c} }

// configure works out the appearance from the setup, and from Chromium's own user agent and version.
func (e *emulator) configure(setup wire.Setup, ownAgent, product string) error {
	hardware, err := hardwareOf(setup)
	if err != nil {
		return wire.Faultf(wire.FaultInput, "%v", err)
	}
	_, version, _ := strings.Cut(product, "/")
	agent := userAgentOf(hardware.Form, ownAgent, version)
	agent.AcceptLanguage = languagesOf(cmp.Or(setup.Emulation.Locale, defaultLocale))
	e.appearance.set(appearance{setup.Emulation, hardware, agent})
	return nil
}

// hardwareOf returns the setup's device. A window of another size than the device's own fills its screen.
func hardwareOf(setup wire.Setup) (device.Device, error) {
	hardware, err := device.Named(cmp.Or(setup.Emulation.Device, "desktop"))
	isResized := setup.Width > 0 && setup.Height > 0
	if isResized {
		hardware.Width, hardware.Height = setup.Width, setup.Height
	}
	if isResized || setup.Emulation.Device == "" {
		hardware.ScreenWidth, hardware.ScreenHeight = hardware.Width, hardware.Height
	}
	return hardware, err
}

// languagesOf lists a locale and its bare language, as a browser set to it does. Chromium adds the weights.
func languagesOf(locale string) string {
	if language, _, found := strings.Cut(locale, "-"); found {
		return locale + "," + language
	}
	return locale
}

// systemInAgent matches the first brackets of a user agent, which name the operating system.
var systemInAgent = lazy.Compile(`\([^)]*\)`)

// userAgentOf gives the user agent and the client hints of a Chromium with a window, of this version and on this form.
func userAgentOf(form device.Form, ownAgent, version string) emulation.SetUserAgentOverrideParams {
	major, _, _ := strings.Cut(version, ".")
	hints := &emulation.UserAgentMetadata{
		Brands:          brands(major, "24"),
		FullVersionList: brands(version, "24.0.0.0"),
		Mobile:          form == device.Phone,
	}
	agent := emulation.SetUserAgentOverrideParams{UserAgentMetadata: hints}
	system, mobileMark := "(Linux; Android 10; K)", ""
	switch form {
	case device.Phone:
		mobileMark, hints.FormFactors = " Mobile", []string{"Mobile"}
		agent.Platform, hints.Platform, hints.PlatformVersion = "Linux armv81", "Android", "15.0.0"
	case device.Tablet:
		hints.FormFactors = []string{"Tablet"}
		agent.Platform, hints.Platform, hints.PlatformVersion = "Linux armv81", "Android", "15.0.0"
	case device.Desktop:
		system, hints.FormFactors, hints.Bitness = systemInAgent.FindString(ownAgent), []string{"Desktop"}, "64"
		hints.Platform = cmp.Or(map[string]string{"darwin": "macOS", "windows": "Windows"}[runtime.GOOS], "Linux")
		hints.Architecture = cmp.Or(map[string]string{"arm64": "arm"}[runtime.GOARCH], "x86")
	}
	const pattern = "Mozilla/5.0 %s AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%s.0.0.0%s Safari/537.36"
	agent.UserAgent = fmt.Sprintf(pattern, system, major, mobileMark)
	return agent
}

// brands has the made-up brand too that every Chromium sends, so that servers do not depend on the list's order.
func brands(version, madeUpVersion string) []*emulation.UserAgentBrandVersion {
	return []*emulation.UserAgentBrandVersion{
		{Brand: "Chromium", Version: version}, {Brand: "Not.A/Brand", Version: madeUpVersion},
	}
}

// metrics describes the device with a window of the given height.
func (e *emulator) metrics(height int) emulation.SetDeviceMetricsOverrideParams {
	hardware := e.appearance.get().device
	metrics := emulation.SetDeviceMetricsOverrideParams{
		Width: int64(hardware.Width), Height: int64(height), DeviceScaleFactor: hardware.PixelRatio,
		ScreenWidth: int64(hardware.ScreenWidth), ScreenHeight: int64(hardware.ScreenHeight),
		Mobile:            hardware.Form != device.Desktop,
		ScreenOrientation: &emulation.ScreenOrientation{Type: emulation.ScreenOrientationTypeLandscapePrimary},
	}
	if hardware.ScreenHeight > hardware.ScreenWidth {
		metrics.ScreenOrientation.Type = emulation.ScreenOrientationTypePortraitPrimary
	} else if metrics.Mobile {
		metrics.ScreenOrientation.Angle = 90
	}
	return metrics
}

func (e *emulator) prepareTab(session cdp.Session) {
	e.prepareFrame(session)
	// Focus emulation is left off: sent while a first navigation is under way, it crashes the tab.
	cdp.Send(session, emulation.SetDeviceMetricsOverride, e.metrics(e.appearance.get().device.Height))
	go e.fitWindow(context.Background(), session)
}

// fitWindow sizes the window around a tab. Chromium emulates outerWidth and outerHeight only for mobile devices.
func (e *emulator) fitWindow(ctx context.Context, session cdp.Session) {
	hardware := e.appearance.get().device
	if hardware.Form != device.Desktop || hardware.Width == launchWidth && hardware.Height == launchHeight {
		return
	}
	window, err := cdp.Call(ctx, session, cdpbrowser.GetWindowForTarget, cdpbrowser.GetWindowForTargetParams{})
	if err != nil {
		return // the tab has gone
	}
	size := &cdpbrowser.Bounds{Width: int64(hardware.Width), Height: int64(hardware.Height)}
	fitted := cdpbrowser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: size}
	_, _ = cdp.Call(ctx, session, cdpbrowser.SetWindowBounds, fitted)
}

func (e *emulator) prepareFrame(session cdp.Session) {
	cdp.Send(session, page.Enable, page.EnableParams{})
	cdp.Send(session, network.Enable, networkBuffers(e.setup.get().Trace))
	cdp.Send(session, cdpruntime.Enable, protocol.Empty{})
	cdp.Send(session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	// Chromium pauses a new worker even when the filter leaves it out, so workers are attached to be set going.
	cdp.Send(session, target.SetAutoAttach, autoAttach("iframe", "worker", "worklet"))

	cdp.Send(session, emulation.SetUserAgentOverride, e.appearance.get().userAgent)
	e.localize(session)
	look := e.appearance.get()
	if look.ColorScheme != "" {
		scheme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.ColorScheme}}
		cdp.Send(session, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: scheme})
	}
	if look.device.Form != device.Desktop {
		touch := emulation.SetTouchEmulationEnabledParams{Enabled: true, MaxTouchPoints: touchPoints}
		cdp.Send(session, emulation.SetTouchEmulationEnabled, touch)
	}
}

// prepareWorker sets what a script can tell with no document.
func (e *emulator) prepareWorker(session cdp.Session) {
	cdp.Send(session, network.Enable, networkBuffers(false)) // or its requests keep Chromium's own user agent
	cdp.Send(session, emulation.SetUserAgentOverride, e.appearance.get().userAgent)
	e.localize(session)
}

// localize sets the time zone and the locale of the session's process. It is safe to repeat.
func (e *emulator) localize(session cdp.Session) {
	look := e.appearance.get()
	if look.TimeZone != "" {
		zone := look.TimeZone
		if strings.HasPrefix(zone, "+") || strings.HasPrefix(zone, "-") {
			zone = "GMT" + zone // as ICU writes an offset
		}
		cdp.Send(session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	}
	locale := strings.ReplaceAll(cmp.Or(look.Locale, defaultLocale), "-", "_")
	cdp.Send(session, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: locale})
}

func autoAttach(targetTypes ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	for _, targetType := range targetTypes {
		params.Filter = append(params.Filter, target.Filter{{Type: targetType}}...)
	}
	return params
}

// onSessionLost calls lost when a tab or frame has crashed or gone.
func onSessionLost(handlers cdp.Handlers, conn *cdp.Conn, lost func(cdp.Session)) {
	cdp.On(handlers, target.DetachedFromTarget, func(_ cdp.Session, e *target.EventDetachedFromTarget) {
		lost(conn.Session(e.SessionID))
	})
	cdp.On(handlers, inspector.TargetCrashed, func(session cdp.Session, _ *inspector.EventTargetCrashed) {
		lost(session)
	})
}
