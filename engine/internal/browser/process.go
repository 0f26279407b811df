package browser

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/theseus/theseus/internal/wire"
)

type process struct {
	command *exec.Cmd
	exited  chan struct{}
	stderr  outputHead
}

func startProcess(config Config) (*process, *chromedp.PipeConn, error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirCommands.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirReplies.Close()

	// It has no context, since it lives as long as the engine does.
	p := &process{command: exec.Command(config.Path, config.flags()...), exited: make(chan struct{})}
	p.command.ExtraFiles = []*os.File{theirCommands, theirReplies}
	p.command.Env = append(os.Environ(), "HOME="+config.ScratchDir, "LANG=C.UTF-8") // file names may be in any script
	p.command.Stderr = &p.stderr
	p.command.WaitDelay = time.Second
	if err := startOnline(p.command); err != nil {
		return nil, nil, err
	}
	go func() {
		_ = p.command.Wait() // the closed pipe tells the rest of the engine
		close(p.exited)
	}()
	return p, chromedp.NewPipeConn(replies, commands), nil
}

// startFailure explains a failed start from what Chromium printed.
func (p *process) startFailure(err error) error {
	select {
	case <-p.exited:
	case <-time.After(2 * time.Second):
	}
	output := strings.TrimSpace(p.stderr.String())
	lower := strings.ToLower(output)
	if strings.Contains(lower, "sandbox") || strings.Contains(lower, "namespace") {
		return wire.Faultf(wire.FaultSandbox, "Chromium's own sandbox cannot start here, as it needs unprivileged "+
			"user namespaces; allow them, or set THESEUS_NO_SANDBOX=1 to rely on the container alone")
	}
	return wire.Faultf(wire.FaultGone, "Chromium did not start (%v): %s", err, output)
}

// outputHead keeps the start of Chromium's output, where a failed launch is explained.
type outputHead struct {
	mu   sync.Mutex
	text []byte
}

func (o *outputHead) Write(data []byte) (int, error) {
	const limit = 2048
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text = append(o.text, data[:min(len(data), limit-len(o.text))]...)
	return len(data), nil
}

func (o *outputHead) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.text)
}
