package watch

import "sync/atomic"

// A Relay is a [Watcher] that passes news on to another, once it has one. It is safe for concurrent use.
type Relay struct {
	watcher atomic.Pointer[Watcher]
}

// Attach has later news go to watcher.
func (r *Relay) Attach(watcher Watcher) { r.watcher.Store(&watcher) }

// Watched reports whether anyone gets the news.
func (r *Relay) Watched() bool { return r.watcher.Load() != nil }

// Tell passes news on, or drops it.
func (r *Relay) Tell(news News) {
	if watcher := r.watcher.Load(); watcher != nil {
		(*watcher).Tell(news)
	}
}
