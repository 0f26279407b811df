package outline

import "strings"

// The marks in the text of a [Block].
const (
	// Gap stands where the page parts two pieces of a block by more than a space: a wide margin, or a control's end.
	Gap = '\n'
	// LineBreak stands where the page's text itself begins a new line.
	LineBreak = '\r'
	// Seam stands where two elements read as parted by a space, though the page's text has none.
	Seam = '\u200a'
	// WordEdge stands before and after each word of a script that is written without spaces.
	WordEdge = '\u200b'
)

// A Sight is the text that a person could see in a tab, with scrolling. It is stricter than a [Page]: it
// has only what is painted, and leaves out what fields hold. All its text comes from the site and is untrusted.
type Sight struct {
	Blocks []Block `json:"blocks"`
	// Status is the HTTP status of the tab's document, or 0 when it had none.
	Status int `json:"status,omitempty"`
	// Ours is true, and there are no blocks, when the tab shows a page of the gate's or none of the site's.
	Ours bool `json:"ours,omitempty"`
	// Partial is true when the page is too large to take whole, or a frame did not answer.
	Partial bool `json:"partial,omitempty"`
}

// A Block is text that reads as one piece, such as a paragraph, a heading or a cell.
type Block struct {
	// Text leaves out what is struck through.
	Text string `json:"t"`
	// WithStruck is the text with those parts left in. It is empty where there are none.
	WithStruck string `json:"s,omitempty"`
	// FrameStatus is the HTTP status of the frame that the block is in, or 0.
	FrameStatus int `json:"f,omitempty"`
}

// Line returns the block's text without its marks.
func (b Block) Line() string {
	return strings.Join(strings.Fields(withoutEdges(b.Text)), " ")
}

// Text returns the blocks, one to a line.
func (s Sight) Text() string {
	lines := make([]string, len(s.Blocks))
	for i, block := range s.Blocks {
		lines[i] = block.Line()
	}
	return strings.Join(lines, "\n")
}

// Masked returns a copy whose text has passed through mask.
func (s Sight) Masked(mask func(string) string) Sight {
	apply := func(text string) string {
		// A mark inside a secret would hide it from mask.
		plain := strings.ReplaceAll(withoutEdges(text), string(Seam), "")
		if masked := mask(plain); masked != plain {
			return masked
		}
		return text
	}
	blocks := make([]Block, len(s.Blocks))
	for i, block := range s.Blocks {
		blocks[i] = Block{Text: apply(block.Text), WithStruck: apply(block.WithStruck), FrameStatus: block.FrameStatus}
	}
	s.Blocks = blocks
	return s
}

func withoutEdges(text string) string { return strings.ReplaceAll(text, string(WordEdge), "") }
