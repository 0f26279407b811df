package watch

import (
	"sync/atomic"

	"github.com/theseus/theseus/internal/wire"
)

// A Relay is a [Watcher] that passes news on to another, once it has one. It is safe for concurrent use.
type Relay struct {
	watcher atomic.Pointer[Watcher]
	// challenge is the last one that nobody heard. The start page's comes before a person's view is open.
	challenge atomic.Pointer[wire.Challenge]
}

// Attach has later news go to watcher, and tells it of a demand for a password that is still unanswered.
func (r *Relay) Attach(watcher Watcher) {
	r.watcher.Store(&watcher)
	if challenge := r.challenge.Swap(nil); challenge != nil {
		watcher.Tell(News{Challenge: challenge})
	}
}

// Watched reports whether anyone gets the news.
func (r *Relay) Watched() bool { return r.watcher.Load() != nil }

// Tell passes news on, if there is a watcher.
func (r *Relay) Tell(news News) {
	if watcher := r.watcher.Load(); watcher != nil {
		(*watcher).Tell(news)
	} else if news.Challenge != nil {
		r.challenge.Store(news.Challenge)
	}
}
