package browser

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxKeyByKey caps the text typed one key at a time, for masks that take nothing else.
	maxKeyByKey = 200
	// maxTypedLines is where typing gives way to pasting: Chromium lays the field out again for each line.
	maxTypedLines = 20
)

// typing is a fill that is done with the keyboard.
type typing filling

// typeValue replaces the text of a field or an editor.
func (f typing) typeValue(ctx context.Context) error {
	if f.plan.How == fillEdit { // an editor sets up its selection on a real click
		if err := errors.Join(clicking{f.action}.clickOn(ctx, f.field), f.settle(ctx)); err != nil {
			return err
		}
	}
	f.verify, f.onlyTyped = f.checkText, f.plan.How == fillType && !f.plan.Suggests
	if f.plan.Answers && !f.Brisk {
		f.effectPatience = debouncePatience
	}
	return ignoreGone(f.replaceText(ctx, f.Text)) // a field that is gone was taken with its text
}

// replaceText puts text in place of the field's: at once, and key by key if the page does not take that.
func (f typing) replaceText(ctx context.Context, text string) error {
	taken, err := f.enterAtOnce(ctx, text)
	if err == nil && !taken && f.plan.How != fillEdit && isTypable(text) {
		err = f.enterKeyByKey(ctx, text)
	}
	if err != nil || f.plan.How != fillType {
		return err
	}
	return f.field.call(ctx, &f.changesBefore, "commitTyping")
}

// isTypable reports whether text can be typed key by key, with no key that would act, as Enter and Tab do.
func isTypable(text string) bool {
	return len(text) <= maxKeyByKey && !strings.ContainsFunc(text, unicode.IsControl)
}

// selectContent focuses the field and selects its text, and with erase also deletes that. It returns the text.
func (f typing) selectContent(ctx context.Context, erase bool) (string, error) {
	var selected struct {
		Problem string `json:"problem"`
		Text    string `json:"text"`
	}
	if err := f.field.call(ctx, &selected, "selectContent"); err != nil {
		return "", err
	}
	if selected.Problem != "" {
		return "", f.field.fault("%s", selected.Problem)
	}
	// In a field that is empty, Backspace would remove the choice or the character before it.
	if !erase || selected.Text == "" && f.field.Input != "editor" {
		return selected.Text, nil
	}
	return selected.Text, f.field.world.tab.pressKey(ctx, namedKey("backspace"))
}

// enterAtOnce inserts text over all that the field holds, and reports whether the page took it. The
// last character is a real key, since suggestion lists and counters often listen for nothing else.
func (f typing) enterAtOnce(ctx context.Context, text string) (taken bool, err error) {
	before, err := f.selectContent(ctx, text == "")
	if err != nil {
		return false, err
	}
	bulk, keyed := text, ""
	last, size := utf8.DecodeLastRuneInString(text)
	if last < unicode.MaxASCII && unicode.IsPrint(last) && f.field.Input != "editor" {
		bulk, keyed = text[:len(text)-size], text[len(text)-size:]
	}
	if err := f.insert(ctx, bulk); err != nil {
		return false, err
	}
	if bulk != "" && keyed != "" && isTypable(text) {
		// A page that takes only keys would get the last character ahead of the others.
		held, err := f.field.held(ctx)
		if err != nil || held == before && !keeps(held, bulk) && !f.pageShows(ctx, bulk) {
			return false, err
		}
	}
	if err := f.field.typeKeys(ctx, keyed); err != nil {
		return false, err
	}
	held, err := f.field.held(ctx)
	return keeps(held, text) || held == "" && f.pageShows(ctx, text), err
}

func (f typing) enterKeyByKey(ctx context.Context, text string) error {
	// What is left in a field that only catches keys has been taken, and Backspace would take it back.
	if _, err := f.selectContent(ctx, f.plan.How == fillType); err != nil {
		return err
	}
	return f.field.typeKeys(ctx, text)
}

