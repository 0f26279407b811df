package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
)

// Since says what is new on the page since an earlier view of it. It is "" when nothing changed.
func (v *View) Since(earlier *View) string {
	if earlier == nil || earlier.Page.Document != v.Page.Document {
		return v.glance()
	}
	var out []string
	if v.header() != earlier.header() {
		out = append(out, v.header())
	}
	now, before := v.outlines(), earlier.outlines()
	added, gone := surplus(now, before), surplus(before, now)
	if len(added) == 0 && len(gone) == 0 && v.Page.Modal == earlier.Page.Modal {
		added = reordered(now, before)
		if len(added) > 0 {
			out = append(out, News+"The order changed:")
		}
	}
	changed := v.changedLines(earlier, added)
	shown := fit(changed, glanceTokens)
	out = append(out, texts(changed[:shown])...)
	if shown < len(changed) {
		out = append(out, fmt.Sprintf("%sread_page has %d more new lines.", News, len(changed)-shown))
	}
	switch {
	case earlier.Page.Modal > 0 && v.Page.Modal == 0:
		out = append(out, News+"The modal dialog closed.")
	case len(gone) > len(added) && v.Page.Modal <= earlier.Page.Modal:
		first := Quote(earlier.plain(earlier.Page.Lines[gone[0]]), maxContext)
		out = append(out, fmt.Sprintf("%sLines gone: %d, from %s.", News, len(gone), first))
	}
	return strings.Join(out, "\n")
}

// outlines gives each of the page's lines as its words and control numbers, which a change of state leaves alone.
func (v *View) outlines() []string {
	outlines := make([]string, len(v.Page.Lines))
	for i, source := range v.Page.Lines {
		outline := []byte(source.Kind)
		for _, part := range source.Parts {
			if part.Control != 0 {
				outline = strconv.AppendInt(append(outline, 0), int64(part.Control), 10)
			} else if part.Text != "|" { // hover often shows the bars between a row's links
				outline = append(append(outline, 1), part.Text...)
			}
		}
		outlines[i] = string(outline)
	}
	return outlines
}

// changedLines writes the added lines whole, and of the others only the controls whose state changed.
func (v *View) changedLines(earlier *View, added []int) []line {
	var changed []line
	for i, source := range v.Page.Lines {
		if _, isAdded := slices.BinarySearch(added, i); isAdded {
			for _, text := range v.write(i) {
				changed = append(changed, line{text, i})
			}
			continue
		}
		for _, part := range source.Parts {
			now, before := v.controls[part.Control], earlier.controls[part.Control]
			if now != nil && before != nil && !sameState(now, before) {
				changed = append(changed, line{describe(*now), i})
			}
		}
	}
	return changed
}

func sameState(a, b *outline.Control) bool {
	sameOptions := a.OptionCount == b.OptionCount && slices.Equal(a.Options, b.Options)
	return a.Name == b.Name && a.Value == b.Value && slices.Equal(a.States, b.States) && sameOptions
}

// surplus returns the positions in a of what b lacks, counting repeats.
func surplus(a, b []string) []int {
	counts := make(map[string]int, len(b))
	for _, text := range b {
		counts[text]++
	}
	var only []int
	for i, text := range a {
		counts[text]--
		if counts[text] < 0 {
			only = append(only, i)
		}
	}
	return only
}

// reordered returns the stretch of now in which the same lines stand in another order than before.
func reordered(now, before []string) []int {
	var stretch []int
	end := len(now)
	for end > 0 && now[end-1] == before[end-1] {
		end--
	}
	for i := range end {
		if len(stretch) > 0 || now[i] != before[i] {
			stretch = append(stretch, i)
		}
	}
	return stretch
}
