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

// inspect runs look on the current tab's document, again if that is replaced
// meanwhile, and drops what it saw if the tab has left the boundary.
func inspect[T any](ctx context.Context, b *Browser, look func(*world) (T, error)) (seen T, err error) {
	var nothing T
	for range readAttempts {
		t, err := b.usableTab(ctx)
		if err != nil {
			return nothing, err
		}
		w, err := b.topWorld(ctx, t)
		if err == nil {
			err = b.checkInside(t) // the world may be of a later document than the one just checked
		}
		if err == nil {
			seen, err = look(w)
		}
		if err == nil && !w.isGone() {
			return seen, b.checkInside(t)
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
	t := w.tab
	t.browser.update(func() { t.surveying = true })
	defer t.browser.update(func() { t.surveying = false })
	return answer(ctx, result)
}

// A frameWalk visits the frames of one page within its limits.
type frameWalk struct {
	count    int
	deadline time.Time
}

// into runs visit on the document in a frame element, and reports whether the frame answered.
func (f *frameWalk) into(ctx context.Context, parent *world, owner int, visit func(context.Context, *world) error) bool {
	if f.count++; f.count == 1 {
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

func (b *Browser) read(ctx context.Context, request wire.Reading) (outline.Page, error) {
	return inspect(ctx, b, func(top *world) (outline.Page, error) {
		if request.Within == 0 && b.lastReading.holds(ctx, top, request.Known) {
			return outline.Page{Serial: request.Known}, nil
		}
		t, start, args := top.tab, top, []any(nil)
		if request.Within != 0 {
			c, err := b.resolve(ctx, t, request.Within)
			if err != nil {
				return outline.Page{}, err
			}
			start, args = c.world, []any{c.id}
		}
		builder := &pageBuilder{controls: &b.controls}
		err := builder.add(ctx, start, true, args...)
		page := builder.page
		page.Serial = b.lastReading.serial + 1
		b.lastReading = lastReading{serial: page.Serial}
		if err == nil && request.Within == 0 && builder.frames.count == 0 {
			b.lastReading = lastReading{page.Serial, top, top.markupLength, top.tellings, builder.fingerprint, time.Now()}
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.controls.pruneLocked(t.document)
		page.URL, page.Document, page.Status, page.Ours = t.url, t.document, t.response.status, t.response.ours != ""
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

func (b *Browser) visibleText(ctx context.Context, _ wire.None) (string, error) {
	return inspect(ctx, b, func(top *world) (string, error) {
		if locked(b, func() bool { return top.tab.response.ours != "" }) {
			return "", nil
		}
		// A blank tab has no address to judge; it belongs to whichever origin wrote it.
		if !isWebAddress(locked(b, func() string { return top.tab.url })) {
			var origin string
			if err := top.call(ctx, &origin, "origin"); err != nil || !locked(b, func() bool { return b.insideLocked(origin + "/") }) {
				return "", err
			}
		}
		var text strings.Builder
		var frames frameWalk
		var add func(context.Context, *world) error
		add = func(ctx context.Context, w *world) error {
			if locked(b, func() bool { return b.ourFrames[w.frame] != "" }) {
				return nil
			}
			var pieces []struct {
				Text  string `json:"text"`
				Frame int    `json:"frame"`
			}
			changes := w.send("changes")
			err := errors.Join(w.survey(ctx, &pieces, "visibleText"), changes(ctx, &w.changesSeen))
			for _, piece := range pieces {
				text.WriteString(piece.Text)
				if piece.Frame != 0 {
					frames.into(ctx, w, piece.Frame, add)
				}
			}
			return err
		}
		err := add(ctx, top)
		return text.String(), errors.Join(err, context.Cause(ctx))
	})
}

func (b *Browser) locate(ctx context.Context, text string) ([]outline.Control, error) {
	return inspect(ctx, b, func(top *world) ([]outline.Control, error) {
		var all []outline.Control
		for worlds := []*world{top}; len(worlds) > 0; worlds = worlds[1:] {
			w := worlds[0]
			var found []outline.Control
			if err := w.call(ctx, &found, "locate", text); err != nil && w == top {
				return nil, err
			}
			for _, control := range found {
				b.controls.adopt(w, &control)
				all = append(all, control)
			}
			for _, child := range w.children {
				worlds = append(worlds, child)
			}
		}
		return all, nil
	})
}