func (f typing) insert(ctx context.Context, text string) error {
	if f.field.Input == "textarea" && strings.Count(text, "\n") > maxTypedLines {
		return f.field.call(ctx, new(bool), "paste", text)
	}
	return f.insertText(ctx, text)
}

func (f typing) insertText(ctx context.Context, text string) error {
	if text == "" {
		return nil
	}
	t := f.field.world.tab
	_, err := ask(ctx, t, t.session, input.InsertText, input.InsertTextParams{Text: text})
	return goneIfRefused(err)
}

// typeKeys presses a key for each character. A page may move the
// focus as it is typed into, and then the rest is kept from the other control.
func (e element) typeKeys(ctx context.Context, text string) error {
	for _, character := range text {
		var focused bool
		if err := e.call(ctx, &focused, "hasFocus"); err != nil || !focused {
			return err
		}
		if err := e.world.tab.pressKey(ctx, keystrokeOf(character)); err != nil {
			return err
		}
	}
	return nil
}

// typeIntoCatcher types into a field that nobody sees, such as a console's. What it
// holds says nothing of what the page took, so the text is typed only once.
func (f typing) typeIntoCatcher(ctx context.Context) error {
	f.verify = func(ctx context.Context) error {
		held, err := f.field.held(ctx)
		if err == nil && !keeps(held, f.Text) && !f.pageShows(ctx, f.Text) {
			f.note(wire.RemedyLook, "The keys were pressed, but neither the field nor the page's text has them")
		}
		return err
	}
	if f.Text != "" && isTypable(f.Text) {
		return ignoreGone(f.enterKeyByKey(ctx, f.Text))
	}
	_, err := f.enterAtOnce(ctx, f.Text)
	return ignoreGone(err)
}

// typeIntoCodeEditor replaces the text of an editor that takes its keys through a field, which holds little of it.
func (f typing) typeIntoCodeEditor(ctx context.Context) error {
	if err := f.field.call(ctx, new(bool), "takeFocus"); err != nil {
		return err
	}
	selectAll := keystrokeOf('a')
	selectAll.modifiers = modifierControl
	for _, key := range []keystroke{selectAll, namedKey("backspace")} {
		if err := f.requireFocus(ctx); err != nil {
			return err
		}
		if err := f.field.world.tab.pressKey(ctx, key); err != nil {
			return err
		}
	}
	if err := f.requireFocus(ctx); err != nil {
		return err
	}
	f.note("", "This editor draws its own text, so check on the page that it took the value")
	var pasted bool
	if err := f.field.call(ctx, &pasted, "offerPaste", f.Text); err != nil || pasted {
		return err
	}
	if err := errors.Join(f.watch(ctx, f.field.element, watchRequest{}), f.insertText(ctx, f.Text)); err != nil {
		return err
	}
	// A console may listen for keys alone. Then the text is still in its field, and the page has not changed.
	f.effectPatience = effectPatience
	if err := f.settle(ctx); err != nil {
		return err
	}
	held, err := f.field.held(ctx)
	isIgnored := held == f.Text && f.field.world.changesSeen == f.changesBefore && !filling(f).hasActed()
	if err != nil || !isIgnored || !isTypable(f.Text) {
		return ignoreGone(err)
	}
	return f.enterKeyByKey(ctx, f.Text)
}

// requireFocus keeps keys from another control, to which the page may have moved the focus.
func (f typing) requireFocus(ctx context.Context) error {
	var focused bool
	if err := f.field.call(ctx, &focused, "hasFocus"); err != nil || focused {
		return err
	}
	return f.field.fault("does not keep the keyboard focus")
}

