// Package numbers draws the numbers of controls on a picture of a page. The page itself is not touched.
package numbers

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"
	"strconv"
)

// A Mark is a control's number and its box, in pixels of the picture.
type Mark struct {
	Number int
	Box    image.Rectangle
}

const (
	// A digit is a grid of dots, each of which is dot pixels wide.
	digitWidth, digitHeight, dot = 5, 7, 2
	padding                      = 2
	jpegQuality                  = 80
)

// digits has the rows of each digit from the top, as bits from the left.
var digits = [10][digitHeight]uint8{
	{0x0e, 0x11, 0x11, 0x11, 0x11, 0x11, 0x0e},
	{0x04, 0x0c, 0x04, 0x04, 0x04, 0x04, 0x0e},
	{0x0e, 0x11, 0x01, 0x02, 0x04, 0x08, 0x1f},
	{0x1e, 0x01, 0x01, 0x0e, 0x01, 0x01, 0x1e},
	{0x02, 0x06, 0x0a, 0x12, 0x1f, 0x02, 0x02},
	{0x1f, 0x10, 0x1e, 0x01, 0x01, 0x11, 0x0e},
	{0x06, 0x08, 0x10, 0x1e, 0x11, 0x11, 0x0e},
	{0x1f, 0x01, 0x02, 0x04, 0x08, 0x08, 0x08},
	{0x0e, 0x11, 0x11, 0x0e, 0x11, 0x11, 0x0e},
	{0x0e, 0x11, 0x11, 0x0f, 0x01, 0x02, 0x0c},
}

// inks are dark enough for white digits. A number and its box share one, which tells neighbours apart.
var inks = []color.RGBA{{0xc0, 0x10, 0x30, 0xff}, {0x10, 0x40, 0xc0, 0xff}, {0x00, 0x70, 0x30, 0xff},
	{0x80, 0x10, 0xa0, 0xff}, {0x90, 0x48, 0x00, 0xff}}

// Draw returns the PNG or JPEG with a frame around each mark's box and its number beside that.
func Draw(encoded []byte, marks []Mark) ([]byte, error) {
	taken, format, err := image.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("draw the numbers on a picture: %w", err)
	}
	picture := image.NewRGBA(taken.Bounds())
	draw.Draw(picture, picture.Rect, taken, picture.Rect.Min, draw.Src)
	marks = slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return !m.Box.Overlaps(picture.Rect) })
	for _, mark := range marks {
		drawFrame(picture, mark)
	}
	var tags []image.Rectangle
	for _, mark := range marks {
		tag := placeTag(mark, picture.Rect, tags)
		tags = append(tags, tag)
		drawTag(picture, tag, mark)
	}
	var drawn bytes.Buffer
	if format == "png" {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&drawn, picture)
	} else {
		err = jpeg.Encode(&drawn, picture, &jpeg.Options{Quality: jpegQuality})
	}
	return drawn.Bytes(), err
}

func fill(picture *image.RGBA, area image.Rectangle, ink color.Color) {
	draw.Draw(picture, area, image.NewUniform(ink), image.Point{}, draw.Src)
}

func (m Mark) ink() color.Color { return inks[m.Number%len(inks)] }

func drawFrame(picture *image.RGBA, mark Mark) {
	low, high := mark.Box.Min, mark.Box.Max
	for _, edge := range []image.Rectangle{
		image.Rect(low.X, low.Y, high.X, low.Y+1), image.Rect(low.X, high.Y-1, high.X, high.Y),
		image.Rect(low.X, low.Y, low.X+1, high.Y), image.Rect(high.X-1, low.Y, high.X, high.Y),
	} {
		fill(picture, edge, mark.ink())
	}
}

// placeTag finds room for a number that touches its box, is in the picture, and if possible hides no other number.
func placeTag(mark Mark, bounds image.Rectangle, taken []image.Rectangle) image.Rectangle {
	length := len(strconv.Itoa(mark.Number))
	size := image.Pt((length*(digitWidth+1)-1)*dot+2*padding, digitHeight*dot+2*padding)
	box := mark.Box.Intersect(bounds)
	above, left := box.Min.Sub(image.Pt(0, size.Y)), box.Min.Sub(image.Pt(size.X, 0))
	right, below := image.Pt(box.Max.X, box.Min.Y), image.Pt(box.Min.X, box.Max.Y)
	corners := []image.Point{above, left, right, below, box.Min}
	if box.Dy() >= 2*size.Y && box.Dx() >= 2*size.X { // there is room inside, where it hides no neighbour
		corners = slices.Insert(corners, 0, box.Min)
	}
	for _, corner := range corners {
		tag := image.Rectangle{Min: corner, Max: corner.Add(size)}
		if tag.In(bounds) && !slices.ContainsFunc(taken, tag.Overlaps) {
			return tag
		}
	}
	corner := image.Pt(min(box.Min.X, bounds.Max.X-size.X), min(box.Min.Y, bounds.Max.Y-size.Y))
	return image.Rectangle{Min: corner, Max: corner.Add(size)}
}

func drawTag(picture *image.RGBA, tag image.Rectangle, mark Mark) {
	fill(picture, tag, mark.ink())
	for place, character := range strconv.Itoa(mark.Number) {
		corner := tag.Min.Add(image.Pt(padding+place*(digitWidth+1)*dot, padding))
		for row, bits := range digits[character-'0'] {
			for column := range digitWidth {
				if bits>>(digitWidth-1-column)&1 != 0 {
					at := corner.Add(image.Pt(column, row).Mul(dot))
					fill(picture, image.Rect(0, 0, dot, dot).Add(at), color.White)
				}
			}
		}
	}
}
