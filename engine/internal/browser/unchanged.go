package browser

import (
	"context"
	"reflect"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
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
	// listing is the last reading of a whole page, with frames or without.
	listing *outline.Page
}

// forget keeps the reading from being taken as still true, and returns its listing, which may be nil.
func (l *lastReading) forget() *outline.Page {
	l.world = nil
	return l.listing
}

// sameListing reports whether two readings have the same lines and controls. Nil is like no other.
func sameListing(a, b *outline.Page) bool {
	if a == nil || b == nil || a.Document != b.Document || a.URL != b.URL || a.Title != b.Title {
		return false
	}
	return reflect.DeepEqual(a.Lines, b.Lines) && reflect.DeepEqual(a.Controls, b.Controls)
}

// holds reports whether the reading with this serial is still true of the document.
func (l *lastReading) holds(ctx context.Context, w *world, serial int) bool {
	if l.serial != serial || l.world != w || l.fingerprint == "" || time.Since(l.at) > readingShelfLife {
		return false
	}
	var now string
	if w.survey(ctx, &now, "fingerprint") != nil {
		return false
	}
	return now == l.fingerprint && w.markupLength == l.markupLength && w.tellings == l.tellings
}
