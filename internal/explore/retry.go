package explore

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

// retryPause gives a server that is restarting, or a proxy that has lost it, a moment.
const retryPause = time.Second

// withRetry makes an attempt and files the errors that it shows. After a server's failure it makes
// the attempt again, and what is gone then is filed as stray. It returns what the last attempt did.
func (d *driver) withRetry(ctx context.Context, attempt func() (done bool)) bool {
	d.fileErrors()
	done := attempt()
	if !slices.ContainsFunc(d.sighted, d.found.needsSecondTry) {
		d.fileErrors()
		return done
	}
	first := d.sighted
	d.sighted, d.here = nil, nil
	d.served = map[string]bool{}
	d.pace.rest(retryPause)
	done = attempt()
	if done && d.alive(ctx) {
		markStrays(first, d.sighted, d.served)
	}
	d.sighted, d.served = slices.Concat(first, d.sighted), nil
	d.fileErrors()
	return done
}

// markStrays marks the errors of a first attempt that a second has shown to be chance. served has the
// templates that were answered then: a request that was not made again has shown nothing.
func markStrays(first, second []Error, served map[string]bool) {
	recovered := false
	for i, found := range first {
		isPage := len(found.Pages) == 0
		gone := !slices.ContainsFunc(second, found.sameAs)
		if found.Kind == ServerError && gone && (isPage || served[templateOf(found.URL)]) {
			first[i].Stray, recovered = true, true
		}
	}
	// Other errors are excused only as the effect of such a failure.
	for i, found := range first {
		if recovered && found.Kind != ServerError && !slices.ContainsFunc(second, found.sameAs) {
			first[i].Stray = true
		}
	}
}

// noteServed keeps the templates that are answered during a second attempt.
func (d *driver) noteServed(entries []wire.LogEntry) {
	for _, entry := range entries {
		if d.served != nil && wasServed(entry) {
			d.served[templateOf(d.found.shown(entry.URL))] = true
		}
	}
}

func wasServed(entry wire.LogEntry) bool {
	return entry.Status > 0 && entry.Status < http.StatusBadRequest && !entry.Faked
}

// sight keeps errors back until it is known whether they are stray.
func (d *driver) sight(errors []Error, at scene) {
	d.sighted = append(d.sighted, d.illustrated(errors, at)...)
}

// illustrated gives the scene's picture to the errors that a report would show it for.
func (d *driver) illustrated(errors []Error, at scene) []Error {
	for i, found := range errors {
		if d.found.wouldShow(found) {
			errors[i].Screenshot = at.evidence().Screenshot
		}
	}
	return errors
}

func (d *driver) fileErrors() {
	for _, found := range d.sighted {
		d.found.addError(found)
	}
	d.sighted = nil
}
