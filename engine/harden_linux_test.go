package engine

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// TestAHardenedEngineKeepsItsLink runs itself again, as hardening cannot be undone.
func TestAHardenedEngineKeepsItsLink(t *testing.T) {
	const marker = "HARDEN_THIS_PROCESS"
	if os.Getenv(marker) != "" {
		reportOverLink(t)
		return
	}
	command := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env, command.Stdin = append(os.Environ(), marker+"=1"), strings.NewReader("from the host")
	report, err := command.Output()
	if want := `dumpable 0, read "from the host", a child has ["0" "1" "2" "3"]`; err != nil || string(report) != want {
		t.Errorf("the link carried %s (%v), want %s", report, err, want)
	}
}

func reportOverLink(t *testing.T) {
	t.Helper()
	if err := harden(); err != nil {
		t.Fatal(err)
	}
	link, err := takeStdio()
	if err != nil {
		t.Fatal(err)
	}
	thief := exec.Command("sh", "-c", "cat; echo forged")
	thief.Stdin, thief.Stdout = os.Stdin, os.Stdout
	_ = thief.Run()
	descriptors, _ := exec.Command("ls", "/proc/self/fd").Output() // the fourth is the listing's own
	dumpable, _ := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0)
	received, _ := io.ReadAll(link)
	fmt.Fprintf(link, "dumpable %d, read %q, a child has %q", dumpable, received, strings.Fields(string(descriptors)))
}
