//go:build !linux

package engine

import (
	"errors"
	"io"

	"github.com/theseus/theseus/internal/wire"
)

var errNotLinux = errors.New("the engine runs only on Linux")

func harden() error                          { return errNotLinux }
func confine(wire.Launch) error              { return errNotLinux }
func takeStdio() (io.ReadWriteCloser, error) { return nil, errNotLinux }
func endProcessGroup(string)                 {}
