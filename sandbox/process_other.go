//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"io/fs"
)

func startProcess(context.Context, Config) (*Sandbox, error) {
	return nil, errors.New("the process runtime needs Linux\nhint: unset THESEUS_RUNTIME to use Docker")
}

// ownedByUs holds on macOS and Windows, where each user has a temporary folder of their own.
func ownedByUs(fs.FileInfo) bool { return true }
