package image

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestWithoutGoOnThePathTheHintIsToBuildInATerminal(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	err := explainCompile(crossCompile(t.Context(), "arm64", filepath.Join(t.TempDir(), "engine")), "arm64")
	if !strings.Contains(err.Error(), "hint: run `theseus image build` once in a terminal") {
		t.Errorf("got %v", err)
	}
}
