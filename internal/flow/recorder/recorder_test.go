package recorder

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/wire"
)

const startURL = "https://example.com"

// A hand works a [fakePage] through a recorder.
type hand struct {
	t        *testing.T
	page     *fakePage
	recorder *Recorder
}

func newHand(t *testing.T) *hand {
	page := newFakePage()
	return &hand{t, page, New(page)}
}

func (h *hand) do(gesture wire.Gesture) *hand {
	_, _ = h.recorder.Perform(h.t.Context(), gesture) // a refusal shows in the steps
	return h
}

func (h *hand) mouse(action string, control, clicks int) *hand {
	return h.do(wire.Gesture{Mouse: &wire.Mouse{Action: action, X: float64(100 * control), Clicks: clicks}})
}

func (h *hand) down(control int) *hand  { return h.mouse(wire.GestureDown, control, 1) }
func (h *hand) up(control int) *hand    { return h.mouse(wire.GestureUp, control, 1) }
func (h *hand) click(control int) *hand { return h.down(control).up(control) }

func (h *hand) keys(names string) *hand {
	for name := range strings.FieldsSeq(names) {
		key := &wire.Keystroke{Action: wire.GestureDown, Key: name}
		if len(name) == 1 {
			key.Text = name
		}
		h.do(wire.Gesture{Key: key})
	}
	return h
}

// sets has the next gesture change a field.
func (h *hand) sets(field int, value string) *hand {
	h.page.effect = func(p *fakePage) { p.Control(field).Value = value }
	return h
}

// stalls has the next gesture start a load that does not end.
func (h *hand) stalls() *hand {
	h.page.effect = func(p *fakePage) { p.stalled = true }
	return h
}

// steps gives the recording in one line, with the default of each variable that has one.
func (h *hand) steps() string {
	recorded := h.recorder.Flow(h.t.Context(), startURL)
	var lines []string
	for _, s := range recorded.Steps {
		line := s.String()
		if slices.Contains([]flow.Action{flow.Fill, flow.Select, flow.Accept}, s.Action) && s.Text != "" {
			line += " = " + s.Text
		}
		if s.Double {
			line += " twice"
		}
		lines = append(lines, line)
	}
	text := strings.Join(lines, "; ")
	for _, v := range recorded.Variables {
		if v.Default != nil {
			text = strings.ReplaceAll(text, "${"+v.Name+"}", v.Name+":"+*v.Default)
		}
	}
	return text
}

type recording struct {
	work func(*hand)
	want string
}

func checkRecordings(t *testing.T, rows map[string]recording) {
	for name, row := range rows {
		h := newHand(t)
		row.work(h)
		if got := h.steps(); got != row.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, row.want)
		}
	}
}

const fillName = "fill textbox 'Name' = ${FLOW_NAME}"

func TestGesturesBecomeSteps(t *testing.T) {
	checkRecordings(t, map[string]recording{
		"typing": {
			func(h *hand) {
				h.click(nameField).keys("Shift Z ArrowLeft q").do(wire.Gesture{Paste: "7"}).keys("Enter")
			},
			fillName + "; press Enter in textbox 'Name'",
		},
		"lines": {
			func(h *hand) { h.click(notesField).keys("Z Enter q Tab") },
			"fill textbox 'Notes' = ${FLOW_NOTES}",
		},
		"what does nothing": {
			func(h *hand) { h.click(nowhere).keys("Z").click(refusedButton).click(outsideLink).click(wrapBox) },
			"uncheck checkbox 'Wrap'",
		},
		"a double click": {
			func(h *hand) {
				h.click(secondEdit).mouse(wire.GestureDown, secondEdit, 2).mouse(wire.GestureUp, secondEdit, 2)
			},
			"click button 'Edit' (nth: 2) twice",
		},
		"a drag": {
			func(h *hand) { h.down(firstEdit).up(notesField) },
			"drag button 'Edit' (nth: 1) to textbox 'Notes'",
		},
		"prompts": {
			func(h *hand) {
				h.do(wire.Gesture{Answer: &wire.DialogAnswer{Accept: true, Text: "Zq7"}})
				h.do(wire.Gesture{Answer: &wire.DialogAnswer{Accept: true, Text: "Untitled", Unchanged: true}})
				h.do(wire.Gesture{History: "back"})
			},
			"accept = ${FLOW_THE_PROMPT}; accept; back",
		},
		"an address that hangs": {
			func(h *hand) {
				h.stalls().do(wire.Gesture{Address: startURL + "/hangs"}).do(wire.Gesture{Address: startURL + "/cart"})
			},
			"navigate /cart",
		},
	})
}

