//go:build !linux

package browser

import "os/exec"

// startOnline starts Chromium. Only Linux has a sandbox that hides the machine's network from it.
func startOnline(command *exec.Cmd) error { return command.Start() }
