package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

// soakBusy writes all the time, so that any moment is a bad one.
const soakBusy = soakShop + `<script>setInterval(() => fetch('/orders', {method: 'POST'}), 20)</script>`

// strike starts a session and keeps calling, and runs fault at a random moment. Even rounds
// wait for the start, and odd ones may hit it. It returns the last result.
func (s *soakServer) strike(round int, fault func()) (last harness.Result, started bool) {
	delay := time.Duration(rand.New(rand.NewPCG(1, uint64(round))).Int64N(int64(700 * time.Millisecond)))
	s.site.Handle("/busy", soakBusy)
	struck := make(chan struct{})
	arm := func() {
		time.AfterFunc(delay, func() {
			defer close(struck)
			fault()
		})
	}
	if round%2 == 1 {
		arm()
	}
	last, err := s.attempt("session_start", harness.StartArgs(s.site.URL+"/busy", "never shown"))
	if started = err == nil && !last.Failed; round%2 == 0 {
		arm()
	}
	for over := false; !over && err == nil && !last.Failed; {
		select {
		case <-struck:
			over = true
		default:
		}
		last, err = s.attempt("click", harness.Args{"target": "Order"})
	}
	<-struck
	return last, started
}

var soakManyTurns = "THESEUS_MAX_TURNS=1000"

func TestSoakTheServerKilledOrItsClientGone(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(*soakServer){
		"killed":      func(s *soakServer) { s.Server.Signal(syscall.SIGKILL) },
		"client gone": func(s *soakServer) { s.Hangup() },
	} {
		t.Run(name, func(t *testing.T) {
			for round := range soakSize(1, 10) {
				s := newSoakServer(t, nil, soakManyTurns)
				victim := s.Server
				_, started := s.strike(round, func() { fault(s) })
				victim.Wait()
				s.Client = s.Connect()
				runs := s.checkAftermath()
				// One that was made and never started is left for the next server's sweep.
				harness.Eventually(t, "the victim's container to go", func() bool { return len(soakContainers(t, victim)) == 0 })
				if started && len(runs) != 2 || len(runs) == 2 && runs[1].Summary.Outcome != record.OutcomeInterrupted {
					t.Errorf("round %d: %d runs, the first %+v", round, len(runs), runs[len(runs)-1].Summary)
				}
			}
		})
	}
}

func soakKillBrowser(id string) { killInContainer(id, "/usr/lib/chromium/*") }

// killInContainer kills the processes whose command line matches a shell pattern. It borrows
// this machine's shell, since the image has none and its processes are another user's.
func killInContainer(id, pattern string) {
	image, _ := soakDocker("inspect", "--format", "{{.Image}}", id)
	_, _ = soakDocker("run", "--rm", "--network", "none", "--pid", "container:"+id, "--volume", "/bin/sh:/sh:ro", "--entrypoint", "/sh", image,
		"-c", `for p in /proc/[0-9]*; do read -r line <$p/cmdline; case $line in `+pattern+`) kill -9 ${p#/proc/} ;; esac; done`)
}

func TestSoakTheContainerOrTheBrowserKilled(t *testing.T) {
	t.Parallel()
	for name, kill := range map[string]func(id string){
		"container": func(id string) { _, _ = soakDocker("kill", id) },
		"browser":   soakKillBrowser,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSoakServer(t, nil, soakManyTurns)
			for round := range soakSize(1, 10) {
				last, started := s.strike(round, func() {
					for _, id := range soakContainers(t, s.Server) {
						kill(id)
					}
				})
				if !last.Failed && round%2 == 1 { // the blow came before there was anything to hit
					s.End()
					continue
				}
				harness.Match(t, last.Text, `(?i)browser.*(exited|stopped|start)|container`)
				harness.NoMatch(t, last.Text, `memory|THESEUS_NO_SANDBOX`)
				if runs := s.checkAftermath(); started && runs[1].Summary.Outcome != record.OutcomeError {
					t.Errorf("round %d: %+v", round, runs[1].Summary)
				}
			}
			s.checkNoSocketLeft()
		})
	}
}

