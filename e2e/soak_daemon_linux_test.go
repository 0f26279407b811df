package e2e

import (
	"bytes"
	"context"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/host/docker"
)

// A soakDaemon stands between a server and Docker, which other tests go on using.
type soakDaemon struct {
	// stop cuts every connection.
	stop func()
	// freezeAt is part of a request. From that one on nothing is passed until thawed is closed.
	freezeAt atomic.Pointer[string]
	frozen   atomic.Bool
	thawed   chan struct{}
}

func newSoakDaemon(t *testing.T, path string) *soakDaemon {
	endpoint, err := docker.Find(os.Getenv)
	harness.Check(t, err)
	listener, err := net.Listen("unix", path)
	harness.Check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	d := &soakDaemon{thawed: make(chan struct{}), stop: func() {
		_ = listener.Close()
		cancel()
	}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if daemon, err := net.Dial("unix", endpoint.Socket()); err == nil {
				go d.relay(ctx, daemon, client)
				go d.relay(ctx, client, daemon)
			}
		}
	}()
	t.Cleanup(d.stop)
	return d
}

func (d *soakDaemon) relay(ctx context.Context, to, from net.Conn) {
	defer to.Close()
	defer context.AfterFunc(ctx, func() { _ = from.Close() })()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if at := d.freezeAt.Load(); at != nil && bytes.Contains(buffer[:n], []byte(*at)) {
			d.frozen.Store(true)
		}
		if d.frozen.Load() {
			<-d.thawed
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func TestSoakTheDaemonStopped(t *testing.T) {
	t.Parallel()
	for _, link := range []string{"socket", "attach"}[:soakSize(1, 2)] {
		path := filepath.Join(soakTempDir(t), "docker.sock")
		daemon := newSoakDaemon(t, path)
		s := newSoakServer(t, nil, soakManyTurns, "DOCKER_HOST=unix://"+path, "THESEUS_LINK="+link)
		for round := range soakSize(1, 6) {
			last, _ := s.strike(round, func() {
				daemon.stop()
				for _, id := range soakContainers(t, s.Server) {
					_, _ = soakDocker("rm", "--force", id) // as a daemon does on its way down
				}
			})
			harness.Match(t, last.Text, `Docker|browser has exited`)
			_, _ = s.attempt("session_end", nil)
			s.Fail("session_start", harness.StartArgs(s.site.URL+"/shop", "a"), "Docker")
			daemon = newSoakDaemon(t, path)
			s.checkAftermath()
		}
	}
}

// Each start waits out its time, so they run side by side, and the short form takes only the quickest.
func TestSoakTheDaemonFrozen(t *testing.T) {
	t.Parallel()
	var afterwards []func()
	var starts sync.WaitGroup
	for _, request := range []string{"/_ping", "/containers/create", "/attach?", "/start HTTP"}[:soakSize(1, 4)] {
		path := filepath.Join(soakTempDir(t), "docker.sock")
		daemon := newSoakDaemon(t, path)
		s := newSoakServer(t, nil, "DOCKER_HOST=unix://"+path)
		harness.Check(t, s.order())
		daemon.freezeAt.Store(&request)
		starts.Go(func() {
			result, _ := s.attempt("session_start", harness.StartArgs(s.site.URL+"/shop", "a"))
			harness.Match(t, result.Text, `^Error: (cannot reach Docker|the sandbox did not start within)`)
		})
		afterwards = append(afterwards, func() {
			close(daemon.thawed)
			s.checkAftermath()
			s.checkNoSocketLeft()
		})
	}
	starts.Wait()
	for _, check := range afterwards {
		check()
	}
}
