package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/theseus/theseus/image"
	"github.com/theseus/theseus/internal/host/docker"
)

// ErrImageNotReady says that the image is still being built. The build goes on, so a later [Start] will find it.
var ErrImageNotReady = errors.New("the browser image is still being built")

const (
	// buildTimeout ends a build that hangs, so that the next start can try afresh.
	buildTimeout = 30 * time.Minute
	// progressInterval is how often a waiting start looks for news of the build.
	progressInterval = 250 * time.Millisecond
)

// A build is one attempt at the image, shared by all who wait for it.
type build struct {
	done chan struct{}
	err  error  // set before done is closed
	step string // guarded by builds.mu
}

var builds struct {
	mu      sync.Mutex
	running *build
}

// Prepare starts to build the image in the background if it is missing, and
// returns at once. A failure is left for [Start] to meet and report.
func Prepare(config Config) {
	if config.Image == "" && config.Runtime != "process" {
		joinBuild(config)
	}
}

func joinBuild(config Config) *build {
	builds.mu.Lock()
	defer builds.mu.Unlock()
	if builds.running == nil {
		builds.running = &build{done: make(chan struct{})}
		go builds.running.run(config)
	}
	return builds.running
}

func (b *build) run(config Config) {
	ctx, cancel := context.WithTimeout(context.Background(), buildTimeout)
	defer cancel()
	b.err = image.Ensure(ctx, image.Options{Base: config.BaseImage, Progress: func(step string) {
		builds.mu.Lock()
		defer builds.mu.Unlock()
		b.step = step
	}})
	builds.mu.Lock()
	defer builds.mu.Unlock()
	builds.running = nil
	close(b.done)
}

func awaitImage(ctx context.Context, config Config) error {
	b := joinBuild(config)
	var tooLong <-chan time.Time
	if config.ImageWait > 0 {
		tooLong = time.After(config.ImageWait)
	}
	for told := ""; ; {
		select {
		case <-b.done:
			return b.err
		case <-ctx.Done():
			return ctx.Err()
		case <-tooLong:
			return fmt.Errorf("%w (%s)\nhint: this happens once and takes a few minutes; call again",
				ErrImageNotReady, told)
		case <-time.After(progressInterval):
		}
		builds.mu.Lock()
		step := b.step
		builds.mu.Unlock()
		if step != told && config.Progress != nil {
			config.Progress(step)
		}
		told = step
	}
}

// DaemonAddress returns host:port of a Docker daemon that is reached over TCP,
// which no page may ever be let to, or "" if there is none.
func DaemonAddress() string {
	endpoint, _ := docker.Find(os.Getenv) // no endpoint has no address
	return endpoint.TCPAddress()
}
