package driver

import (
	"context"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/wording"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxRemarks caps each list of things that the engine says about an action or a picture.
	maxRemarks = 3
	// maxSearches bounds the searches for plain text that are remembered.
	maxSearches = 50
)

// Act is the one way an action reaches the engine. Some of the outcome is set even when it fails.
func (d *Driver) Act(ctx context.Context, action wire.Action) (wire.Outcome, error) {
	action.Call = d.CallNumber()
	outcome, err := wire.Act.Call(ctx, d.Link, action)
	if !outcome.Unchanged {
		d.changes++
	}
	numbers := []int{action.Index, action.To}
	if outcome.Control != nil {
		d.Vault.MaskControl(outcome.Control)
		numbers = append(numbers, outcome.Control.Index)
	}
	if outcome.Page != nil {
		d.Vault.MaskPage(outcome.Page)
	}
	d.Vault.MaskDialog(outcome.Dialog)
	d.Vault.MaskLog(outcome.Errors)
	d.passOnRemarks(outcome)

	err = d.safe(d.Loads.explain(outcome.Location, err), numbers...)
	if wire.KindOf(err) == wire.FaultStale {
		err = d.nameSuccessors(ctx, err, action.Index)
	}
	return outcome, err
}

func (d *Driver) passOnRemarks(outcome wire.Outcome) {
	d.PassOn(outcome.Notes)
	for _, entry := range outcome.Errors[:min(len(outcome.Errors), maxRemarks)] {
		d.News.Notef("Page %s", wording.LogEntry(entry))
	}
	if len(outcome.Invalid) > 0 {
		d.News.Notef("The form was not sent: %s", d.Vault.Safe(strings.Join(outcome.Invalid, "; ")))
	}
}

// PassOn adds the engine's notes to the news.
func (d *Driver) PassOn(notes []wire.Note) {
	for _, note := range notes[:min(len(notes), maxRemarks)] {
		d.News.Advise(d.Vault.Safe(note.Text)+".", note.Remedy)
	}
}

// nameSuccessors adds to the error about a control that has left the page those that now have its name.
func (d *Driver) nameSuccessors(ctx context.Context, stale error, index int) error {
	if d.shown == nil || d.shown.Page.Control(index) == nil {
		return stale
	}
	name := d.shown.Page.Control(index).Name
	now, err := d.Read(ctx, 0)
	if err != nil || now.Page.Control(index) != nil {
		return stale
	}
	near := view.Nearest(now.Page, name)
	if len(near) == 0 {
		return stale
	}
	quoted := view.Quote(name, limits.MaxShortText)
	return result.Errorf(wire.FaultStale, "%v; it was %s, and the page now has %s", stale, quoted, now.Candidates(near))
}

// NumberText makes controls of the elements with exactly this text: a page may listen for them from far above.
func (d *Driver) NumberText(ctx context.Context, now *view.View, text string) ([]outline.Control, error) {
	// The masked page is asked first, so that this search cannot be used to guess a secret.
	if !strings.Contains(strings.ToLower(now.Text()), strings.ToLower(text)) {
		return nil, nil
	}
	found, err := wire.Locate.Call(ctx, d.Link, text)
	search := &outline.Page{Controls: found}
	d.Vault.MaskPage(search)
	d.searches = append(d.searches[max(0, len(d.searches)-maxSearches):], search)
	return found, d.safe(err)
}

// Listing returns the page as last shown, or else the search, that holds a control. It is nil if none does.
func (d *Driver) Listing(index int) *outline.Page {
	if d.shown != nil && d.shown.Page.Control(index) != nil {
		return d.shown.Page
	}
	for _, search := range slices.Backward(d.searches) {
		if search.Control(index) != nil {
			return search
		}
	}
	return nil
}