// typeParts types a date, a time or a code into its parts.
// If one does not keep its value, all get back what they had.
func (f typing) typeParts(ctx context.Context) error {
	var before []fieldPart
	if err := f.field.call(ctx, &before, "heldParts", f.plan.Parts); err != nil {
		return err
	}
	f.verify = func(ctx context.Context) error {
		var wrong string
		if err := f.field.call(ctx, &wrong, "partsUnlike", f.plan.Parts); err != nil || wrong == "" {
			return err
		}
		if err := errors.Join(f.enterParts(ctx, before), f.settle(ctx)); err != nil {
			return err
		}
		return f.notKept(wrong, true)
	}
	return f.enterParts(ctx, f.plan.Parts)
}

func (f typing) enterParts(ctx context.Context, parts []fieldPart) error {
	t := f.field.world.tab
	for _, part := range parts {
		e := element{f.field.world, part.ID}
		var took bool
		if err := e.call(ctx, &took, "focusPart"); err != nil || !took {
			return ignoreGone(err) // the check that follows says what is missing
		}
		// The page selects the part's text a frame after it has got the focus.
		if _, err := (settling{f.action}).nextFrame(ctx, t); err != nil {
			return err
		}
		if part.Keys == "" {
			if err := t.pressKey(ctx, namedKey("delete")); err != nil {
				return err
			}
		}
		if err := e.typeKeys(ctx, part.Keys); err != nil {
			return ignoreGone(err)
		}
	}
	return nil
}

// pageShows reports whether the page has taken text out of the field and shows it, as a tag or a line.
func (f typing) pageShows(ctx context.Context, text string) bool {
	var shown bool
	return f.field.world.call(ctx, &shown, "journalShows", text) == nil && shown
}

// checkText fails a fill whose field does not hold the value, and puts back what it held before.
func (f typing) checkText(ctx context.Context) error {
	held, err := f.field.held(ctx)
	if err != nil || keeps(held, f.Text) {
		return err
	}
	// An editor may make each line a block of its own.
	firstLine, _, hasSeveral := strings.Cut(f.Text, "\n")
	if f.field.Input == "editor" && hasSeveral && keeps(held, firstLine) {
		return nil
	}
	if held == "" && f.pageShows(ctx, f.Text) {
		f.note("", "The page took the text out of the field, and shows it")
		return nil
	}
	return f.notKept(held, f.plan.How == fillType && f.restore(ctx, held))
}

func (f typing) notKept(held string, restored bool) error {
	problem := fmt.Sprintf("did not keep the value: the page made it '%s'", held)
	if f.field.Input == "password" || f.Secret != nil {
		problem = "did not keep the value: the page changed or refused it"
	}
	if restored {
		problem += ", so its old value was put back"
	}
	return f.field.fault("%s", problem)
}

// restore reports whether the field had to be given its old value, and took it.
func (f typing) restore(ctx context.Context, held string) bool {
	var before string
	if f.field.call(ctx, &before, "heldBeforeFill") != nil || before == held {
		return false
	}
	if errors.Join(f.replaceText(ctx, before), f.settle(ctx)) != nil {
		return false
	}
	now, err := f.field.held(ctx)
	return err == nil && now == before
}

// keeps reports whether a field that holds `held` has taken `typed`,
// allowing for a mask's punctuation, prefix or padding, and for a change of case.
func keeps(held, typed string) bool {
	if strings.Join(strings.Fields(held), " ") == strings.Join(strings.Fields(typed), " ") {
		return true
	}
	if number, err := strconv.ParseFloat(typed, 64); err == nil && strings.ContainsAny(typed, ".-") {
		figure := only(held, func(r rune) bool { return unicode.IsDigit(r) || r == '.' || r == '-' })
		shown, err := strconv.ParseFloat(figure, 64)
		return err == nil && shown == number
	}
	essence := func(text string) string {
		return only(strings.ToLower(text), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	}
	const maxDressing = 3 // a country code, a currency or two decimals
	h, t := essence(held), essence(typed)
	isDressed := strings.Contains(h, t) && len(h)-len(t) <= maxDressing && len(held) > len(h)
	return t != "" && (h == t || isDressed)
}

// only returns the characters of text for which keep is true.
func only(text string, keep func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !keep(r) }), "")
}
