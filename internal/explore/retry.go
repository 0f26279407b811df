package explore

import (
	"context"
	"slices"
	"time"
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
	d.pace.rest(retryPause)
	done = attempt()
	repeated := done && d.alive(ctx)
	for _, found := range first {
		found.Stray = repeated && !slices.ContainsFunc(d.sighted, found.sameAs)
		d.found.addError(found)
	}
	d.fileErrors()
	return done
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
