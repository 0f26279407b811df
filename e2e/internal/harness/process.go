package harness

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// An Output is what a command left.
type Output struct {
	Stdout, Stderr string
	// Code is -1 when a signal ended the command.
	Code int
}

// Command prepares "theseus args..." in this home.
func (h *Home) Command(args ...string) *exec.Cmd {
	h.T.Helper()
	cmd := exec.Command(h.Program, args...)
	cmd.Dir, cmd.Env = h.Dir, h.Env
	return cmd
}

// Run runs "theseus args..." to its end, and fails the test unless it exits with code.
func (h *Home) Run(code int, args ...string) Output {
	h.T.Helper()
	out := h.Spawn(args...).Wait()
	if out.Code != code {
		h.T.Fatalf("theseus %s: exit %d, want %d\n%s%s", strings.Join(args, " "), out.Code, code, out.Stdout, out.Stderr)
	}
	return out
}

// Spawn starts "theseus args..." and leaves it running until the test ends.
func (h *Home) Spawn(args ...string) *Process {
	h.T.Helper()
	return Start(h.T, h.Command(args...))
}

// A Process is a running command.
type Process struct {
	PID int

	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
	exited         chan struct{}
}

// Start starts any command, keeping the output that cmd does not send elsewhere.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, time.Second
	Check(t, cmd.Start())
	p.PID = cmd.Process.Pid
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // Wait reports the code
	}()
	t.Cleanup(p.stop)
	return p
}

func (p *Process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Errorf("%v outlived SIGTERM", p.cmd.Args)
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
	stderr := p.Stderr()
	if strings.Contains(stderr, "WARNING: DATA RACE") {
		p.t.Errorf("%v had a data race", p.cmd.Args)
	}
	if p.t.Failed() && stderr != "" {
		p.t.Logf("stderr of %v:\n%s", p.cmd.Args[1:], stderr)
	}
}

// Stderr returns what the command has written there so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// AwaitOutput waits for pattern on stdout or stderr, and returns the match and its groups.
func (p *Process) AwaitOutput(pattern string) (match []string) {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	Eventually(p.t, "output matching "+pattern, func() bool {
		var exited bool
		select {
		case <-p.exited:
			exited = true
		default:
		}
		match = wanted.FindStringSubmatch(p.stdout.String() + "\n" + p.Stderr())
		if match == nil && exited {
			p.t.Fatalf("%v exited without printing %s\n%s", p.cmd.Args, pattern, p.stdout.String())
		}
		return match != nil
	})
	return match
}

// Signal sends a signal to the command alone.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
		Check(p.t, err)
	}
}

// Wait waits for the command to exit.
func (p *Process) Wait() Output {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(3 * Patience):
		p.t.Fatalf("%v did not exit\n%s", p.cmd.Args, p.stdout.String())
	}
	return Output{Stdout: p.stdout.String(), Stderr: p.Stderr(), Code: p.cmd.ProcessState.ExitCode()}
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
