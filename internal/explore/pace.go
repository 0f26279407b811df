package explore

import (
	"context"
	"net/http"
	"slices"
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

// charge accounts for the requests of a step that began at the given time.
func (p *pacer) charge(began time.Time, entries []wire.LogEntry) {
	if p.next.Before(began) {
		p.next = began // time not used is not saved up for a burst
	}
	throttled := false
	for _, entry := range entries {
		dynamic := slices.Contains([]string{"document", "xhr", "fetch"}, strings.ToLower(entry.Level))
		if entry.Kind == wire.LogNetwork && dynamic && !entry.Faked {
			p.next = p.next.Add(p.interval)
			throttled = throttled || entry.Status == http.StatusTooManyRequests
		}
	}
	if throttled {
		p.interval = max(p.interval, min(2*p.interval, maxInterval))
		p.next = p.next.Add(backOff)
	}
}
