package e2e

import (
	"path/filepath"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

func TestTheImageCommand(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	built := h.Run(0, "image", "build")
	harness.Match(t, built.Stdout, `is (current|ready): \d+ MB, Chromium \d+\.`)
	harness.NoMatch(t, built.Stderr, "layer")

	underAFile := filepath.Join(h.WriteFile("file", ""), "image.tar")
	harness.Match(t, h.Run(2, "image", "save", underAFile).Stderr, `write .*file/image.tar`)
	notes := h.WriteFile("notes.txt", "not an image")
	harness.Match(t, h.Run(2, "image", "load", notes).Stderr, `hint: .*theseus image save`)
	harness.Match(t, h.Run(2, "image", "polish").Stderr, `unknown command "polish"`)

	h.Env = append(h.Env, "THESEUS_IMAGE=theseus-test-absent")
	harness.Match(t, h.Run(2, "image", "build").Stderr, `docker pull theseus-test-absent`)
}
