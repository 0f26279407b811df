package engine

import (
	"context"
	"fmt"

	"github.com/theseus/theseus/engine/internal/browser"
	"github.com/theseus/theseus/engine/internal/cause"
	"github.com/theseus/theseus/engine/internal/gate"
	"github.com/theseus/theseus/internal/wire"
)

// serve starts the gate and the browser behind it, and answers the host until the link closes.
// The browser starts before the host has said anything: until then the gate refuses everything.
func serve(link *wire.Link, launch wire.Launch) error {
	g, err := gate.Listen(link)
	if err != nil {
		return fmt.Errorf("start the gate: %w", err)
	}
	defer g.Close()
	var causes cause.Tracker
	b, err := browser.Launch(link, browser.Config{
		Path: launch.Browser, ScratchDir: launch.Scratch, NoSandbox: launch.NoSandbox,
		Proxy: g.Addr(), ProxyKey: g.SPKI(), Causes: &causes,
	})
	if err != nil {
		return err
	}
	defer b.Close()

	wire.Configure.Handle(link, func(ctx context.Context, setup wire.Setup) (wire.None, error) {
		g.SetPolicy(setup.Policy)
		return wire.None{}, b.Configure(ctx, setup)
	})
	g.Serve(b, &causes)
	b.Serve()
	link.Serve()
	return nil
}
