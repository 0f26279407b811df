// Package news gathers what happens in a session between two results.
package news

import (
	"fmt"
	"slices"
	"sync"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/wire"
)

// Caps on one result, as a page can make news without end.
const (
	maxNotes     = 20
	maxSuspected = 50
)

// A Box holds news until a result takes it. The zero value is empty. It is safe for concurrent use.
type Box struct {
	mu           sync.Mutex
	news         result.News
	droppedNotes int
}

// Notef adds a sentence. The caller makes page text safe.
func (b *Box) Notef(format string, args ...any) { b.Advise(fmt.Sprintf(format, args...), "") }

// Advise adds a sentence with what would help. A sentence that is already there is not repeated.
func (b *Box) Advise(note string, remedy wire.Remedy) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.Contains(b.news.Notes, note) {
		return
	}
	if len(b.news.Notes) == maxNotes {
		b.droppedNotes++
		return
	}
	b.news.Notes = append(b.news.Notes, note)
	if remedy == "" {
		return
	}
	if b.news.Remedies == nil {
		b.news.Remedies = map[string]wire.Remedy{}
	}
	b.news.Remedies[note] = remedy
}

// AddWrite adds a write that was held or sent. A flood of held ones cannot push out one that was sent.
func (b *Box) AddWrite(write record.Write) {
	b.mu.Lock()
	defer b.mu.Unlock()
	room := record.MaxListedWrites
	if write.Sent {
		room *= 2
	}
	if len(b.news.Writes) >= room {
		b.news.UnlistedWrites++
		return
	}
	b.news.Writes = append(b.news.Writes, write)
	if IsHeldRead(write) {
		b.news.HeldReads = append(b.news.HeldReads, write)
	}
}

// IsHeldRead reports whether a request was held although it seems only to read.
func IsHeldRead(write record.Write) bool {
	return !write.Sent && effect.Finding{Effect: write.Effect}.BringsData()
}

// AddSuspected adds a GET that passed and was answered as writes are.
func (b *Box) AddSuspected(write record.Write) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.news.Suspected) < maxSuspected {
		b.news.Suspected = append(b.news.Suspected, write)
	}
}

// AddShadowed notes that a read was changed to show a held write.
func (b *Box) AddShadowed() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.news.Shadowed = true
}

// Take empties the box.
func (b *Box) Take() result.News {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.news
	if b.droppedNotes > 0 {
		taken.Notes = append(taken.Notes, fmt.Sprintf("%d more things happened.", b.droppedNotes))
	}
	b.news = result.News{}
	b.droppedNotes = 0
	return taken
}
