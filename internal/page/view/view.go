package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/cut"
)

// How many characters of each thing a listing shows.
const (
	maxName    = 100
	maxValue   = 100
	maxOption  = 30
	maxContext = 40
	maxURL     = 200
	// maxListed caps a control's states and options, of which the reader sends fewer.
	maxListed = 10
	// maxLine keeps every line far below one read, so that an offset can reach all of a long one.
	maxLine = 1500
)

// A View is a page written out as lines.
type View struct {
	Page     *outline.Page
	controls map[int]*outline.Control
	// equals groups the controls that share a role and a name.
	equals map[[2]string][]*outline.Control
	lineOf map[int]int
	lines  []line
}

// A line is one that the agent sees.
type line struct {
	text string
	// source is the index of the page's line that it shows, or shows a part of.
	source int
}

// Of prepares a page for showing. The page must not change afterwards.
func Of(page *outline.Page) *View {
	v := &View{
		Page: page, controls: make(map[int]*outline.Control, len(page.Controls)),
		equals: make(map[[2]string][]*outline.Control, len(page.Controls)),
		lineOf: make(map[int]int, len(page.Controls)),
	}
	for i := range page.Controls {
		c := &page.Controls[i]
		v.controls[c.Index] = c
		v.equals[[2]string{c.Role, c.Name}] = append(v.equals[[2]string{c.Role, c.Name}], c)
	}
	for i, source := range page.Lines {
		for _, part := range source.Parts {
			if part.Control != 0 {
				v.lineOf[part.Control] = i
			}
		}
	}
	return v
}

// allLines writes the page out, the first time it is needed.
func (v *View) allLines() []line {
	if v.lines != nil {
		return v.lines
	}
	v.lines = make([]line, 0, len(v.Page.Lines))
	for i := range v.Page.Lines {
		if i > 0 && i == v.Page.Modal {
			v.lines = append(v.lines, line{"-- behind the dialog, and out of reach until it closes", i})
		}
		for _, text := range v.write(i) {
			v.lines = append(v.lines, line{text, i})
		}
	}
	return v.lines
}

// header names the page.
func (v *View) header() string {
	header := "Page: " + Clip(Safe(v.Page.URL), maxURL)
	if title := strings.TrimSpace(v.Page.Title); title != "" {
		header = "Page: " + Clip(Safe(title), maxName) + " · " + Clip(Safe(v.Page.URL), maxURL)
	}
	if v.Page.Status >= 400 {
		header += fmt.Sprintf(" (HTTP %d)", v.Page.Status)
	}
	return header
}

// write gives one of the page's lines as text, in several lines if it is long.
func (v *View) write(index int) []string {
	source := v.Page.Lines[index]
	if marker := v.marker(index); marker != "" {
		return []string{marker}
	}
	var words []string
	text := ""
	endText := func() { // text is made safe whole, so that no piece can finish what another began
		if text != "" {
			words, text = append(words, pieces(Safe(text[1:]))...), ""
		}
	}
	for _, part := range source.Parts {
		switch c := v.controls[part.Control]; {
		case part.Cell:
			endText()
			words = append(words, "|")
		case c != nil:
			endText()
			words = append(words, describe(*c))
		default:
			text += " " + part.Text
		}
	}
	endText()
	if c := v.lookAlike(source); c != nil {
		if context := v.contextOf(c); context != "" {
			words = append(words, "("+context+")")
		}
	}
	return wrap(prefixOf(source), words)
}

// marker gives the line that opens a dialog or a frame, and "" for any other.
func (v *View) marker(index int) string {
	source := v.Page.Lines[index]
	var kind string
	switch {
	case source.Kind == outline.LineDialog && index == 0 && v.Page.Modal > 0:
		kind = "modal dialog"
	case source.Kind == outline.LineDialog || source.Kind == outline.LineFrame:
		kind = string(source.Kind)
	case source.Kind == outline.LineLostFrame:
		kind = "unreadable frame"
	default:
		return ""
	}
	if name := v.plain(source); name != "" {
		return "-- " + kind + " " + Quote(name, maxName)
	}
	return "-- " + kind
}

