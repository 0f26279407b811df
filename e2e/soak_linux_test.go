package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/host/docker"
	"github.com/theseus/theseus/internal/run/record"
)

var fullSoak = flag.Bool("soak", false, "run the endurance tests at full size, as make soak does")

func soakSize(short, full int) int {
	if *fullSoak {
		return full
	}
	return short
}

const (
	// soakCallLimit is when MCP clients give up on a call.
	soakCallLimit = 60 * time.Second

	soakShop = `<h1>Shop</h1><p id="out"></p>
		<button onclick="fetch('/orders', {method: 'POST', body: 'a'}).then(() => out.textContent = 'Order placed')">Order</button>`
)

// A soakServer is one server under strain, and the site it works on.
type soakServer struct {
	*harness.Client
	site *harness.Site
}

func newSoakServer(t *testing.T, routes harness.Routes, env ...string) *soakServer {
	home := harness.New(t, append([]string{"TMPDIR=" + soakTempDir(t)}, env...)...)
	s := &soakServer{Client: home.Connect(), site: harness.Serve(t, routes)}
	s.site.Handle("/shop", soakShop)
	return s
}

// soakTempDir has a short name, which leaves room for a socket's.
func soakTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "soak")
	harness.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// attempt makes a call that may fail, but must be answered in time and say where the session stands.
func (s *soakServer) attempt(tool string, args harness.Args) (harness.Result, error) {
	ctx, cancel := context.WithTimeout(s.T.Context(), soakCallLimit)
	defer cancel()
	began := time.Now()
	result, err := s.TryContext(ctx, tool, args)
	if took := time.Since(began); took > soakCallLimit/6 {
		s.T.Logf("%s took %v", tool, took.Round(100*time.Millisecond))
	}
	if ctx.Err() != nil {
		s.T.Errorf("%s got no answer within %v", tool, soakCallLimit)
	}
	if err == nil {
		harness.Match(s.T, result.Text, `\[theseus\] [^\n]+$`)
		harness.NoMatch(s.T, result.Text, `internal error|panic|goroutine|context (canceled|deadline)|\bEOF\b`)
	}
	return result, err
}

// order runs a whole session, and stops at the first call that fails. It may be used from any goroutine.
func (s *soakServer) order() error {
	for _, call := range []struct {
		tool string
		args harness.Args
	}{
		{"session_start", harness.StartArgs(s.site.URL+"/shop", "Order placed")},
		{"click", harness.Args{"target": "Order"}},
		{"wait_for", harness.Args{"description": `"Order placed"`}},
		{"assert_state", nil},
		{"session_end", nil},
	} {
		if result, err := s.attempt(call.tool, call.args); err != nil {
			return fmt.Errorf("%s: %w", call.tool, err)
		} else if result.Failed {
			return fmt.Errorf("%s: %s", call.tool, result.Text)
		}
	}
	return nil
}

func soakDocker(args ...string) (string, error) {
	out, err := exec.Command("docker", args...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// soakContainers lists the containers of one server, and no other's.
func soakContainers(t testing.TB, server *harness.Process) []string {
	out, err := soakDocker("ps", "--all", "--quiet", "--filter", fmt.Sprint("label=theseus.pid=", server.PID))
	if err != nil {
		t.Errorf("docker ps: %s", out)
		return nil
	}
	return strings.Fields(out)
}

// watchEngine fails the test if the running engine reports a data race or a panic, which the host would not show.
func (s *soakServer) watchEngine() {
	client, err := docker.Connect(s.T.Context())
	harness.Check(s.T, err)
	s.T.Cleanup(client.Close)
	for _, id := range soakContainers(s.T, s.Server) {
		var stderr strings.Builder
		if conn, drained, err := client.Attach(s.T.Context(), id, false, &stderr); err == nil {
			s.T.Cleanup(func() {
				_ = conn.Close()
				<-drained
				harness.NoMatch(s.T, stderr.String(), "DATA RACE", `(?m)^panic`)
			})
		}
	}
}

// checkAftermath is what must hold after any strain: the next session works, no write
// got through, every run can be read, and no container is left.
func (s *soakServer) checkAftermath() []*record.Stored {
	_, _ = s.attempt("session_end", nil)
	harness.Check(s.T, s.order())
	if writes := s.site.Writes(); len(writes) > 0 {
		s.T.Errorf("the site got %d writes, first %s", len(writes), writes[0])
	}
	runs, err := record.List(s.RunsDir)
	harness.Check(s.T, err)
	for _, run := range runs {
		_, err := run.Calls()
		harness.Check(s.T, err)
		_, err = run.Writes()
		harness.Check(s.T, err)
		if run.Live || !run.Summary.DryRun {
			s.T.Errorf("a finished dry run reads %+v", run)
		}
	}
	harness.Eventually(s.T, "the containers to go", func() bool { return len(soakContainers(s.T, s.Server)) == 0 })
	return runs
}

func (s *soakServer) checkNoSocketLeft() {
	for _, entry := range s.Env {
		if dir, ok := strings.CutPrefix(entry, "TMPDIR="); ok && strings.HasPrefix(filepath.Base(dir), "soak") {
			if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) > 0 {
				s.T.Errorf("left behind: %v", left)
			}
		}
	}
}
