package explore

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
)

var (
	quoted = lazy.Compile(`“.*”|".*"|„.*“|«.*»|‘.*’`)
	// sendWords mark a button that probably sends what was filled in.
	sendWords = anyOf(`save|submit|send|add|create|update|apply|post|place|order|buy|pay|checkout|confirm|next|continue|` +
		`finish|done|register|sign up|sign in|log in|subscribe|invite|book|reply|comment|rename|upload|ok`)
)

// A layout is a page with its controls sorted into forms and dialogs.
type layout struct {
	*outline.Page
	// usable are the controls that no modal dialog covers.
	usable   []outline.Control
	isUsable map[int]bool
	// fields are the usable inputs by form. Those outside any are form 0.
	fields     map[int][]outline.Control
	submits    map[int]bool
	formKeys   map[int]string
	linkLabels map[string]bool
	modalText  string
	modalName  string
	// language is the one that the page is asked for in, or "".
	language string
}

func layoutOf(page *outline.Page) *layout {
	l := &layout{
		Page: page, usable: page.Controls, isUsable: map[int]bool{},
		fields: map[int][]outline.Control{}, submits: map[int]bool{},
		formKeys: map[int]string{}, linkLabels: map[string]bool{}, language: usualLanguage(page),
	}
	if page.Modal > 0 {
		l.readModal(page.Lines[:min(page.Modal, len(page.Lines))])
	}
	for _, control := range l.usable {
		l.isUsable[control.Index] = true
		if control.Input != "" {
			l.fields[control.Form] = append(l.fields[control.Form], control)
		}
		if control.Href != "" {
			l.linkLabels[plainLabel(control.Name)] = true
		}
		l.submits[control.Form] = l.submits[control.Form] || control.Submits
	}
	for form, fields := range l.fields {
		var names []string
		for _, field := range fields {
			names = append(names, fieldLabel(field))
		}
		l.formKeys[form] = digest(distinct(names)...)
	}
	return l
}

func (l *layout) readModal(lines []outline.Line) {
	inModal := map[int]bool{}
	var text []string
	for _, line := range lines {
		for _, part := range line.Parts {
			inModal[part.Control] = true
			text = append(text, part.Text)
			if line.Kind == outline.LineDialog && l.modalName == "" {
				l.modalName = plainLabel(part.Text)
			}
		}
	}
	l.modalText = strings.Join(text, " ")
	l.usable = slices.DeleteFunc(slices.Clone(l.Controls), func(c outline.Control) bool { return !inModal[c.Index] })
}

// key is the same for controls that probably do the same: one button in each row
// of a table, or in the header of each page.
func (l *layout) key(control outline.Control) string {
	label, form := plainLabel(cmp.Or(control.Text, control.Name)), ""
	switch {
	case control.Input != "":
		label = fieldLabel(control)
	case control.Submits || sendWords.MatchString(label):
		form = l.formKeys[control.Form]
	}
	return strings.Join([]string{control.Role, label, form, l.modalName}, "|")
}

// find returns the action's control as the page has it now.
func (l *layout) find(a action) (outline.Control, bool) {
	if a.control.Href != "" && a.key == "" {
		i := slices.IndexFunc(l.usable, func(c outline.Control) bool { return c.Href == a.control.Href })
		if i < 0 {
			return outline.Control{}, false
		}
		return l.usable[i], true
	}
	rank := a.rank
	for _, control := range l.usable {
		if control.Role == a.control.Role && l.key(control) == a.key {
			if rank == 0 {
				return control, true
			}
			rank--
		}
	}
	return outline.Control{}, false
}

// shape is the same for pages made from one template, whatever their words and the length of their lists.
func (l *layout) shape() string {
	parts := []string{fmt.Sprint(l.Status)}
	for _, line := range l.Lines {
		parts = append(parts, fmt.Sprint(line.Kind, line.Level))
	}
	for _, control := range l.Controls {
		switch {
		case control.Input != "":
			parts = append(parts, fieldLabel(control))
		case control.Href == "":
			parts = append(parts, kinOf(control))
		}
	}
	return digest(distinct(parts)...)
}

// looksLike reports whether two readings show the same document with the same controls in the same states.
func (l *layout) looksLike(other *layout) bool {
	return l.Document == other.Document && l.Modal == other.Modal &&
		slices.EqualFunc(l.Controls, other.Controls, func(a, b outline.Control) bool {
			return a.Role == b.Role && a.Name == b.Name && a.Value == b.Value && slices.Equal(a.States, b.States)
		})
}

// headings is what the page says it is about.
func (l *layout) headings() string {
	texts := []string{l.Title}
	for _, line := range l.Lines {
		if line.Kind == outline.LineHeading && line.Level <= 2 && len(line.Parts) > 0 {
			texts = append(texts, line.Parts[0].Text)
		}
	}
	return digest(texts...)
}

// kinOf is the same for "Add rope to cart" and "Add bell to cart", and for all of a table of contents.
func kinOf(control outline.Control) string {
	if leadsToSection(control.Href) {
		return "section"
	}
	first, _, _ := strings.Cut(plainLabel(control.Name), " ")
	return control.Role + "|" + first
}

// plainLabel leaves out a label's numbers and what it quotes, which name a record.
func plainLabel(label string) string {
	return cmp.Or(plainWords(quoted.ReplaceAllString(label, "")), digits.ReplaceAllString(label, "0"))
}

func fieldLabel(field outline.Control) string {
	return field.Input + " " + plainLabel(cmp.Or(field.Field, field.Name))
}

func distinct(texts []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}
