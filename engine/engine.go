// Package engine is all that runs inside the sandbox: it drives the browser
// and holds the gate, which is the browser's only way out. Start at [Main].
package engine

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/theseus/theseus/internal/wire"
)

// Main runs the engine, given the arguments after its subcommand. It returns
// as soon as the link closes, even in the middle of a call, and the caller
// must then exit: that is what ends the browser when the host is killed.
func Main(args []string) error {
	launch, err := wire.ParseLaunch(args)
	if err != nil {
		return err
	}
	if launch.Confine {
		return confine(launch)
	}
	if err := harden(); err != nil {
		return fmt.Errorf("harden the engine: %w", err)
	}
	if launch.WithNetwork {
		defer endProcessGroup(launch.Scratch)
	} else if err := requireNoNetwork(); err != nil {
		return err
	}
	link, err := openLink(launch.Socket)
	if err != nil {
		return fmt.Errorf("open the link: %w", err)
	}
	stopped, failed := make(chan os.Signal, 1), make(chan error, 1)
	signal.Notify(stopped, syscall.SIGTERM)
	go func() {
		failed <- serve(link, launch)
	}()
	select {
	case <-link.Done():
		return nil
	case <-stopped:
		return errors.New("it was told to stop, as happens when Docker shuts down")
	case err := <-failed:
		return err
	}
}

func openLink(socket string) (*wire.Link, error) {
	var conn io.ReadWriteCloser
	var err error
	if socket == "" {
		conn, err = takeStdio()
	} else {
		conn, err = net.Dial("unix", socket)
	}
	if err != nil {
		return nil, err
	}
	if err := wire.Greet(conn); err != nil {
		return nil, err
	}
	return wire.NewEngineLink(conn)
}

// requireNoNetwork looks at devices, since every route needs one that is up.
// Some kernels put tunnel devices that are down into every namespace.
func requireNoNetwork() error {
	devices, err := net.Interfaces()
	if err != nil {
		return fmt.Errorf("check that the sandbox has no network: %w", err)
	}
	for _, device := range devices {
		if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("refusing to start: the sandbox has a route beyond loopback, through %s, "+
				"so the browser could get around the gate", device.Name)
		}
	}
	return nil
}
