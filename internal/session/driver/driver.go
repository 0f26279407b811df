// Package driver is the host's handle on a session's browser. All that it returns has its secrets masked,
// and it remembers the page that was last shown, against which changes are told. Start at [Driver].
package driver

import (
	"context"
	"errors"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/news"
	"github.com/theseus/theseus/internal/session/result"
	"github.com/theseus/theseus/internal/session/vault"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// recheckGap bounds the wait for changes that send no event: those in frames, and those that styles make.
	recheckGap = 200 * time.Millisecond
	// maxPictureBytes is the largest image that models take.
	maxPictureBytes = 5 << 20
)

// A Driver works one browser. Its methods need the session's turn, unless they say otherwise.
type Driver struct {
	Link  *wire.Link
	Vault *vault.Vault
	News  *news.Box
	Clock *limits.Clock
	// CallNumber gives the number of the call under way, which the requests that an action causes will carry.
	CallNumber func() int

	// Loads is fed by the engine's events.
	Loads Loads

	// shown is the page as it was last shown, and latest as it was last read. Either may be nil.
	shown, latest *view.View
	// searches holds the last searches that numbered plain text.
	searches []*outline.Page
	changes  int
}

// Read returns the page as it is now, or the part of it around a control.
func (d *Driver) Read(ctx context.Context, within int) (*view.View, error) {
	request := wire.Reading{Within: within}
	isKnown := within == 0 && d.latest != nil
	if isKnown {
		request.Known = d.latest.Page.Serial
	}
	page, err := wire.Read.Call(ctx, d.Link, request)
	if err != nil {
		return nil, d.safe(err, within)
	}
	if isKnown && page.Serial == request.Known {
		return d.latest, nil
	}
	d.Vault.MaskPage(&page)
	now := view.Of(&page)
	if within == 0 {
		d.latest = now
		d.changes++
	}
	return now, nil
}

// Shown returns the page as it was last shown, or nil.
func (d *Driver) Shown() *view.View { return d.shown }

// SetShown makes a page the one that changes are told against. With nil, the next is told in full.
func (d *Driver) SetShown(page *view.View) { d.shown = page }

// Show returns what is new on a page since the one last shown, and takes it as shown.
func (d *Driver) Show(now *view.View) string {
	changes := now.Since(d.shown)
	if changes != "" && now != d.latest { // an action's page, which may have changed before the action
		d.changes++
	}
	d.shown = now
	d.latest = now
	return changes
}

// Changes rises whenever an action or a reading finds that the page may have changed.
func (d *Driver) Changes() int { return d.changes }

// Sight returns what a person could see on the page.
func (d *Driver) Sight(ctx context.Context) (outline.Sight, error) {
	sight, err := wire.See.Call(ctx, d.Link, wire.None{})
	return sight.Masked(d.Vault.Mask), d.safe(err)
}

// Poll runs check now and after each change to the page, until it holds or the timeout has passed.
func (d *Driver) Poll(ctx context.Context, timeout time.Duration, check func() (bool, error)) (bool, error) {
	until := d.Clock.Now() + timeout
	for {
		holds, err := check()
		left := until - d.Clock.Now()
		if holds || err != nil || left <= 0 {
			return holds, err
		}
		if _, err := wire.AwaitChange.Call(ctx, d.Link, min(recheckGap, left)); err != nil {
			return false, d.safe(err)
		}
	}
}

// Settle waits for the page to finish loading.
func (d *Driver) Settle(ctx context.Context) error {
	_, err := wire.Settle.Call(ctx, d.Link, wire.None{})
	return d.safe(err)
}

// Capture takes a screenshot.
func (d *Driver) Capture(ctx context.Context, framing wire.Framing) (wire.Picture, error) {
	picture, err := wire.Capture.Call(ctx, d.Link, framing)
	if len(picture.Data) > maxPictureBytes {
		const format = "the picture is over %d MB; take the window alone, or a smaller one"
		return wire.Picture{}, result.Errorf(wire.FaultTooLarge, format, maxPictureBytes>>20)
	}
	return picture, d.safe(err)
}

// Tabs lists the open tabs.
func (d *Driver) Tabs(ctx context.Context) ([]wire.Tab, error) {
	tabs, err := wire.ListTabs.Call(ctx, d.Link, wire.None{})
	d.Vault.MaskTabs(tabs)
	return tabs, d.safe(err)
}

// Logs returns the console messages, uncaught errors and requests after the given one. It needs no turn.
func (d *Driver) Logs(ctx context.Context, afterSeq int) ([]wire.LogEntry, error) {
	entries, err := wire.Logs.Call(ctx, d.Link, afterSeq)
	d.Vault.MaskLog(entries)
	return entries, d.safe(err)
}

// SendCredentials gives the gate the vault's HTTP credentials, if it has any. It needs no turn.
func (d *Driver) SendCredentials(ctx context.Context) error {
	credentials := d.Vault.Credentials()
	if len(credentials) == 0 {
		return nil
	}
	_, err := wire.SetCredentials.Call(ctx, d.Link, credentials)
	return d.safe(err)
}

// safe makes a fault of the engine's safe to show. Only the given control numbers may stand in it.
func (d *Driver) safe(err error, numbers ...int) error {
	if _, isSafe := errors.AsType[*result.Error](err); isSafe {
		return err
	}
	fault, isFault := errors.AsType[*wire.Fault](err)
	if !isFault {
		return err
	}
	return result.Errorf(fault.Kind, "%s", d.Vault.Safe(fault.Message, numbers...)).With(fault.Remedy)
}
