package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

func awaitNoContainer(t *testing.T, serverPID int) {
	t.Helper()
	harness.Eventually(t, "the container to go", func() bool {
		out, err := exec.Command("docker", "ps", "--all", "--quiet", "--filter", "label=theseus.pid="+strconv.Itoa(serverPID)).Output()
		harness.Check(t, err)
		return len(out) == 0
	})
}

func TestTheServerAnswersWithNoDocker(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, nil)
	c := harness.NewWithoutImage(t, "DOCKER_HOST=unix://"+filepath.Join(t.TempDir(), "none")).Connect()
	harness.Match(t, c.Session.InitializeResult().Instructions, "untrusted")
	listed, err := c.Session.ListTools(t.Context(), nil)
	harness.Check(t, err)
	if len(listed.Tools) != 25 {
		t.Errorf("%d tools", len(listed.Tools))
	}
	c.Fail("session_start", harness.StartArgs(site.URL, "Never"), `(?s)Docker.*hint: .*`+statusLine)
}

// withNoImageYet gives h a binary that differs in its build ID, and so in its image's name.
func withNoImageYet(t *testing.T, h *harness.Home) (imageExists func() bool) {
	id, err := exec.Command("go", "tool", "buildid", h.Program).Output()
	harness.Check(t, err)
	program, err := os.ReadFile(h.Program)
	harness.Check(t, err)
	h.Program = filepath.Join(h.Dir, "theseus")
	// A child forked while the file is open for writing would keep it from running.
	syscall.ForkLock.RLock()
	err = os.WriteFile(h.Program, bytes.ReplaceAll(program, id[:20], []byte(rand.Text()[:20])), 0o700)
	syscall.ForkLock.RUnlock()
	harness.Check(t, err)
	h.Env = append(h.Env, "THESEUS_IMAGE=")
	name := func() string {
		return regexp.MustCompile(`theseus:[0-9a-f]+`).FindString(h.Spawn("doctor", "--quick").Wait().Stdout)
	}
	t.Cleanup(func() { _ = exec.Command("docker", "image", "rm", "--force", name()).Run() })
	return func() bool { return name() != "" }
}

func TestAMissingImageIsBuiltUnasked(t *testing.T) {
	t.Parallel()
	h := harness.New(t)
	imageExists := withNoImageYet(t, h)
	if imageExists() {
		t.Fatal("the image is there already")
	}
	h.Connect()
	harness.Eventually(t, "the image", imageExists)
}

func TestAStartThatWaitsForTheImageSendsProgress(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": "Hello"})
	h := harness.New(t)
	withNoImageYet(t, h)
	c := h.Connect()
	c.Start(site.URL, "Never")
	harness.Eventually(t, "progress", func() bool { return len(c.Progress()) > 0 })
	c.End()
	awaitNoContainer(t, c.Server.PID)
}

func TestABadSettingIsToldToTheModel(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, nil)
	c := harness.NewWithoutImage(t, "THESEUS_MAX_TURNS=many").Connect()
	c.Fail("session_start", harness.StartArgs(site.URL, "Never"), "THESEUS_MAX_TURNS")
}

func TestBareTheseusServesAPipe(t *testing.T) {
	t.Parallel()
	server, stdin, stdout := harness.New(t).SpawnPiped()
	_, err := io.WriteString(stdin, "not JSON\n"+`{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n")
	harness.Check(t, err)
	harness.Check(t, stdin.Close())
	answers, err := io.ReadAll(stdout)
	harness.Check(t, err)
	harness.Match(t, string(answers), `"code":-32700`, `"id":1,"result"`)
	if out := server.Wait(); out.Code != 0 {
		t.Errorf("got %+v", out)
	}
}

// midCall returns a client whose server is in a call that will not end by itself.
func midCall(t *testing.T) (c *harness.Client, cancel func()) {
	c, site := harness.Open(t, harness.Routes{"/": orderPage, "/hang": harness.Hang}, "Never", "THESEUS_TIMEOUT_MS=600000")
	c.Click("Place order")
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = c.TryContext(ctx, "navigate", harness.Args{"url": "/hang"}) }()
	harness.Eventually(t, "the call to begin", func() bool { return site.Saw("GET /hang") })
	return c, cancel
}

func TestASummaryIsWrittenHoweverTheServerStops(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*harness.Client){
		"stdin closed": func(c *harness.Client) { c.Hangup() },
		"SIGTERM":      func(c *harness.Client) { c.Server.Signal(syscall.SIGTERM) },
		"SIGKILL":      func(c *harness.Client) { c.Server.Signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, cancel := midCall(t)
			defer cancel()
			if !c.LastRun().Live {
				t.Error("the run is not live")
			}
			stop(c)
			code := c.Server.Wait().Code
			awaitNoContainer(t, c.Server.PID)

			run, killed := c.LastRun(), name == "SIGKILL"
			if run.Live || run.Summary.Outcome != record.OutcomeInterrupted || run.Summary.EndedAt.IsZero() != killed || (code != 0) != killed {
				t.Errorf("exit %d, run %+v", code, run)
			}
			if len(c.Writes()) != 1 || !strings.Contains(c.Recorded(), `"tool":"click"`) {
				t.Errorf("the record so far is missing:\n%s", c.Recorded())
			}
		})
	}
}

func TestASessionOutlivesACancelledCall(t *testing.T) {
	t.Parallel()
	c, cancel := midCall(t)
	cancel()
	harness.Match(t, c.Call("navigate", harness.Args{"url": "/"}), "Place order")
}

func TestNoContainerRunsBeforeASessionIsAskedFor(t *testing.T) {
	t.Parallel()
	site, c := harness.Serve(t, harness.Routes{"/": "Shop"}), harness.New(t).Connect()
	containers := func() int {
		return len(strings.Fields(sandboxDocker(t, "ps", "--all", "--quiet", "--filter", fmt.Sprint("label=theseus.pid=", c.Server.PID))))
	}
	c.Call("session_status", nil)
	before := containers()
	if c.Start(site.URL, "never shown"); before != 0 || containers() != 1 {
		t.Errorf("%d containers before the session, and %d in it", before, containers())
	}
}
