package e2e

import (
	"context"
	"debug/buildinfo"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/docker"
	"github.com/theseus/theseus/internal/record"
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

	mu          sync.Mutex
	slowest     time.Duration
	slowestTool string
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
	s.mu.Lock()
	if took := time.Since(began); took > s.slowest {
		s.slowest, s.slowestTool = took, tool
	}
	s.mu.Unlock()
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
	s.T.Logf("slowest call: %s, %v", s.slowestTool, s.slowest.Round(time.Millisecond))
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

// soakStatus reads a figure of /proc/PID/status, such as "RssAnon", in MB.
func soakStatus(t testing.TB, pid int, name string) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	harness.Check(t, err)
	kilobytes, err := strconv.Atoi(regexp.MustCompile(name + `:\s+(\d+)`).FindStringSubmatch(string(status))[1])
	harness.Check(t, err)
	return kilobytes >> 10
}

func (s *soakServer) descriptors() int {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.Server.PID))
	harness.Check(s.T, err)
	return len(open)
}

// strandedGoroutines ends the server with a dump, and returns the goroutines in it that belong to a session.
func (s *soakServer) strandedGoroutines() (stranded []string, all int) {
	s.Server.Signal(syscall.SIGQUIT)
	ofSession := regexp.MustCompile(`theseus/(internal/(session|dialer|wire|docker|record)|sandbox)|yamux|persistConn`)
	for stack := range strings.SplitSeq(s.Server.Wait().Stderr, "\n\n") {
		if strings.HasPrefix(stack, "goroutine ") {
			if all++; ofSession.MatchString(stack) {
				stranded = append(stranded, stack)
			}
		}
	}
	return stranded, all
}

func TestSoakSessionsInARow(t *testing.T) {
	t.Parallel()
	const allowedGrowthMB = 16
	sessions := soakSize(4, 300)
	s := newSoakServer(t, nil)
	var descriptors, memory int
	for i := 1; i <= sessions; i++ {
		harness.Check(t, s.order())
		if i == (sessions+3)/4 { // the heap has found its size by now
			descriptors, memory = s.descriptors(), soakStatus(t, s.Server.PID, "RssAnon")
		}
		if i%50 == 0 {
			t.Logf("after %d sessions: %d descriptors, %d MB", i, s.descriptors(), soakStatus(t, s.Server.PID, "RssAnon"))
		}
	}
	s.checkAftermath()
	s.checkNoSocketLeft()
	harness.Eventually(t, "the descriptors to close", func() bool { return s.descriptors() <= descriptors })
	if now := soakStatus(t, s.Server.PID, "RssAnon"); now > memory+max(allowedGrowthMB, memory/4) {
		t.Errorf("memory grew from %d MB to %d MB", memory, now)
	}
	stranded, all := s.strandedGoroutines()
	if t.Logf("%d goroutines at the end", all); len(stranded) > 0 || all == 0 {
		t.Errorf("%d goroutines outlived their sessions:\n%.4000s", len(stranded), strings.Join(stranded, "\n\n"))
	}
}

func TestSoakSessionsAtOnce(t *testing.T) {
	servers := make([]*soakServer, soakSize(3, 20))
	for i := range servers {
		servers[i] = newSoakServer(t, nil)
	}
	began := time.Now()
	var started sync.WaitGroup
	for _, s := range servers {
		started.Go(func() {
			if result, err := s.attempt("session_start", harness.StartArgs(s.site.URL+"/shop", "Order placed")); err != nil || result.Failed {
				t.Errorf("%s %v", result.Text, err)
			}
		})
	}
	started.Wait()
	t.Logf("%d sessions up in %v", len(servers), time.Since(began).Round(time.Millisecond))
	for _, s := range servers {
		s.Click("Order")
	}
	for _, s := range servers {
		if runs := s.checkAftermath(); len(runs) != 2 || *runs[1].Summary.BlockedWrites != 1 {
			t.Errorf("got %d runs, the first %+v", len(runs), runs[len(runs)-1].Summary)
		}
		s.checkNoSocketLeft()
	}
}

func TestSoakAHeldUploadStaysOutOfMemory(t *testing.T) {
	t.Parallel()
	limitMB := 100
	if built, err := buildinfo.ReadFile(harness.Binary(t)); err == nil && slices.Contains(built.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		limitMB *= 3 // the race detector shadows every byte
	}
	megabytes := soakSize(128, 1024)
	site := harness.ServeTLS(t, harness.Routes{"/": fmt.Sprintf(`<button onclick="send()">Send</button><p id="out"></p><script>
		function send() {
			let left = %d;
			const body = new ReadableStream({pull: (stream) => left-- ? stream.enqueue(new Uint8Array(1 << 20)) : stream.close()});
			fetch('/upload', {method: 'POST', body, duplex: 'half'}).then((r) => out.textContent = 'Answered ' + r.status);
		}</script>`, megabytes)})
	c := harness.New(t, "THESEUS_CA_FILE="+site.CAFile).Connect()
	c.Start(site.URL, "Answered 200")
	processes, err := soakDocker("top", soakContainers(t, c.Server)[0], "-o", "pid,comm")
	harness.Check(t, err)
	engine, _ := strconv.Atoi(regexp.MustCompile(`(?m)^(\d+)\s+theseus`).FindStringSubmatch(processes)[1])
	before := soakStatus(t, engine, "VmHWM")
	c.Click("Send")
	for range 20 {
		if !c.Try("wait_for", harness.Args{"description": `"Answered 200"`}).Failed {
			break
		}
	}
	peak := soakStatus(t, engine, "VmHWM")
	t.Logf("holding %d MB took the engine from %d MB to %d MB", megabytes, before, peak)
	if writes := c.Writes(); len(writes) != 1 || writes[0].BodySize != int64(megabytes)<<20 || peak > limitMB || len(site.Writes()) > 0 {
		t.Errorf("recorded %+v, the site got %v", writes, site.Writes())
	}
}

// soakEndless writes until its reader is gone.
func soakEndless(w io.Writer, chunk string) {
	for {
		if _, err := io.WriteString(w, chunk); err != nil {
			return
		}
	}
}
