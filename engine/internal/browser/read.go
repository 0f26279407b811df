package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

const (
	maxFrames = 100
	// frameTimeout keeps one stuck frame from holding up the page around it.
	frameTimeout = 3 * time.Second
	// stalledFrameTimeout is for one that did not answer the last time either.
	stalledFrameTimeout = 700 * time.Millisecond
	// framesTimeout does the same for many.
	framesTimeout = 12 * time.Second
	// readAttempts allows for documents that are replaced while they are read.
	readAttempts = 5
)

// A pageReader reads the current tab, and numbers its controls. Only the call that has the turn may use it.
type pageReader struct {
	tabs     *tabSet
	dialogs  *dialogs
	requests *requestTracker
	worlds   *worldSet

	controls controlTable
	last     lastReading
}

// usableTab returns the current tab once its page may be read and used.
func (r *pageReader) usableTab(ctx context.Context) (*tab, error) {
	t, err := r.liveTab(ctx)
	if err != nil {
		return nil, err
	}
	return t, r.tabs.checkInside(t)
}

// liveTab returns the current tab once it has a document that can answer.
func (r *pageReader) liveTab(ctx context.Context) (*tab, error) {
	isOpen := func() bool { return !r.tabs.current().get().closed }
	for {
		if _, err := r.tabs.waits.until(ctx, hangTimeout, isOpen); err != nil {
			return nil, err
		}
		t := r.tabs.current()
		if r.dialogs.first() != nil {
			return nil, errDialog
		}
		if err := t.awaitCommit(ctx); err != nil {
			return nil, err
		}
		if t.get().crashed {
			return nil, errCrashed
		}
		if t == r.tabs.current() {
			return t, nil
		}
	}
}

// inspect runs look on the current tab's document, again if that is replaced
// meanwhile, and drops what it saw if the tab has left the boundary.
func inspect[T any](ctx context.Context, r *pageReader, look func(*world) (T, error)) (seen T, err error) {
	var nothing T
	for range readAttempts {
		t, err := r.usableTab(ctx)
		if err != nil {
			return nothing, err
		}
		w, err := r.worlds.top(ctx, t)
		if err == nil {
			err = r.tabs.checkInside(t) // the world may be of a later document than the one just checked
		}
		if err == nil {
			seen, err = look(w)
		}
		if err == nil && !w.isGone() {
			return seen, r.tabs.checkInside(t)
		}
		if err != nil && !errors.Is(err, errGone) {
			return nothing, err
		}
	}
	return nothing, errGone
}

// survey makes a call that walks the whole document. The page has just answered
// the debugger, so if the walk takes long the page is large, not stuck.
func (w *world) survey(ctx context.Context, result any, name string, args ...any) error {
	var answer func(context.Context, any) error
	start := func() { answer = w.send(name, args...) }
	// A document seen before seldom has anything new, so the call follows the debugger's questions without waiting.
	seenBefore, tellings := w.document != "", w.tellings
	if err := w.discover(ctx, start); err != nil {
		return err
	}
	if !seenBefore || w.tellings != tellings {
		start()
	}
	w.tab.change(func(s *tabState) { s.surveying = true })
	defer w.tab.change(func(s *tabState) { s.surveying = false })
	return answer(ctx, result)
}

type frameVisit func(context.Context, *world) error

// A frameWalk visits the frames of one page within its limits.
type frameWalk struct {
	count    int
	deadline time.Time
}

// into runs visit on the document in a frame element, and reports whether the frame answered.
func (f *frameWalk) into(ctx context.Context, parent *world, owner int, visit frameVisit) bool {
	f.count++
	if f.count == 1 {
		f.deadline = time.Now().Add(framesTimeout)
	}
	if f.count > maxFrames {
		return false
	}
	patience := frameTimeout
	if parent.stalled[owner] {
		patience = stalledFrameTimeout
	}
	ctx, cancel := context.WithDeadline(ctx, earliest(time.Now().Add(patience), f.deadline))
	defer cancel()
	child, err := parent.child(ctx, owner)
	if err == nil {
		err = visit(ctx, child)
	}
	parent.stalled[owner] = errors.Is(err, context.DeadlineExceeded)
	return err == nil
}

// A reading is what read.js makes of one document.
type reading struct {
	Title string `json:"title"`
	Modal int    `json:"modal"`
	Lines []struct {
		outline.Line
		// Frame is the id of the frame element that a frame line stands for.
		Frame int `json:"f"`
	} `json:"lines"`
	Controls    []outline.Control `json:"controls"`
	Cut         bool              `json:"cut"`
	Fingerprint string            `json:"fingerprint"`
}

