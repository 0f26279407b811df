package recorder

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

var errUnnamed = errors.New("that click changed a field, but it is not recorded: a flow cannot name what you clicked")

// findText returns the plain text under the mouse, or none.
func (r *Recorder) findText(ctx context.Context, mouse wire.Mouse) subject {
	if r.browser.Stalled(ctx) {
		return subject{}
	}
	equals, index, err := r.browser.TextAt(ctx, mouse)
	among := &outline.Page{Controls: equals}
	control := among.Control(index)
	if err != nil || control == nil {
		return subject{}
	}
	text := subjectOf(among, *control)
	text.target.Role = flow.RoleText
	return text
}

// recordPlainClick records a click on what is no control, if it did anything. A page may
// listen for one from further up. The values that it set are the safer step, where a flow can set them.
func (r *Recorder) recordPlainClick(ctx context.Context, click press, release wire.Mouse) error {
	before := r.steps.lines()
	r.fields.followAll()
	page := r.look(ctx)
	switch {
	case click.page == nil || !slices.Equal(before, r.steps.lines()):
	case page != nil && reflect.DeepEqual(page.Lines, click.page.Lines) && !valuesDiffer(click.page, page):
		// It did nothing. A page that cannot be read is loading another, or shows a dialog.
	case click.text.Index != 0 && click.Button == 0 && !click.draggedTo(release):
		r.add(flow.Click, click.text)
	case page != nil && valuesDiffer(click.page, page):
		return errUnnamed
	}
	return nil
}

// valuesDiffer reports whether a field that both readings have has changed, be it read-only.
func valuesDiffer(before, after *outline.Page) bool {
	return slices.ContainsFunc(after.Controls, func(now outline.Control) bool {
		if now.Input == "" {
			return false
		}
		earlier := before.Control(now.Index)
		return earlier != nil && earlier.Value != now.Value
	})
}
