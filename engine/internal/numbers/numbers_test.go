package numbers

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"testing"
)

func TestNumbersStayInThePictureAndOffEachOther(t *testing.T) {
	bounds := image.Rect(0, 0, 200, 100)
	var tags []image.Rectangle
	for number, box := range []image.Rectangle{
		image.Rect(0, 0, 16, 16), image.Rect(100, 40, 116, 56), image.Rect(104, 40, 120, 56),
		image.Rect(190, 92, 230, 130), image.Rect(-50, -50, 300, 300),
	} {
		tag := placeTag(Mark{100 + number, box}, bounds, tags)
		if !tag.In(bounds) || !tag.Inset(-1).Overlaps(box) {
			t.Errorf("the number of %v is at %v", box, tag)
		}
		if number < 4 && slices.ContainsFunc(tags, tag.Overlaps) {
			t.Errorf("the number of %v, at %v, hides one of %v", box, tag, tags)
		}
		tags = append(tags, tag)
	}
}

func TestOnlyTheMarksAreDrawn(t *testing.T) {
	var blank bytes.Buffer
	if err := png.Encode(&blank, image.NewGray(image.Rect(0, 0, 200, 100))); err != nil {
		t.Fatal(err)
	}
	drawn, err := Draw(blank.Bytes(), []Mark{{1, image.Rect(50, 50, 70, 70)}, {2, image.Rect(0, 500, 20, 520)}})
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(drawn))
	if err != nil {
		t.Fatal(err)
	}
	stemOfOne := image.Pt(50+padding+2*dot, 50-padding-3*dot)
	for at, want := range map[image.Point]uint32{{60, 60}: 0, {5, 95}: 0, {69, 60}: 0xc0, stemOfOne: 0xff} {
		if _, _, blue, _ := picture.At(at.X, at.Y).RGBA(); blue>>8 != want {
			t.Errorf("the pixel at %v has %#x of blue, want %#x", at, blue>>8, want)
		}
	}
}
