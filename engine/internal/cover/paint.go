package cover

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
)

const (
	// margin, in pixels, takes in the parts of letters that stick out of their box.
	margin      = 2
	jpegQuality = 75
)

var coverColour = image.NewUniform(color.Gray{Y: 0x30})

// paint fills the boxes of a PNG or a JPEG that shows a window of this width in CSS pixels.
func paint(encoded []byte, width float64, boxes []box) ([]byte, error) {
	if len(boxes) == 0 {
		return encoded, nil
	}
	taken, format, err := image.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("cover the secrets in a picture: %w", err)
	}
	picture := image.NewRGBA(taken.Bounds())
	draw.Draw(picture, picture.Rect, taken, picture.Rect.Min, draw.Src)
	scale := float64(picture.Rect.Dx()) / width
	for _, b := range boxes {
		if b.width <= 0 || b.height <= 0 {
			continue
		}
		area := image.Rect(
			int(b.x*scale), int(b.y*scale), int(math.Ceil((b.x+b.width)*scale)), int(math.Ceil((b.y+b.height)*scale)),
		)
		draw.Draw(picture, area.Inset(-margin), coverColour, image.Point{}, draw.Src)
	}
	var covered bytes.Buffer
	if format == "png" {
		err = png.Encode(&covered, picture)
	} else {
		err = jpeg.Encode(&covered, picture, &jpeg.Options{Quality: jpegQuality})
	}
	return covered.Bytes(), err
}
