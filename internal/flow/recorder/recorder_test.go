package recorder

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
)

// Each control stands at 100 times its index from the left.
const (
	nowhere = iota
	nameField
	notesField
	wrapBox
	firstEdit
	secondEdit
	refusedButton
)

// A desk is a page on which a press takes the focus.
type desk struct{ focus int }

func (*desk) Look(context.Context) (*outline.Page, error) {
	return &outline.Page{Controls: []outline.Control{
		{Index: nameField, Role: "textbox", Name: "Name", Input: "text"},
		{Index: notesField, Role: "textbox", Name: "Notes", Input: "textarea"},
		{Index: wrapBox, Role: "checkbox", Name: "Wrap", Input: "checkbox", States: []string{"checked"}},
		{Index: firstEdit, Role: "button", Name: "Edit"},
		{Index: secondEdit, Role: "button", Name: "Edit"},
		{Index: refusedButton, Role: "button", Name: "Delete"},
	}}, nil
}

func (d *desk) ControlAt(_ context.Context, mouse *wire.Mouse) (int, error) {
	if mouse == nil {
		return d.focus, nil
	}
	return int(mouse.X / 100), nil
}

func (d *desk) Perform(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	if gesture.Mouse != nil && gesture.Mouse.Action == wire.GestureDown {
		if d.focus, _ = d.ControlAt(ctx, gesture.Mouse); d.focus == refusedButton {
			return nil, errors.New("forbidden")
		}
	}
	return nil, nil
}

func drag(from, to, clicks int) []wire.Gesture {
	return []wire.Gesture{
		{Mouse: &wire.Mouse{Action: wire.GestureDown, X: float64(100 * from), Clicks: clicks}},
		{Mouse: &wire.Mouse{Action: wire.GestureUp, X: float64(100 * to), Clicks: clicks}},
	}
}

func click(control int) []wire.Gesture { return drag(control, control, 1) }

func keys(names ...string) (gestures []wire.Gesture) {
	for _, name := range names {
		key := &wire.Keystroke{Action: wire.GestureDown, Key: name}
		if len(name) == 1 {
			key.Text = name
		}
		gestures = append(gestures, wire.Gesture{Key: key})
	}
	return gestures
}

func TestGesturesBecomeSteps(t *testing.T) {
	for want, gestures := range map[string][]wire.Gesture{
		"- fill: textbox 'Name'\nvalue: ${FLOW_NAME}\n- press: Enter\nin: textbox 'Name'": slices.Concat(
			click(nameField), keys("Shift", "Z", "ArrowLeft", "q"), []wire.Gesture{{Text: "Zq7"}}, keys("Enter")),
		"- fill: textbox 'Notes'\nvalue: ${FLOW_NOTES}": slices.Concat(click(notesField), keys("Z", "Enter", "q", "Tab")),
		"- uncheck: checkbox 'Wrap'":                    slices.Concat(click(nowhere), keys("Z"), click(refusedButton), click(wrapBox)),
		"- accept: ${FLOW_THE_PROMPT}\n- back":          {{Answer: &wire.DialogAnswer{Accept: true, Text: "Zq7"}}, {History: "back"}},

		"- click: {role: button, name: Edit, nth: 2}\ndouble: true":       slices.Concat(click(secondEdit), drag(secondEdit, secondEdit, 2)),
		"- drag: {role: button, name: Edit, nth: 1}\nto: textbox 'Notes'": drag(firstEdit, notesField, 1),
	} {
		recorder := New(&desk{})
		for _, gesture := range gestures {
			_, _ = recorder.Perform(t.Context(), gesture)
		}
		recorded := recorder.Flow("https://example.com")
		recorded.ExpectText("Done")
		text, err := recorded.Marshal()
		_, steps, _ := strings.Cut(string(text), "steps:")
		if err != nil || !slices.Equal(strings.Fields(steps), strings.Fields(want)) {
			t.Errorf("got %v\n%s\nwant\n%s", err, text, want)
		}
	}
}
