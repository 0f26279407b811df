package browser

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"

	"github.com/theseus/theseus/engine/internal/numbers"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxPictureSide is the longest side that models accept in a conversation with many images.
	maxPictureSide = 2000
	// maxPageHeight is as much of a page as is still worth seeing at that size.
	maxPageHeight = 16000
	// maxPNGBytes is the size past which a photograph-like page is sent as a JPEG.
	maxPNGBytes = 700 << 10
	jpegQuality = 65
)

// A shot is a picture being taken of a tab.
type shot struct {
	*screen
	wire.Framing
	top     *world
	picture wire.Picture
	// area is the part of the page that it shows, in CSS pixels, and scroll where the window is on the page.
	area   page.Viewport
	scroll wire.Point
}

func (s *screen) capture(ctx context.Context, framing wire.Framing) (wire.Picture, error) {
	return inspect(ctx, s.reader, func(top *world) (wire.Picture, error) {
		shot := &shot{screen: s, Framing: framing, top: top}
		err := shot.take(ctx)
		return shot.picture, goneIfRefused(err)
	})
}

func (s *shot) take(ctx context.Context) error {
	if s.FullPage {
		restore, err := s.showPanes(ctx)
		defer restore()
		if err != nil {
			return err
		}
	}
	params, err := s.frame(ctx)
	if err != nil {
		return err
	}
	if !s.Small {
		err = s.expose(ctx, params)
	}
	if s.Small || len(s.picture.Data) > maxPNGBytes {
		params.Format, params.Quality = page.CaptureScreenshotFormatJpeg, new(int64(jpegQuality))
		err = s.expose(ctx, params)
	}
	if err != nil || !s.Numbers {
		return err
	}
	s.picture.Data, err = numbers.Draw(s.picture.Data, s.marks(ctx))
	return err
}

// frame works out what the picture shows. It has a pixel for each CSS pixel, whatever the device's
// ratio, so that a distance in it is one that a click's offset can use.
func (s *shot) frame(ctx context.Context) (page.CaptureScreenshotParams, error) {
	params := page.CaptureScreenshotParams{CaptureBeyondViewport: new(s.FullPage), OptimizeForSpeed: new(s.Small)}
	hardware := s.tabs.emulator.appearance.get().device
	isTakenAsItIs := hardware.PixelRatio == 1 && max(hardware.Width, hardware.Height) <= maxPictureSide
	if isTakenAsItIs && !s.FullPage && !s.Numbers {
		s.picture.Scale = 1
		return params, nil
	}
	t := s.top.tab
	layout, err := ask(ctx, t, t.session, page.GetLayoutMetrics, protocol.Empty{})
	if err != nil {
		return params, err
	}
	window, content := layout.CSSVisualViewport, layout.CSSContentSize
	s.scroll = wire.Point{X: float64(layout.CSSLayoutViewport.PageX), Y: float64(layout.CSSLayoutViewport.PageY)}
	s.area = page.Viewport{X: window.PageX, Y: window.PageY, Width: window.ClientWidth, Height: window.ClientHeight}
	if s.FullPage {
		s.area.X, s.area.Y, s.area.Height = 0, 0, min(max(content.Height, s.area.Height), maxPageHeight)
		s.picture.Cut = content.Height > maxPageHeight
	}
	if s.FullPage && content.Width > s.area.Width+1 {
		s.note("The page scrolls sideways, and that part is left out")
	}
	s.picture.Scale = min(1, maxPictureSide/max(s.area.Width, s.area.Height))
	s.area.Scale = s.picture.Scale / hardware.PixelRatio
	if s.FullPage || s.area.Scale != 1 {
		params.Clip = &s.area
	}
	return params, nil
}

func (s *shot) note(text string) { s.picture.Notes = append(s.picture.Notes, wire.Note{Text: text}) }

func (s *shot) expose(ctx context.Context, params page.CaptureScreenshotParams) (err error) {
	t := s.top.tab
	s.picture.Data, err = s.covered(ctx, t, s.FullPage, func() ([]byte, error) {
		taken, err := ask(ctx, t, t.session, page.CaptureScreenshot, params)
		return taken.Data, err
	})
	return err
}

