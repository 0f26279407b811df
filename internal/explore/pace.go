package explore

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

const (
	// A site that answers 429 gets a rest of backOff, and then half the rate down to one request in maxInterval.
	backOff     = 2 * time.Second
	maxInterval = 5 * time.Second
)

// A pacer keeps the requests that make a server work to an average rate. It cannot
// hold a page's own requests back, so it makes up for them before the next step.
type pacer struct {
	interval time.Duration
	next     time.Time
}

func (p *pacer) wait(ctx context.Context) {
	timer := time.NewTimer(time.Until(p.next))
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
}

// rest delays the next step.
func (p *pacer) rest(length time.Duration) {
	if until := time.Now().Add(length); until.After(p.next) {
		p.next = until
	}
}

// charge accounts for the requests of a step that began at the given time.
func (p *pacer) charge(began time.Time, entries []wire.LogEntry) {
	if p.next.Before(began) {
		p.next = began // time not used is not saved up for a burst
	}
	throttled := false
	for _, entry := range entries {
		if isDocumentRequest(entry) || isScriptRequest(entry) {
			p.next = p.next.Add(p.interval)
			throttled = throttled || entry.Status == http.StatusTooManyRequests
		}
	}
	if throttled {
		p.interval = max(p.interval, min(2*p.interval, maxInterval))
		p.next = p.next.Add(backOff)
	}
}

// isDocumentRequest reports whether the entry is a page or a frame that a server was asked for.
func isDocumentRequest(entry wire.LogEntry) bool {
	return entry.Kind == wire.LogNetwork && !entry.Faked && strings.EqualFold(entry.Level, "document")
}

// isScriptRequest reports whether the entry is data that a script asked a server for.
func isScriptRequest(entry wire.LogEntry) bool {
	byScript := strings.EqualFold(entry.Level, "xhr") || strings.EqualFold(entry.Level, "fetch")
	return entry.Kind == wire.LogNetwork && !entry.Faked && byScript
}
