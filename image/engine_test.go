package image

import (
	"strings"
	"testing"
)

func TestWithoutGoOnThePathTheHintIsToBuildInATerminal(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := goCommand(t.Context(), t.TempDir(), nil, "version")
	err = explainCompile(err, "arm64")
	if !strings.Contains(err.Error(), "hint: run `theseus image build` once in a terminal") {
		t.Errorf("got %v", err)
	}
}
