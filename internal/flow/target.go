package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/phrase"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// maxNth is far above the number of equal controls a page can be read with.
const maxNth = 100_000

// RoleText is the role of text that is no control, which a page may still listen on from further up.
const RoleText = "text"

// A Target describes one control. The zero Target is none.
type Target struct {
	// Role is "" for any.
	Role string
	Name string
	// Frame names the frames around the control, as [outline.Control] does. "" prefers the page itself.
	Frame string
	// Near is text in the control's row, list item or paragraph.
	Near string
	// Nth picks among equal controls, from 1. With 0 there must be only one.
	Nth int
}

// TargetOf describes a control of the page by no more than tells it from the others.
func TargetOf(page *outline.Page, control outline.Control) Target {
	target := Target{Role: control.Role, Name: control.Name, Frame: control.Frame}
	if equals := target.matches(page); len(equals) > 1 {
		target.Nth = 1 + slices.IndexFunc(equals, func(c outline.Control) bool { return c.Index == control.Index })
	}
	target.Name, target.Frame = Literal(target.Name), Literal(target.Frame)
	return target
}

// IsZero reports whether t describes nothing.
func (t Target) IsZero() bool { return t == Target{} }

// String gives the target as a message names it.
func (t Target) String() string {
	text := strings.TrimSpace(t.Role + " '" + t.Name + "'")
	if t.Nth > 0 {
		text += fmt.Sprintf(" (nth: %d)", t.Nth)
	}
	if t.Near != "" {
		text += " near '" + t.Near + "'"
	}
	if t.Frame != "" {
		text += " in frame '" + t.Frame + "'"
	}
	return text
}

// roles are those a target's short form may start with, so that a misspelt one is caught.
var roles = strings.Fields(`button canvas checkbox clickable color combobox date datetime draggable dropzone file
	hoverable link listbox menuitem menuitemcheckbox menuitemradio month option radio searchbox slider spinbutton
	switch tab text textbox time treeitem week`)

var (
	shortForm     = lazy.Compile(`(?s)^([A-Za-z]+) +['"‘“](.*)['"’”]$`)
	unclosedQuote = lazy.Compile(`^([a-z]+) +['"‘“]`)
)

// readTarget reads "Save", "button 'Save'" or a mapping.
func readTarget(v yamldoc.Value) Target {
	if v.IsMapping() {
		fields := v.Fields("role", "name", "frame", "near", "nth")
		if !fields["name"].Present() {
			v.Problemf("a control needs a name, as in {role: button, name: Save}")
		}
		return Target{
			Role:  strings.ToLower(fields["role"].Text()),
			Name:  phrase.Fold(readTemplate(fields["name"], maxLabelLength)),
			Frame: readTemplate(fields["frame"], maxTextLength),
			Near:  phrase.Fold(readTemplate(fields["near"], maxLabelLength)),
			Nth:   fields["nth"].Int(1, maxNth),
		}
	}
	text := phrase.Fold(readFilled(v, maxLabelLength))
	match := shortForm.FindStringSubmatch(text)
	switch open := unclosedQuote.FindStringSubmatch(text); {
	case match != nil && slices.Contains(roles, strings.ToLower(match[1])):
		return Target{Role: strings.ToLower(match[1]), Name: phrase.Fold(match[2])}
	case match != nil && open != nil:
		v.Problemf("unknown role %q; %s (for any other, write {role: …, name: …})",
			match[1], yamldoc.Suggest(match[1], roles))
	case open != nil && slices.Contains(roles, open[1]):
		v.Problemf("the control's name must end with its closing quote; "+
			"if it holds ' #', write {role: %s, name: \"…\"}", open[1])
	}
	return Target{Name: text}
}
