package browser

import (
	"context"
	"errors"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

func (r *pageReader) see(ctx context.Context, _ wire.None) (outline.Sight, error) {
	return inspect(ctx, r, func(top *world) (outline.Sight, error) {
		shown := top.tab.get()
		if shown.response.ours != "" {
			return outline.Sight{Ours: true}, nil
		}
		// A blank tab has no address to judge; it belongs to whichever origin wrote it.
		if !isWebAddress(shown.url) {
			var origin string
			if err := top.call(ctx, &origin, "origin"); err != nil || !r.tabs.inside(origin+"/") {
				return outline.Sight{Ours: true}, err
			}
		}
		builder := sightBuilder{requests: r.requests, sight: outline.Sight{Status: shown.response.status}}
		err := builder.add(ctx, top)
		return builder.sight, errors.Join(err, context.Cause(ctx))
	})
}

// A sightBuilder joins what visible.js sees in each of a page's documents.
type sightBuilder struct {
	requests *requestTracker
	frames   frameWalk
	sight    outline.Sight
}

// add appends a document's blocks, with those of its frames in their places.
func (b *sightBuilder) add(ctx context.Context, w *world) error {
	if b.requests.isOurs(w.frame) {
		return nil
	}
	var seen struct {
		Blocks []struct {
			outline.Block
			// Frame is the id of the frame element that the block stands for.
			Frame int `json:"frame"`
		} `json:"blocks"`
		Status  int  `json:"status"`
		Partial bool `json:"partial"`
	}
	changes := w.send("changes")
	err := errors.Join(w.survey(ctx, &seen, "visibleText"), changes(ctx, &w.changesSeen))
	b.sight.Partial = b.sight.Partial || seen.Partial
	for _, block := range seen.Blocks {
		if block.Frame != 0 {
			answered := b.frames.into(ctx, w, block.Frame, b.add)
			b.sight.Partial = b.sight.Partial || !answered
			continue
		}
		if w.parent != nil {
			block.FrameStatus = seen.Status
		}
		b.sight.Blocks = append(b.sight.Blocks, block.Block)
	}
	return err
}
