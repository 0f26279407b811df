// Package outline is a page as the engine reads it: its lines and its controls.
package outline

// A Page is the current tab in reading order. All its text comes from the site and is untrusted.
type Page struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Status is the document's HTTP status, or 0 when it had none.
	Status int `json:"status,omitempty"`
	// Serial counts the readings of a session, from 1.
	Serial int `json:"serial"`
	// Document changes whenever the tab shows a new document.
	Document int `json:"document"`
	// Ours is true on a page the gate made, such as "Blocked by Theseus".
	Ours bool `json:"ours,omitempty"`
	// Modal counts the leading lines that belong to an open modal dialog.
	Modal    int       `json:"modal,omitempty"`
	Lines    []Line    `json:"lines"`
	Controls []Control `json:"controls"`
	// Cut is true when the page is larger than the reader takes.
	Cut bool `json:"cut,omitempty"`
}

// A LineKind says what part a line plays. Plain text has none.
type LineKind string

// The kinds of [Line].
const (
	LineHeading LineKind = "heading"
	LineRow     LineKind = "row"
	LineItem    LineKind = "item"
	LineCode    LineKind = "code"
	LineAlert   LineKind = "alert"  // a live alert or status message
	LineError   LineKind = "error"  // a validation or error message
	LineDialog  LineKind = "dialog" // opens a dialog; its text is the dialog's name
	LineFrame   LineKind = "frame"  // opens a frame; its text is the frame's name
	// LineLostFrame stands for a frame that could not be read.
	LineLostFrame LineKind = "lost-frame"
)

// A Line is one block of the page.
type Line struct {
	Kind LineKind `json:"k,omitempty"`
	// Level is a heading's rank.
	Level int    `json:"l,omitempty"`
	Parts []Part `json:"p"`
}

// A Part is text, a control, or the break between two cells of a row.
type Part struct {
	Text string `json:"t,omitempty"`
	// Control is the [Control.Index] of a control that stands here.
	Control int  `json:"c,omitempty"`
	Cell    bool `json:"b,omitempty"`
}

// A Control is something a person could click or type in.
type Control struct {
	// Index is kept while the control lives and never used twice in a session.
	Index int    `json:"i"`
	Role  string `json:"r"`
	Name  string `json:"n"`
	// Fallback is true when the control has no accessible name and Name was taken from nearby.
	Fallback bool `json:"fb,omitempty"`
	// MadeUp is true when Name is nowhere on the page, as a position is not.
	MadeUp bool `json:"mu,omitempty"`
	// Text is the visible label, where it differs from Name.
	Text string `json:"t,omitempty"`
	// Icon is true for a control that is no field and shows no words.
	Icon bool `json:"ic,omitempty"`
	// Frame names the frames around the control, outermost first and joined by " > ".
	Frame string `json:"f,omitempty"`
	// Input is set on what can be filled: an input's type, or "textarea", "select" or "editor".
	Input string `json:"in,omitempty"`
	// Value is never a password.
	Value string `json:"v,omitempty"`
	// States are words such as "checked", "disabled", "required", "invalid" and "expanded".
	States []string `json:"s,omitempty"`
	// Options are a select's first choices, of OptionCount in all.
	Options     []string `json:"o,omitempty"`
	OptionCount int      `json:"oc,omitempty"`
	// Problem is the validation message of an invalid field.
	Problem string `json:"e,omitempty"`
	// Href is a link's absolute address.
	Href string `json:"h,omitempty"`
	// Field is a form field's name attribute.
	Field string `json:"fn,omitempty"`
	// Group is the name of a radio's group.
	Group string `json:"g,omitempty"`
	// Form is the same for the controls of one form, and 0 outside any.
	Form int `json:"fm,omitempty"`
	// Submits is true for a button that submits its form.
	Submits bool `json:"sb,omitempty"`
}

// Control returns the control with this index, or nil.
func (p *Page) Control(index int) *Control {
	for i := range p.Controls {
		if p.Controls[i].Index == index {
			return &p.Controls[i]
		}
	}
	return nil
}

// AsksForPassword tells a sign-in form from one that changes a password, which has several such fields.
// The page may be nil.
func (p *Page) AsksForPassword() bool {
	if p == nil {
		return false
	}
	fields := 0
	for _, control := range p.Controls {
		if control.Input == "password" {
			fields++
		}
	}
	return fields == 1
}