// hiddenHeights are those of picture.js.
type hiddenHeights struct {
	Pane  int `json:"pane"`
	Whole int `json:"whole"`
}

// showPanes makes the window tall enough for a page that scrolls inside a pane, as many
// applications do, and notes what stays out of sight even so. Restore must be called in any case.
func (s *shot) showPanes(ctx context.Context) (restore func(), err error) {
	restore = func() {}
	var hidden hiddenHeights
	if err := s.top.call(ctx, &hidden, "hiddenHeights"); err != nil {
		return restore, err
	}
	if hidden.Pane > 0 && hidden.Whole == 0 {
		usual := s.tabs.emulator.appearance.get().device.Height
		restore = func() {
			// Even a call that was cut short must leave the window as it was.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*framePatience)
			defer cancel()
			_ = errors.Join(s.resize(ctx, usual), s.top.call(ctx, new(bool), "restoreScrolls"))
		}
		err = errors.Join(s.top.call(ctx, new(bool), "rememberScrolls"),
			s.resize(ctx, min(usual+hidden.Pane, maxPageHeight)), s.top.call(ctx, &hidden, "hiddenHeights"))
	}
	if hidden.Pane > 0 || s.hasScrollingFrame(ctx) {
		s.note("A part of the page scrolls by itself, and what is out of sight there is left out")
	}
	return restore, err
}

func (s *shot) resize(ctx context.Context, height int) error {
	t := s.top.tab
	metrics := s.tabs.emulator.metrics(height)
	if _, err := ask(ctx, t, t.session, emulation.SetDeviceMetricsOverride, metrics); err != nil {
		return err
	}
	// The page hears of the new size in one frame, and a script's layout for it is there in the next.
	return errors.Join(s.top.call(ctx, new(any), "nextFrame", false), s.top.call(ctx, new(any), "nextFrame", false))
}

func (s *shot) hasScrollingFrame(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	for _, child := range s.top.children {
		var hidden hiddenHeights
		if !child.isGone() && child.call(ctx, &hidden, "hiddenHeights") == nil && hidden != (hiddenHeights{}) {
			return true
		}
	}
	return false
}

// marks finds the controls of the last listing in the picture. A frame that does not answer has none.
func (s *shot) marks(ctx context.Context) []numbers.Mark {
	ctx, cancel := context.WithTimeout(ctx, framesTimeout)
	defer cancel()
	listed := map[*world][]int{}
	if listing := s.reader.last.listing; listing != nil {
		for _, c := range listing.Controls {
			if e := s.reader.controls.elements[c.Index]; e.world != nil && !e.world.isGone() {
				listed[e.world] = append(listed[e.world], e.id)
			}
		}
	}
	var marks []numbers.Mark
	for w := range listed {
		var boxes []controlBox
		if w.call(ctx, &boxes, "controlBoxes", listed[w]) != nil {
			continue
		}
		for _, box := range s.outOfFrames(ctx, w, boxes) {
			marks = append(marks, numbers.Mark{Number: w.numbers[box.ID], Box: s.inPicture(box)})
		}
	}
	slices.SortFunc(marks, func(a, b numbers.Mark) int { return a.Number - b.Number })
	return marks
}

// A controlBox is that of picture.js.
type controlBox struct {
	ID     int     `json:"id"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// outOfFrames moves boxes from a frame's window into the tab's, and drops those that the frame does not show.
func (s *shot) outOfFrames(ctx context.Context, w *world, boxes []controlBox) []controlBox {
	for ; w.parent != nil; w = w.parent {
		var moved []controlBox
		if w.parent.call(ctx, &moved, "boxesOutOfFrame", w.owner, append([]controlBox{}, boxes...)) != nil {
			return nil
		}
		boxes = moved
	}
	return boxes
}

func (s *shot) inPicture(box controlBox) image.Rectangle {
	x, y := box.X+s.scroll.X-s.area.X, box.Y+s.scroll.Y-s.area.Y
	pixel := func(css float64) int { return int(math.Round(css * s.picture.Scale)) }
	return image.Rect(pixel(x), pixel(y), pixel(x+box.Width), pixel(y+box.Height))
}
