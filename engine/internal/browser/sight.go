package browser

import (
	"context"
	"errors"
	"strings"

	"github.com/theseus/theseus/internal/wire"
)

func (r *pageReader) visibleText(ctx context.Context, _ wire.None) (string, error) {
	return inspect(ctx, r, func(top *world) (string, error) {
		shown := top.tab.get()
		if shown.response.ours != "" {
			return "", nil
		}
		// A blank tab has no address to judge; it belongs to whichever origin wrote it.
		if !isWebAddress(shown.url) {
			var origin string
			if err := top.call(ctx, &origin, "origin"); err != nil || !r.tabs.inside(origin+"/") {
				return "", err
			}
		}
		var text strings.Builder
		var frames frameWalk
		var add frameVisit
		add = func(ctx context.Context, w *world) error {
			if r.requests.isOurs(w.frame) {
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
