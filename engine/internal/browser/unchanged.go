package browser

import (
	"context"
	"time"
)

// readingShelfLife bounds how long the one change that no fingerprint shows can go unseen:
// a script's edit of a style rule that moves nothing.
const readingShelfLife = 10 * time.Second

// A lastReading is what it takes to tell that a page with no frames would read as it just did.
type lastReading struct {
	serial                 int
	world                  *world
	markupLength, tellings int
	fingerprint            string
	at                     time.Time
}

// holds reports whether the reading with this serial is still true of the document.
func (l lastReading) holds(ctx context.Context, w *world, serial int) bool {
	if l.serial != serial || l.world != w || l.fingerprint == "" || time.Since(l.at) > readingShelfLife {
		return false
	}
	var now string
	return w.survey(ctx, &now, "fingerprint") == nil && now == l.fingerprint && w.markupLength == l.markupLength && w.tellings == l.tellings
}