func TestAFieldKeepsTheValueItEndsWith(t *testing.T) {
	const three = "fill spinbutton 'Quantity' = FLOW_QUANTITY:3"
	checkRecordings(t, map[string]recording{
		"by its arrows": {
			func(h *hand) {
				h.sets(quantityField, "2").click(quantityField).sets(quantityField, "3").click(quantityField)
			},
			three,
		},
		"by an arrow that then loads a page": {
			func(h *hand) { h.sets(quantityField, "3").down(quantityField).stalls().up(quantityField) },
			three,
		},
		"by the arrow keys": {
			func(h *hand) { h.click(quantityField).sets(quantityField, "3").keys("ArrowUp") },
			three,
		},
		"by the wheel": {
			func(h *hand) {
				h.click(quantityField).sets(quantityField, "3").mouse(wire.GestureWheel, quantityField, 0)
			},
			three,
		},
		"by something that is no control": {
			func(h *hand) { h.down(nowhere).sets(quantityField, "3").up(nowhere).click(addButton) },
			three + "; click button 'Add'",
		},
		"by plain text, where a flow cannot set the field": {
			func(h *hand) { h.click(plusText).down(plusText).sets(totalField, "2").up(plusText) },
			"click text '+' (nth: 2)",
		},
		"by a button, which a replay presses too": {
			func(h *hand) { h.down(firstEdit).sets(quantityField, "3").up(firstEdit) },
			"click button 'Edit' (nth: 1)",
		},
		"by typing elsewhere, which a replay does too": {
			func(h *hand) { h.click(nameField).sets(slugField, "z").keys("Z Tab") },
			fillName,
		},
		"in a list box": {
			func(h *hand) {
				h.page.chosen = []string{"Ham, smoked", "Egg"}
				h.sets(toppingsList, "Egg").click(toppingsList)
				h.sets(toppingsList, "Ham, smoked, Egg").click(toppingsList)
			},
			`select listbox 'Toppings' = ["Ham, smoked","Egg"]`,
		},
		"in a list box that then loads a page": {
			func(h *hand) { h.sets(toppingsList, "Egg").down(toppingsList).stalls().up(toppingsList) },
			"select listbox 'Toppings' = Egg",
		},
		"from a select's list": {
			func(h *hand) { h.click(sizeSelect).stalls().do(wire.Gesture{Choice: new(1)}) },
			"select combobox 'Size' = Large",
		},
		"in a picker": {
			func(h *hand) { h.click(dateField).do(wire.Gesture{Pick: new("2031-03-01")}) },
			"fill date 'Day' = FLOW_DAY:2031-03-01",
		},
		"emptied": {
			func(h *hand) { h.click(slugField).keys("Backspace") },
			"fill textbox 'Slug'",
		},
		"a paste that is spread over boxes": {
			func(h *hand) {
				h.click(nameField)
				h.page.effect = func(p *fakePage) { p.Control(nameField).Value, p.Control(notesField).Value = "4", "2" }
				h.do(wire.Gesture{Paste: "42"})
			},
			fillName + "; fill textbox 'Notes' = ${FLOW_NOTES}",
		},
	})
}

func TestACorrectionMakesNoSecondVariable(t *testing.T) {
	checkRecordings(t, map[string]recording{
		"after another field": {
			func(h *hand) { h.click(nameField).keys("A").click(notesField).keys("B").click(nameField).keys("d") },
			fillName + "; fill textbox 'Notes' = ${FLOW_NOTES}",
		},
		"after a button": {
			func(h *hand) { h.click(nameField).keys("A").click(firstEdit).click(nameField).keys("Backspace E") },
			fillName + "; click button 'Edit' (nth: 1); " + fillName,
		},
		"but a new entry does": {
			func(h *hand) { h.click(nameField).keys("A").click(addButton).click(nameField).keys("B") },
			fillName + "; click button 'Add'; fill textbox 'Name' = ${FLOW_NAME_2}",
		},
	})
}

func TestNothingTypedIsKept(t *testing.T) {
	checkRecordings(t, map[string]recording{
		"in a number that is then stepped": {
			func(h *hand) { h.click(quantityField).keys("7 7").sets(quantityField, "178").keys("ArrowUp") },
			"fill spinbutton 'Quantity' = ${FLOW_QUANTITY}",
		},
		"in a field that the page copies it to": {
			func(h *hand) { h.click(nameField).keys("Z q 7").down(nowhere).sets(slugField, "zq7").up(nowhere) },
			fillName + "; fill textbox 'Slug' = ${FLOW_SLUG}",
		},
		"in the name of a new control": {
			func(h *hand) { h.click(nameField).keys("A d d").click(addButton).click(resultLink) },
			fillName + "; click button 'Add'; click link 'Open ${FLOW_NAME}'",
		},
		"nor a token in an address": {
			func(h *hand) { h.do(wire.Gesture{Address: startURL + "/a?token=Zq7"}) },
			"navigate /a?token=${FLOW_TOKEN}",
		},
	})
	h := newHand(t).click(nameField).keys("Z q 7").down(addButton)
	if !slices.Equal(h.page.noted, []string{"Zq7"}) {
		t.Errorf("before the press, the record had learnt %q", h.page.noted)
	}
}

func TestAChangeThatCannotBeRecordedIsSaid(t *testing.T) {
	h := newHand(t).down(nowhere).sets(totalField, "2")
	_, err := h.recorder.Perform(t.Context(), wire.Gesture{Mouse: &wire.Mouse{Action: wire.GestureUp}})
	if !errors.Is(err, errUnnamed) {
		t.Errorf("the person is told %v", err)
	}
}

func TestAStepCanBeRemoved(t *testing.T) {
	h := newHand(t)
	var shown []Line
	h.recorder.OnChange(func(lines []Line) { shown = lines })
	h.click(nameField).keys("Z").click(wrapBox)
	h.recorder.Remove(shown[0].ID)
	if got := h.steps(); got != "uncheck checkbox 'Wrap'" || len(shown) != 1 {
		t.Errorf("the flow has %q, and the view %v", got, shown)
	}
}
