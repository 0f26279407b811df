package recorder

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

// The controls of a [fakePage]. Each stands at 100 times its index from the left.
const (
	nowhere = iota
	nameField
	notesField
	slugField
	quantityField
	toppingsList
	sizeSelect
	dateField
	wrapBox
	firstEdit
	secondEdit
	addButton
	refusedButton
	outsideLink
	totalField
	// plusText is no control.
	plusText
	// resultLink appears when addButton is pressed, and repeats the name.
	resultLink
)

// A fakePage is a form whose fields take what is typed. A press takes the focus.
type fakePage struct {
	outline.Page
	focus   int
	stalled bool
	chosen  []string
	noted   []string
	// effect is what the next gesture also does to the page.
	effect func(*fakePage)
}

func newFakePage() *fakePage {
	return &fakePage{Page: outline.Page{Controls: []outline.Control{
		{Index: nameField, Role: "textbox", Name: "Name", Input: "text"},
		{Index: notesField, Role: "textbox", Name: "Notes", Input: "textarea"},
		{Index: slugField, Role: "textbox", Name: "Slug", Input: "text", Value: "x"},
		{Index: quantityField, Role: "spinbutton", Name: "Quantity", Input: "number", Value: "1"},
		{Index: toppingsList, Role: "listbox", Name: "Toppings", Input: "select", OptionCount: 3},
		{Index: sizeSelect, Role: "combobox", Name: "Size", Input: "select", OptionCount: 2, Value: "Small"},
		{Index: dateField, Role: "date", Name: "Day", Input: "date"},
		{Index: wrapBox, Role: "checkbox", Name: "Wrap", Input: "checkbox", States: []string{"checked"}},
		{Index: firstEdit, Role: "button", Name: "Edit"},
		{Index: secondEdit, Role: "button", Name: "Edit"},
		{Index: addButton, Role: "button", Name: "Add"},
		{Index: refusedButton, Role: "button", Name: "Delete"},
		{Index: outsideLink, Role: "link", Name: "Partner", Href: "https://partner.example/"},
		{Index: totalField, Role: "textbox", Name: "Total", Input: "text", States: []string{"read-only"}},
	}}}
}

func (p *fakePage) Stalled(context.Context) bool { return p.stalled }
func (p *fakePage) Inside(url string) bool       { return strings.HasPrefix(url, startURL) }
func (p *fakePage) NoteTyped(value string)       { p.noted = append(p.noted, value) }

func (p *fakePage) Chosen(_ context.Context, index int) ([]string, error) {
	if index == quantityField {
		return []string{p.Control(index).Value}, nil
	}
	return p.chosen, nil
}

func (p *fakePage) TextAt(_ context.Context, mouse wire.Mouse) ([]outline.Control, int, error) {
	equals := []outline.Control{{Index: 99, Role: "text", Name: "+"}, {Index: plusText, Role: "text", Name: "+"}}
	return equals, int(mouse.X / 100), nil
}

func (p *fakePage) Look(context.Context) (*outline.Page, error) {
	return &outline.Page{Controls: slices.Clone(p.Controls)}, nil
}

func (p *fakePage) ControlAt(_ context.Context, mouse *wire.Mouse) (int, error) {
	if mouse == nil {
		return p.focus, nil
	}
	return int(mouse.X / 100), nil
}

func (p *fakePage) Perform(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	if effect := p.effect; effect != nil {
		p.effect = nil
		defer effect(p)
	}
	if mouse := gesture.Mouse; mouse != nil && mouse.Action == wire.GestureDown {
		p.focus, _ = p.ControlAt(ctx, mouse)
		return p.press()
	}
	if field := p.Control(p.focus); field != nil && (subject{Control: *field}).takesText() {
		field.Value = edited(field.Value, gesture)
	}
	return nil, nil
}

func (p *fakePage) press() (*wire.Menu, error) {
	switch p.focus {
	case refusedButton:
		return nil, errors.New("forbidden")
	case sizeSelect:
		return &wire.Menu{Options: []wire.MenuOption{{Label: "Small"}, {Label: "Large"}}}, nil
	case dateField:
		return &wire.Menu{Picker: &wire.Picker{Type: "date"}}, nil
	case addButton:
		name := p.Control(nameField)
		result := outline.Control{Index: resultLink, Role: "link", Name: "Open " + name.Value}
		name.Value = ""
		p.Controls = append(p.Controls, result)
	}
	return nil, nil
}

func edited(value string, gesture wire.Gesture) string {
	switch {
	case gesture.Pick != nil:
		return *gesture.Pick
	case gesture.Key == nil:
		return value + gesture.Text + gesture.Paste
	case gesture.Key.Key == "Backspace":
		return value[:len(value)-1]
	}
	return value + gesture.Key.Text
}
