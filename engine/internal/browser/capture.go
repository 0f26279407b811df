package browser

import (
	"context"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxPictureSide is the longest side that models accept in a conversation with many images.
	maxPictureSide = 2000
	// maxPageHeight is as much of a page as is still worth seeing at that size.
	maxPageHeight = 16000
	// maxPNGBytes is the size past which a photograph-like page is sent as a JPEG.
	maxPNGBytes = 700 << 10
)

func (s *screen) capture(ctx context.Context, framing wire.Framing) (wire.Picture, error) {
	return inspect(ctx, s.reader, func(top *world) (wire.Picture, error) {
		t := top.tab
		layout, err := ask(ctx, t, t.session, page.GetLayoutMetrics, protocol.Empty{})
		if err != nil {
			return wire.Picture{}, goneIfRefused(err)
		}
		var picture wire.Picture
		window := layout.CSSVisualViewport
		area := page.Viewport{X: window.PageX, Y: window.PageY, Width: window.ClientWidth, Height: window.ClientHeight}
		if framing.FullPage {
			area.X, area.Y, area.Height = 0, 0, min(max(layout.CSSContentSize.Height, area.Height), maxPageHeight)
			picture.Cut = layout.CSSContentSize.Height > maxPageHeight
		}
		area.Scale = min(1, maxPictureSide/max(area.Width, area.Height))
		picture.Scale = area.Scale
		params := page.CaptureScreenshotParams{CaptureBeyondViewport: new(framing.FullPage)}
		if framing.FullPage || area.Scale < 1 {
			params.Clip = &area
		}
		for _, format := range []page.CaptureScreenshotFormat{page.CaptureScreenshotFormatPng, page.CaptureScreenshotFormatJpeg} {
			if params.Format = format; format == page.CaptureScreenshotFormatJpeg {
				params.Quality = new(int64(65))
			} else if framing.Small {
				continue
			}
			picture.Data, err = s.covered(ctx, t, framing.FullPage, func() ([]byte, error) {
				shot, err := ask(ctx, t, t.session, page.CaptureScreenshot, params)
				return shot.Data, err
			})
			if err != nil || len(picture.Data) <= maxPNGBytes {
				return picture, goneIfRefused(err)
			}
		}
		return picture, nil
	})
}
