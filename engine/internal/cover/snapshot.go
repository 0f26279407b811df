package cover

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/chromedp/cdproto/domsnapshot"

	"github.com/theseus/theseus/internal/wire"
)

// maxFrameBorder is the most that lies between a frame's element and its document, unless a style has scaled it.
const maxFrameBorder = 24

// A box is a rectangle in CSS pixels.
type box struct{ x, y, width, height float64 }

func boxOf(r domsnapshot.Rectangle) box {
	if len(r) < 4 {
		return box{}
	}
	return box{r[0], r[1], r[2], r[3]}
}

func (b box) moved(x, y float64) box { return box{b.x + x, b.y + y, b.width, b.height} }

func (b box) within(outer box) box {
	x, y := max(b.x, outer.x), max(b.y, outer.y)
	return box{x, y, min(b.x+b.width, outer.x+outer.width) - x, min(b.y+b.height, outer.y+outer.height) - y}
}

// A snapshot is the documents of one process, the outermost first.
type snapshot []document

type document struct {
	// text is all that the document shows, and then what its fields hold.
	text string
	// pieces say where each line of a text node, and each field, is on the page.
	pieces  []piece
	frames  []frame
	secrets []wire.Span
	// window is the part of the page that the document's own window shows.
	window box
}

type piece struct {
	wire.Span
	box box
}

type frame struct {
	box box
	// document is its place in the snapshot, or -1 if it runs in another process.
	document int
}

func readSnapshot(taken domsnapshot.CaptureSnapshotResult) snapshot {
	stringAt := func(i domsnapshot.StringIndex) string {
		if i < 0 || int(i) >= len(taken.Strings) {
			return ""
		}
		return taken.Strings[i]
	}
	documents := make(snapshot, len(taken.Documents))
	for i, source := range taken.Documents {
		documents[i] = readDocument(source, stringAt)
	}
	return documents
}

func readDocument(source *domsnapshot.DocumentSnapshot, stringAt func(domsnapshot.StringIndex) string) document {
	var d document
	var text strings.Builder
	layout, nodes := source.Layout, source.Nodes

	starts := make([]int, len(layout.Text))
	for i, index := range layout.Text {
		starts[i] = text.Len()
		text.WriteString(stringAt(index))
	}
	lines := source.TextBoxes
	var offsets []int
	for i, owner := range lines.LayoutIndex {
		if i == 0 || owner != lines.LayoutIndex[i-1] {
			offsets = byteOffsets(stringAt(layout.Text[owner]))
		}
		at := func(unit int64) int { return starts[owner] + offsets[min(int(unit), len(offsets)-1)] }
		span := wire.Span{Start: at(lines.Start[i]), End: at(lines.Start[i] + lines.Length[i])}
		d.pieces = append(d.pieces, piece{span, boxOf(lines.Bounds[i])})
	}

	values := fieldTexts(nodes, stringAt)
	for i, node := range layout.NodeIndex {
		bounds := boxOf(layout.Bounds[i])
		switch name := stringAt(nodes.NodeName[node]); {
		case name == "#document":
			d.window = box{source.ScrollOffsetX, source.ScrollOffsetY, bounds.width, bounds.height}
		case slices.Contains([]string{"IFRAME", "FRAME", "OBJECT", "EMBED"}, strings.ToUpper(name)):
			d.frames = append(d.frames, frame{bounds, documentIn(nodes.ContentDocumentIndex, node)})
		case values[node] != "":
			text.WriteString("\n")
			d.pieces = append(d.pieces, piece{wire.Span{Start: text.Len(), End: text.Len() + len(values[node])}, bounds})
			text.WriteString(values[node])
		}
	}
	d.text = text.String()
	return d
}

// fieldTexts returns, by node, what a field may show with no text of the layout: its value, placeholder or options.
func fieldTexts(nodes *domsnapshot.NodeTreeSnapshot, stringAt func(domsnapshot.StringIndex) string) map[int64]string {
	texts := map[int64]string{}
	for _, held := range []*domsnapshot.RareStringData{nodes.InputValue, nodes.TextValue} {
		for i := 0; held != nil && i < len(held.Index); i++ {
			texts[held.Index[i]] = stringAt(held.Value[i])
		}
	}
	// A node comes after its parent, so one pass finds the select that each is in.
	selectOf := map[int64]int64{}
	for i, parent := range nodes.ParentIndex {
		node := int64(i)
		if list, isInList := selectOf[parent]; isInList {
			selectOf[node] = list
			texts[list] += "\n" + stringAt(nodes.NodeValue[i])
		} else if strings.EqualFold(stringAt(nodes.NodeName[i]), "select") {
			selectOf[node] = node
		}
		for pair := range slices.Chunk(nodes.Attributes[i], 2) {
			if stringAt(domsnapshot.StringIndex(pair[0])) == "placeholder" {
				texts[node] += "\n" + stringAt(domsnapshot.StringIndex(pair[1]))
			}
		}
	}
	return texts
}

// byteOffsets has the offset in text of each of its UTF-16 units, and of its end.
func byteOffsets(text string) []int {
	var offsets []int
	for at, r := range text {
		for range utf16.RuneLen(r) {
			offsets = append(offsets, at)
		}
	}
	return append(offsets, len(text))
}

func documentIn(contents *domsnapshot.RareIntegerData, node int64) int {
	if contents == nil {
		return -1
	}
	at := slices.Index(contents.Index, node)
	if at < 0 {
		return -1
	}
	return int(contents.Value[at])
}

// boxesOf returns what to cover on the page of one document. With remoteFrames that includes each frame
// that runs in another process, whole.
func (s snapshot) boxesOf(index int, remoteFrames bool) []box {
	if index >= len(s) {
		return nil
	}
	d := s[index]
	var boxes []box
	for _, p := range d.pieces {
		overlaps := func(secret wire.Span) bool { return secret.Start < p.End && p.Start < secret.End }
		if slices.ContainsFunc(d.secrets, overlaps) {
			boxes = append(boxes, p.box)
		}
	}
	for _, f := range d.frames {
		switch {
		case f.document > index && f.document < len(s):
			boxes = append(boxes, f.place(s.boxesOf(f.document, remoteFrames), s[f.document].window)...)
		case remoteFrames:
			boxes = append(boxes, f.box)
		}
	}
	return boxes
}

// place moves the boxes of a frame's document onto the page around it.
func (f frame) place(inner []box, window box) []box {
	across, down := (f.box.width-window.width)/2, (f.box.height-window.height)/2
	isScaled := min(across, down) < -1 || max(across, down) > maxFrameBorder
	if isScaled && len(inner) > 0 {
		return []box{f.box}
	}
	placed := make([]box, len(inner))
	for i, b := range inner {
		placed[i] = b.moved(f.box.x+across-window.x, f.box.y+down-window.y).within(f.box)
	}
	return placed
}
