package flow

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/phrase"
)

// A Miss says why a target does not name exactly one control of a page.
type Miss struct {
	// Equals are the controls that fit but for their number. It is empty when none does.
	Equals []outline.Control
	nth    int
}

func (m *Miss) Error() string {
	switch {
	case len(m.Equals) == 0:
		return "no such control is on the page"
	case m.nth > 0:
		return fmt.Sprintf("the page has only %d of them", len(m.Equals))
	default:
		return fmt.Sprintf("%d controls fit; add near or nth to choose one", len(m.Equals))
	}
}

// Locate finds the one control a bound target describes, or says why there is none.
func (t Target) Locate(page *outline.Page) (outline.Control, *Miss) {
	equals := t.matches(page)
	if inFront := inModal(page, equals); t.Nth == 0 && len(inFront) > 0 {
		equals = inFront
	}
	if t.Nth > len(equals) || t.Nth == 0 && len(equals) != 1 {
		return outline.Control{}, &Miss{Equals: equals, nth: t.Nth}
	}
	return equals[max(t.Nth, 1)-1], nil
}

// inModal returns those of the controls that are in the page's open modal dialog.
func inModal(page *outline.Page, controls []outline.Control) (inside []outline.Control) {
	for _, line := range page.Lines[:max(0, min(page.Modal, len(page.Lines)))] {
		for _, part := range line.Parts {
			i := slices.IndexFunc(controls, func(c outline.Control) bool { return c.Index == part.Control })
			if i >= 0 {
				inside = append(inside, controls[i])
			}
		}
	}
	return inside
}

// matches returns the controls that fit, in reading order. The whole name must
// fit; its exact spelling beats another case, and that beats the visible text.
func (t Target) matches(page *outline.Page) []outline.Control {
	name, near := plain(t.Name), controlsNear(page, t.Near)
	for _, named := range []func(outline.Control) bool{
		func(c outline.Control) bool { return plain(c.Name) == name },
		func(c outline.Control) bool { return strings.EqualFold(plain(c.Name), name) },
		func(c outline.Control) bool { return c.Text != "" && strings.EqualFold(plain(c.Text), name) },
	} {
		var found []outline.Control
		for _, c := range page.Controls {
			inPlace := (t.Frame == "" || c.Frame == t.Frame) && (t.Near == "" || near[c.Index])
			if inPlace && (t.Role == "" || c.Role == t.Role) && named(c) {
				found = append(found, c)
			}
		}
		framed := func(c outline.Control) bool { return c.Frame != "" }
		if own := slices.DeleteFunc(slices.Clone(found), framed); len(own) > 0 {
			return own
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

var straightQuotes = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`)

// plain removes the differences that a person who copies a name by eye cannot see.
func plain(text string) string { return straightQuotes.Replace(norm.NFC.String(phrase.Fold(text))) }

// controlsNear returns the indexes of the controls on lines that hold text.
func controlsNear(page *outline.Page, text string) map[int]bool {
	if text == "" {
		return nil
	}
	names := make(map[int]string, len(page.Controls))
	for _, c := range page.Controls {
		names[c.Index] = c.Name
	}
	text = strings.ToLower(plain(text))
	near := map[int]bool{}
	for _, line := range page.Lines {
		words := make([]string, len(line.Parts))
		for i, part := range line.Parts {
			words[i] = part.Text + names[part.Control]
		}
		if strings.Contains(strings.ToLower(plain(strings.Join(words, " "))), text) {
			for _, part := range line.Parts {
				near[part.Control] = true
			}
		}
	}
	return near
}