// A pageBuilder joins the readings of a page's documents.
type pageBuilder struct {
	page        outline.Page
	controls    *controlTable
	frames      frameWalk
	fingerprint string
}

func (r *pageReader) read(ctx context.Context, request wire.Reading) (outline.Page, error) {
	return inspect(ctx, r, func(top *world) (outline.Page, error) {
		if request.Within == 0 && r.last.holds(ctx, top, request.Known) {
			return outline.Page{Serial: request.Known}, nil
		}
		t, start, args := top.tab, top, []any(nil)
		if request.Within != 0 {
			c, err := r.resolve(ctx, t, request.Within)
			if err != nil {
				return outline.Page{}, err
			}
			start, args = c.world, []any{c.id}
		}
		builder := &pageBuilder{controls: &r.controls}
		err := builder.add(ctx, start, true, args...)
		page := builder.page
		page.Serial = r.last.serial + 1
		r.last = lastReading{serial: page.Serial, listing: r.last.listing}
		if err == nil && request.Within == 0 {
			r.last.listing = &page
		}
		if err == nil && request.Within == 0 && builder.frames.count == 0 {
			r.last.world, r.last.markupLength, r.last.tellings = top, top.markupLength, top.tellings
			r.last.fingerprint, r.last.at = builder.fingerprint, time.Now()
		}
		shown := t.get()
		r.controls.prune(shown.document)
		page.URL, page.Document = shown.url, shown.document
		page.Status, page.Ours = shown.response.status, shown.response.ours != ""
		return page, errors.Join(err, context.Cause(ctx))
	})
}

// add appends a document's lines, with those of its frames in their places.
func (p *pageBuilder) add(ctx context.Context, w *world, outermost bool, within ...any) error {
	var read reading
	name := "read"
	if len(within) > 0 {
		name = "readWithin"
	}
	if err := w.survey(ctx, &read, name, within...); err != nil {
		return err
	}
	described := make(map[int]*outline.Control, len(read.Controls))
	for i := range read.Controls {
		described[read.Controls[i].Index] = &read.Controls[i]
	}
	p.page.Cut = p.page.Cut || read.Cut
	unnamedFrames := 0
	for i, line := range read.Lines {
		for j, part := range line.Parts {
			if control := described[part.Control]; control != nil {
				delete(described, part.Control)
				p.controls.adopt(w, control)
				line.Parts[j].Control = control.Index
				p.page.Controls = append(p.page.Controls, *control)
			} else {
				line.Parts[j].Control = 0
			}
		}
		p.page.Lines = append(p.page.Lines, line.Line)
		if line.Frame != 0 {
			name := line.Parts[0].Text
			if name == "" {
				unnamedFrames++
				name = fmt.Sprintf("frame %d", unnamedFrames)
			}
			p.addFrame(ctx, w, line.Frame, name)
		}
		if outermost && i+1 == read.Modal {
			p.page.Modal = len(p.page.Lines)
		}
	}
	if outermost {
		p.page.Title, p.fingerprint = read.Title, read.Fingerprint
	}
	return nil
}

// addFrame appends a frame's lines after the line that opens it, or takes that line back if it has none.
func (p *pageBuilder) addFrame(ctx context.Context, parent *world, owner int, name string) {
	before := len(p.page.Lines)
	answered := p.frames.into(ctx, parent, owner, func(ctx context.Context, w *world) error {
		w.path = strings.TrimPrefix(parent.path+" > "+name, " > ")
		return p.add(ctx, w, false)
	})
	if !answered {
		p.page.Lines[before-1].Kind = outline.LineLostFrame
	} else if len(p.page.Lines) == before {
		p.page.Lines = p.page.Lines[:before-1]
	}
}

func (r *pageReader) locate(ctx context.Context, text string) ([]outline.Control, error) {
	return inspect(ctx, r, func(top *world) ([]outline.Control, error) {
		var all []outline.Control
		for worlds := []*world{top}; len(worlds) > 0; worlds = worlds[1:] {
			w := worlds[0]
			var found []outline.Control
			if err := w.call(ctx, &found, "locate", text); err != nil && w == top {
				return nil, err
			}
			for _, control := range found {
				r.controls.adopt(w, &control)
				all = append(all, control)
			}
			for _, child := range w.children {
				worlds = append(worlds, child)
			}
		}
		return all, nil
	})
}
