package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

// Budgets, in estimated tokens.
const (
	readTokens = 5600
	// glanceTokens is for the first view of a page, and for what an action changed.
	glanceTokens = 450
	// bytesPerToken also caps a result's length, for clients that count characters.
	bytesPerToken = 4
)

// fit returns how many of the lines stay within the budget; at least one, if there is one.
func fit(lines []line, budget int) int {
	tokens, length := 0, 0
	for i, l := range lines {
		tokens, length = tokens+Tokens(l.text)+1, length+len(l.text)+1
		if i > 0 && (tokens > budget || length > budget*bytesPerToken) {
			return i
		}
	}
	return len(lines)
}

func texts(lines []line) []string {
	out := make([]string, len(lines))
	for i, l := range lines {
		out[i] = l.text
	}
	return out
}

// window writes one read's worth of lines from offset, and says how to get the rest.
func (v *View) window(lines []line, offset int, otherWays string) (string, error) {
	if offset < 0 || offset > 0 && offset >= len(lines) {
		const message = "offset %d is outside this listing, which has lines 0 to %d"
		return "", wire.Faultf(wire.FaultInput, message, offset, max(len(lines)-1, 0))
	}
	end := offset + fit(lines[offset:], readTokens)
	out := append([]string{v.header()}, texts(lines[offset:end])...)
	if end < len(lines) {
		const format = "%s%d of %d lines are left out: go on with offset=%d%s."
		out = append(out, fmt.Sprintf(format, News, len(lines)-end, len(lines), end, otherWays))
	} else if v.Page.Cut {
		out = append(out, News+"The page is larger than can be read, and its end is left out.")
	}
	return strings.Join(out, "\n"), nil
}

// Read lists the page from a line offset: all of it, or only the lines that hold find.
func (v *View) Read(find string, offset int) (string, error) {
	if find == "" {
		if len(v.allLines()) == 0 {
			return v.header() + "\n" + News + "The page shows nothing; if it is still loading, use wait_for.", nil
		}
		return v.window(v.allLines(), offset, ", or narrow with find or within")
	}
	found := v.find(find)
	if len(found) == 0 {
		text := v.header() + "\n" + News + "No line holds that text."
		if near := Nearest(v.Page, find); len(near) > 0 {
			text += " Nearest: " + v.Candidates(near) + "."
		}
		return text, nil
	}
	return v.window(found, offset, "")
}

// find returns the lines that hold the text, each run of them under its heading.
func (v *View) find(text string) []line {
	wanted := fold(text)
	holdsIt := func(part outline.Part) bool {
		c := v.controls[part.Control]
		return c != nil && (c.Text != "" || c.Value != "") && strings.Contains(fold(c.Text+"\n"+c.Value), wanted)
	}
	var found []line
	var heading *line
	for _, l := range v.allLines() {
		source := v.Page.Lines[l.source]
		hit := strings.Contains(fold(l.text), wanted)
		if !hit && len(l.text) < maxLine/2 { // the listing cuts long names and values, and splits a phrase at a link
			hit = strings.Contains(fold(v.plain(source)), wanted) || slices.ContainsFunc(source.Parts, holdsIt)
		}
		if source.Kind == outline.LineHeading || source.Kind == outline.LineDialog {
			heading = &l
		} else if hit && heading != nil {
			found = append(found, *heading)
		}
		if hit {
			found, heading = append(found, l), nil
		}
	}
	return found
}

// glance is a short first view. A long page is shown from its main heading, past its menus.
func (v *View) glance() string {
	lines, start := v.allLines(), 0
	if fit(lines, glanceTokens) < len(lines) && v.Page.Modal == 0 {
		isTitle := func(l line) bool { return strings.HasPrefix(l.text, "# ") }
		start = max(slices.IndexFunc(lines, isTitle), 0)
	}
	shown := lines[start : start+fit(lines[start:], glanceTokens)]
	out := append([]string{v.header()}, texts(shown)...)
	if left := len(lines) - len(shown); left > 0 {
		out = append(out, fmt.Sprintf("%sread_page has %d more lines.", News, left))
	}
	return strings.Join(out, "\n")
}

// Problems lists the page's alerts, error messages and invalid fields, or those of the given controls alone.
func (v *View) Problems(only []outline.Control) []string {
	const neighbours = 2 // a field's message is usually this near to it
	near := func(at int) bool {
		return len(only) == 0 || slices.ContainsFunc(only, func(c outline.Control) bool {
			return at >= v.lineOf[c.Index] && at <= v.lineOf[c.Index]+neighbours
		})
	}
	var found []line
	for i, source := range v.Page.Lines {
		if (source.Kind == outline.LineAlert || source.Kind == outline.LineError) && near(i) {
			for _, text := range v.write(i) {
				found = append(found, line{text, i})
			}
		}
		for _, part := range source.Parts {
			c := v.controls[part.Control]
			if c == nil || c.Problem == "" && !slices.Contains(c.States, "invalid") {
				continue
			}
			isIt := func(other outline.Control) bool { return other.Index == c.Index }
			if len(only) == 0 || slices.ContainsFunc(only, isIt) {
				text := describe(*c) + ": " + Clip(Safe(c.Problem), maxLine/4)
				found = append(found, line{strings.TrimSuffix(text, ": "), i})
			}
		}
	}
	return texts(found[:fit(found, readTokens)])
}
