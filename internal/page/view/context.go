package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
)

// contextReach is how many lines back a control's section is looked for.
const contextReach = 200

// hasEquals reports whether another control has the same role and name and does something else.
func (v *View) hasEquals(c *outline.Control) bool {
	equals := v.equals[[2]string{c.Role, c.Name}]
	const enough = 8 // to look at, where thousands share a name
	differs := func(other *outline.Control) bool { return !sameDestination(c, other) }
	return slices.ContainsFunc(equals[:min(len(equals), enough)], differs)
}

// sameDestination reports whether two controls are one, or are links to one real address.
func sameDestination(a, b *outline.Control) bool {
	return a == b || a.Href == b.Href && strings.HasPrefix(a.Href, "http") && !strings.Contains(a.Href, "#")
}

// ownWords gives what a line says apart from its controls that have equals.
func (v *View) ownWords(source outline.Line) string {
	source.Parts = slices.DeleteFunc(slices.Clone(source.Parts), func(part outline.Part) bool {
		c := v.controls[part.Control]
		return c != nil && v.hasEquals(c) || c == nil && !strings.ContainsFunc(part.Text, isWordCharacter)
	})
	return v.plain(source)
}

// lookAlike returns a control of a line that has nothing to tell it from others like it, or nil.
func (v *View) lookAlike(source outline.Line) *outline.Control {
	for _, part := range source.Parts {
		if c := v.controls[part.Control]; c != nil {
			if v.hasEquals(c) && v.ownWords(source) == "" {
				return c
			}
			return nil
		}
	}
	return nil
}

// contextOf tells a control from its equals: by its row,
// else by a heading that is its alone, else by the text before it.
func (v *View) contextOf(c *outline.Control) string {
	at := v.lineOf[c.Index]
	if at >= len(v.Page.Lines) {
		return ""
	}
	if words := v.ownWords(v.Page.Lines[at]); words != "" {
		return "in " + Quote(words, maxContext)
	}
	after := ""
	for i := at - 1; i >= max(0, at-contextReach); i-- {
		source := v.Page.Lines[i]
		if slices.ContainsFunc(source.Parts, func(part outline.Part) bool {
			other := v.controls[part.Control]
			return other != nil && other.Role == c.Role && other.Name == c.Name
		}) {
			break
		}
		words := v.ownWords(source)
		opensSection := source.Kind == outline.LineHeading || v.marker(i) != ""
		if words != "" && opensSection {
			return "under " + Quote(words, maxContext)
		}
		if after == "" && words != "" {
			after = "after " + Quote(words, maxContext)
		}
	}
	return after
}

// maxCandidates is how many controls an error lists.
const maxCandidates = 8

// Candidates lists controls for an error, each with what tells it from its equals.
func (v *View) Candidates(controls []outline.Control) string {
	var listed []string
	for _, c := range controls[:min(len(controls), maxCandidates)] {
		text := Label(c)
		if known := v.controls[c.Index]; known != nil && len(v.equals[[2]string{c.Role, c.Name}]) > 1 {
			if context := v.contextOf(known); context != "" {
				text += " (" + context + ")"
			}
		}
		listed = append(listed, text)
	}
	if len(controls) > maxCandidates {
		listed = append(listed, fmt.Sprintf("and %d more", len(controls)-maxCandidates))
	}
	return strings.Join(listed, ", ")
}