// A frozen container reads nothing, so the page's download fills the link and every write to it blocks.
func TestSoakTheContainerFrozen(t *testing.T) {
	t.Parallel()
	s := newSoakServer(t, soakRoutes, fmt.Sprint("THESEUS_MAX_WALL_CLOCK_SEC=", soakSize(5, 900)))
	s.site.Handle("/busy", soakBusy+`<script>for (let i = 0; i < 4; i++) fetch('/download?' + i).then((r) => r.body.pipeTo(new WritableStream()))</script>`)
	s.Start(s.site.URL+"/busy", "never shown")
	if out, err := soakDocker("pause", soakContainers(t, s.Server)[0]); err != nil {
		t.Fatal(out)
	}
	result, _ := s.attempt("click", harness.Args{"target": "Order"})
	harness.Match(t, result.Text, `ran out of time|time_limit`)
	s.checkAftermath()
}

func TestSoakCallsCancelledOrInParallel(t *testing.T) {
	t.Parallel()
	s := newSoakServer(t, harness.Routes{"/hang": harness.Hang}, soakManyTurns)
	random := rand.New(rand.NewPCG(2, 2))
	cancelled := func(tool string, args harness.Args) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.Int64N(int64(400*time.Millisecond))))
		defer cancel()
		_, _ = s.TryContext(ctx, tool, args)
	}
	start := harness.StartArgs(s.site.URL+"/shop", "never shown")
	for range soakSize(1, 10) {
		cancelled("session_start", start)
		harness.Eventually(t, "a start after a cancelled one", func() bool {
			_, _ = s.attempt("session_end", nil)
			return !s.Try("session_start", start).Failed
		})
		s.watchEngine()
		cancelled("navigate", harness.Args{"url": s.site.URL + "/hang"})
		cancelled("wait_for", harness.Args{"description": `"never shown"`})
		cancelled("click", harness.Args{"target": "Order"})
		s.Call("navigate", harness.Args{"url": s.site.URL + "/shop"})

		before := len(s.Writes())
		var calls sync.WaitGroup
		for range 4 {
			for tool, args := range map[string]harness.Args{"click": {"target": "Order"}, "read_page": nil, "screenshot": nil, "session_status": nil, "session_start": start} {
				calls.Go(func() {
					if result, err := s.attempt(tool, args); err != nil || result.Failed != (tool == "session_start") {
						t.Errorf("%s: %s %v", tool, result.Text, err)
					}
				})
			}
		}
		calls.Wait()
		harness.Eventually(t, "a write for each click", func() bool { return len(s.Writes()) >= before+4 })
		s.End()
	}
	s.checkAftermath()
	s.checkNoSocketLeft()
}

// The disk is filled by a limit on the size of the server's files, which needs no privilege and also cuts a write in half.
func TestSoakTheDiskFull(t *testing.T) {
	t.Parallel()
	s := newSoakServer(t, nil)
	room := func(bytes uint64) {
		harness.Check(t, unix.Prlimit(s.Server.PID, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	s.Start(s.site.URL+"/shop", "Order placed")
	// The trace must outgrow the summary, which a full disk still lets be rewritten in place.
	for range 10 {
		s.Call("note", harness.Args{"text": strings.Repeat("ballast ", 240)})
	}
	trace, err := os.Stat(filepath.Join(s.LastRun().Dir, record.TraceFile))
	harness.Check(t, err)
	room(uint64(trace.Size()) + 10)
	var results []string
	for _, tool := range []string{"click", "screenshot", "session_end"} {
		result, _ := s.attempt(tool, map[string]harness.Args{"click": {"target": "Order"}}[tool])
		results = append(results, result.Text)
	}
	harness.Match(t, strings.Join(results, "\n"), "could not be recorded")
	if summary := s.Summary(); summary.Outcome != record.OutcomeEnded || len(summary.Notes) == 0 {
		t.Errorf("the summary does not say what is missing: %+v", summary)
	}
	room(100)
	s.Fail("session_start", harness.StartArgs(s.site.URL+"/shop", "a"), "too large")
	room(unix.RLIM_INFINITY)
	s.checkAftermath()
}

func TestAStoppedContainerIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, harness.Routes{"/": "Shop"}, "never shown")
	sandboxDocker(t, "stop", sandboxContainer(t, c))
	c.Fail("read_page", nil, "told to stop")
}

func TestACrashedTabCostsOneError(t *testing.T) {
	testPages(t, nil, []pageTest{{"page", says("Usable"), func(t *testing.T, p *onPage) {
		killInContainer(sandboxContainer(t, p.Client), "/usr/lib/chromium/*--type=renderer*")
		p.Fail("click", named("Usable"), `the tab crashed`)
		harness.Match(t, p.Click("Usable"), `Usable ran`)
	}}})
}
