// Package cover paints over the secrets in a picture of a tab. It asks the host where they stand in the
// page's text, so the sandbox learns no secret that the page does not already hold. Start at [Cover].
//
// It sees text and the values of fields. A secret that a page draws, on a canvas or in an image, stays.
package cover

import (
	"context"
	"fmt"
	"slices"
	"sync"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// A Finder says where a secret stands in each of the texts.
type Finder func(ctx context.Context, texts []string) ([][]wire.Span, error)

// A Tab is the debugger's sessions with a tab, and with those of its frames that run in another process.
type Tab struct {
	Top    cdp.Session
	Remote []cdp.Session
}

// A Cover hides one session's secrets. Its methods return no picture
// when they cannot tell where the secrets are. It is safe for concurrent use.
type Cover struct {
	find Finder

	mu sync.Mutex
	// filmed is where the secrets were after the last frame of the film.
	filmed []box
}

// New returns a cover for the secrets that find knows.
func New(find Finder) *Cover { return &Cover{find: find} }

// Picture returns the PNG or JPEG that take makes, with the secrets covered. It shows the window or, with
// fullPage, the page from its top. The page may move meanwhile, so their places before and after are both covered.
func (c *Cover) Picture(ctx context.Context, tab Tab, fullPage bool, take func() ([]byte, error)) ([]byte, error) {
	before, err := c.look(ctx, tab)
	if err != nil {
		return nil, err
	}
	picture, err := take()
	if err != nil {
		return nil, err
	}
	after, err := c.look(ctx, tab)
	if err != nil {
		return nil, err
	}
	if fullPage {
		return paint(picture, after.width, slices.Concat(before.onPage, after.onPage))
	}
	return paint(picture, after.width, slices.Concat(before.inWindow, after.inWindow))
}

// Frame covers a frame of the window's film, which has been taken already.
func (c *Cover) Frame(ctx context.Context, tab Tab, frame []byte) ([]byte, error) {
	now, err := c.look(ctx, tab)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	earlier := c.filmed
	c.filmed = now.inWindow
	c.mu.Unlock()
	return paint(frame, now.width, slices.Concat(earlier, now.inWindow))
}

// places are the boxes that show a secret at one moment, in CSS pixels.
type places struct {
	onPage, inWindow []box
	// width is the window's.
	width float64
}

func (c *Cover) look(ctx context.Context, tab Tab) (places, error) {
	inRemoteFrame := false
	for _, session := range tab.Remote {
		remote, err := c.search(ctx, session)
		inRemoteFrame = inRemoteFrame || err != nil || len(remote.boxesOf(0, false)) > 0
	}
	top, err := c.search(ctx, tab.Top)
	if err != nil {
		return places{}, err
	}
	layout, err := cdp.Call(ctx, tab.Top, page.GetLayoutMetrics, protocol.Empty{})
	if err != nil {
		return places{}, err
	}
	window := layout.CSSVisualViewport
	found := places{onPage: top.boxesOf(0, inRemoteFrame), width: window.ClientWidth}
	for _, b := range found.onPage {
		found.inWindow = append(found.inWindow, b.moved(-window.PageX, -window.PageY))
	}
	return found, nil
}

// search finds the secrets in all the documents of one process.
func (c *Cover) search(ctx context.Context, session cdp.Session) (snapshot, error) {
	params := domsnapshot.CaptureSnapshotParams{ComputedStyles: []string{}}
	taken, err := cdp.Call(ctx, session, domsnapshot.CaptureSnapshot, params)
	if err != nil {
		return nil, err
	}
	documents := readSnapshot(taken)
	texts := make([]string, len(documents))
	for i, d := range documents {
		texts[i] = d.text
	}
	spans, err := c.find(ctx, texts)
	if err != nil {
		return nil, fmt.Errorf("find the secrets to cover: %w", err)
	}
	if len(spans) != len(documents) {
		return nil, fmt.Errorf("find the secrets to cover: %d answers for %d documents", len(spans), len(documents))
	}
	for i := range documents {
		documents[i].secrets = spans[i]
	}
	return documents, nil
}
