package session

import (
	"context"

	"github.com/theseus/theseus/internal/session/driver"
	"github.com/theseus/theseus/internal/session/journal"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

// An illustrator takes the small pictures of a run's report, one for each state of the page.
// Its methods need the turn. A call stands without its picture, so they report no error.
type illustrator struct {
	browser *driver.Driver
	journal *journal.Journal

	// picture is the last one, taken when the driver had counted so many changes. name is "" until it is saved.
	picture []byte
	changes int
	name    string
}

// illustrate gives a call a picture of the page, and its line of the trace too if that is a new one.
func (i *illustrator) illustrate(ctx context.Context, reply *tools.Reply) {
	switch {
	case reply.Trace.Screenshot != "":
		reply.Screenshot = reply.Trace.Screenshot
		return
	case reply.Dialog != nil:
		return
	case reply.Page == nil:
		i.lookForChanges(ctx)
	}
	before := i.name
	reply.Screenshot = i.save(ctx)
	if reply.Screenshot != before {
		reply.Trace.Screenshot = reply.Screenshot
	}
}

// lookForChanges finds out whether the page has changed by itself since the last picture.
func (i *illustrator) lookForChanges(ctx context.Context) {
	if i.picture != nil && i.changes == i.browser.Changes() {
		_, _ = i.browser.Read(ctx, 0)
	}
}

// take returns a picture of the page, or nil. It is the last one if the page is not known to have changed.
func (i *illustrator) take(ctx context.Context) []byte {
	if i.picture != nil && i.changes == i.browser.Changes() {
		return i.picture
	}
	taken, err := i.browser.Capture(ctx, wire.Framing{Small: true})
	if err != nil {
		return nil
	}
	i.picture = taken.Data
	i.changes = i.browser.Changes()
	i.name = ""
	return i.picture
}

// save is take, and returns the picture's name in the run's folder, or "".
func (i *illustrator) save(ctx context.Context) string {
	if i.take(ctx) == nil {
		return ""
	}
	if i.name == "" {
		i.name, _ = i.journal.SavePicture(i.picture)
	}
	return i.name
}