func prefixOf(source outline.Line) string {
	switch source.Kind {
	case outline.LineHeading:
		return strings.Repeat("#", min(max(source.Level, 1), 6)) + " "
	case outline.LineAlert, outline.LineError:
		return string(source.Kind) + ": "
	default:
		return ""
	}
}

// pieces cuts text, at spaces where it can, so that no piece is longer than a line.
func pieces(text string) []string {
	var short []string
	for len(text) > maxLine {
		end := strings.LastIndexByte(text[:maxLine], ' ')
		if end < maxLine/2 {
			end = len(cut.Bytes(text, maxLine))
		}
		short, text = append(short, text[:end]), strings.TrimPrefix(text[end:], " ")
	}
	return append(short, text)
}

func wrap(prefix string, words []string) []string {
	var lines []string
	for len(words) > 0 {
		count, length := 1, len(words[0])
		for count < len(words) && length+len(words[count]) < maxLine {
			count, length = count+1, length+len(words[count])+1
		}
		text := strings.Join(words[:count], " ")
		if prefix == "" {
			text = escapeOpening(text)
		}
		lines, words = append(lines, prefix+text), words[count:]
	}
	return lines
}

// plain gives a line's words, with each control as its name.
func (v *View) plain(source outline.Line) string {
	var words []string
	for _, part := range source.Parts {
		if c := v.controls[part.Control]; c != nil {
			words = append(words, c.Name)
		} else if part.Text != "" {
			words = append(words, part.Text)
		}
	}
	return strings.Join(words, " ")
}

// Label names a control, as in "[3] button 'Save'".
func Label(c outline.Control) string {
	return "[" + strconv.Itoa(c.Index) + "] " + word(c.Role) + " " + Quote(c.Name, maxName)
}

// word keeps a role or a state, which the engine supplies, to what one can be.
func word(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r == '-' {
			return r
		}
		return -1
	}, Clip(text, 20))
}

// describe gives a control's label and its state.
func describe(c outline.Control) string {
	text := Label(c)
	if c.Value != "" {
		text += " value=" + Quote(strings.ReplaceAll(Clip(c.Value, maxValue+1), "\n", `\n`), maxValue)
		if length := len([]rune(c.Value)); length > maxValue {
			text += fmt.Sprintf(" (%d characters; within=%d shows all)", length, c.Index)
		}
	}
	if c.Input == "password" {
		text += " password"
	}
	words := []string{text}
	for _, state := range c.States[:min(len(c.States), maxListed)] {
		words = append(words, word(state))
	}
	text = strings.Join(words, " ")
	options := slices.Clone(c.Options[:min(len(c.Options), maxListed)])
	options = slices.DeleteFunc(options, func(option string) bool { return option == "" })
	if len(options) > 0 {
		for i, option := range options {
			options[i] = Clip(option, maxOption)
		}
		text += " options=" + Quote(strings.Join(options, "|"), maxLine/4)
		if more := c.OptionCount - len(c.Options); more > 0 {
			text += fmt.Sprintf(" +%d", more)
		}
	}
	return text
}

// Rank gives a control's place, from 1, among those of equal role, name
// and frame, and how many those are. Both are 0 if the page lacks it.
func Rank(page *outline.Page, index int) (rank, equals int) {
	wanted := page.Control(index)
	if wanted == nil {
		return 0, 0
	}
	for _, c := range page.Controls {
		if c.Role == wanted.Role && c.Name == wanted.Name && c.Frame == wanted.Frame {
			equals++
			if c.Index == index {
				rank = equals
			}
		}
	}
	return rank, equals
}

func shownName(c *outline.Control) string { return cmp.Or(c.Text, c.Name) }
