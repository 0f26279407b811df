package browser

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
)

const (
	// maxKeyByKey caps the text typed one key at a time, for masks that take nothing else.
	maxKeyByKey = 200
	// maxTypedLines is where typing gives way to pasting: Chromium lays the field out again for each line.
	maxTypedLines = 20
)

// typeInto replaces a field's text: at once, and key by key if the page does not take that.
func (a *action) typeInto(ctx context.Context, c *control, plan fillPlan) error {
	a.announceInput()
	var held string
	for _, keyByKey := range []bool{false, true} {
		var problem string
		if err := c.call(ctx, &problem, "selectContent"); err != nil {
			return err
		}
		if problem != "" {
			return c.fault("%s", problem)
		}
		err := a.enterText(ctx, c, keyByKey)
		if err == nil {
			err = c.call(ctx, &held, "held")
		}
		if errors.Is(err, errGone) {
			return nil // the page took the text and replaced the field
		}
		if err != nil {
			return err
		}
		if keeps(held, a.Text) || plan.How == "edit" || len(a.Text) > maxKeyByKey {
			break
		}
	}
	if plan.How == "type" {
		if err := c.call(ctx, &a.changesBefore, "commitTyping"); err != nil && !errors.Is(err, errGone) {
			return err
		}
	}
	a.verify = func(ctx context.Context) error { return a.checkText(ctx, c) }
	a.onlyTyped = plan.How == "type" && !plan.Suggests
	if plan.Suggests && a.Text != "" && a.Secret == nil {
		return a.takeSuggestion(ctx, c)
	}
	if plan.Answers {
		a.effectPatience = debouncePatience
	}
	return nil
}

// typeThrough replaces the text of an editor that takes its keys through the control c, which holds little or none of it.
func (a *action) typeThrough(ctx context.Context, c *control, editor element) error {
	b, t := a.browser, c.world.tab
	surface, err := b.describe(ctx, editor)
	if err != nil {
		return err
	}
	if err := a.permit(nil); err != nil {
		return err
	}
	if _, err := a.reach(ctx, surface, aimRequest{Typing: true}, anyLabels); err != nil {
		return err
	}
	a.announceInput()
	if err := c.call(ctx, new(bool), "takeFocus"); err != nil {
		return err
	}
	for _, key := range []string{"Control+a", "Backspace"} {
		stroke, _ := parseKeystroke(key) // both are valid
		if err := c.requireFocus(ctx); err != nil {
			return err
		}
		if err := b.strike(ctx, t, stroke); err != nil {
			return err
		}
	}
	if err := c.requireFocus(ctx); err != nil {
		return err
	}
	a.remark("This editor draws its own text, so check on the page that it took the value.")
	var pasted bool
	if err := c.call(ctx, &pasted, "offerPaste", a.Text); err != nil || pasted {
		return err
	}
	_, err = ask(ctx, t, t.session, input.InsertText, input.InsertTextParams{Text: a.Text})
	return goneIfRefused(err)
}

// requireFocus keeps keys from another control, to which the page may have moved the focus.
func (c *control) requireFocus(ctx context.Context) error {
	var focused bool
	if err := c.call(ctx, &focused, "hasFocus"); err != nil || focused {
		return err
	}
	return c.fault("does not keep the keyboard focus")
}

// takeSuggestion chooses the suggestion that is exactly what was typed, since many
// such fields forget their text unless one is chosen. Any other is the agent's to choose.
func (a *action) takeSuggestion(ctx context.Context, c *control) error {
	a.effectPatience = suggestionPatience
	if err := a.settle(ctx); err != nil {
		return err
	}
	var offered fillPlan
	if c.call(ctx, &offered, "findSuggestion", a.Text) != nil || offered.How == "none" {
		return nil // the text is typed, and the check that follows says whether it stuck
	}
	if offered.How != "click" || a.permit(offered.Labels) != nil {
		a.remark("Suggestions are open; click one if the field needs a choice.")
		return nil
	}
	option, err := a.browser.describe(ctx, element{c.world, offered.Target})
	if err != nil {
		return err
	}
	a.verify = nil // the field may now show its choice elsewhere
	a.remark("The suggestion '%s' was chosen.", option.Name)
	return a.clickOn(ctx, option)
}

// enterText types the action's text over the selection. The last character is always
// a real key, since suggestion lists and counters often listen for nothing else.
func (a *action) enterText(ctx context.Context, c *control, keyByKey bool) error {
	b, t := a.browser, c.world.tab
	if a.Text == "" || keyByKey {
		if err := b.strike(ctx, t, keystroke{Key: *keysByName()["backspace"]}); err != nil {
			return err
		}
	}
	bulk, keyed := a.Text, ""
	if last, size := utf8.DecodeLastRuneInString(a.Text); keyByKey && !strings.ContainsFunc(a.Text, unicode.IsControl) {
		bulk, keyed = "", a.Text
	} else if last < unicode.MaxASCII && unicode.IsPrint(last) && c.Input != "editor" {
		bulk, keyed = a.Text[:len(a.Text)-size], a.Text[len(a.Text)-size:]
	}
	if c.Input == "textarea" && strings.Count(bulk, "\n") > maxTypedLines {
		if err := c.call(ctx, new(bool), "paste", bulk); err != nil {
			return err
		}
	} else if bulk != "" {
		if _, err := ask(ctx, t, t.session, input.InsertText, input.InsertTextParams{Text: bulk}); err != nil {
			return goneIfRefused(err)
		}
	}
	for _, character := range keyed {
		// A page may move the focus as it is typed into, and the rest must not land in another control.
		var focused bool
		if err := c.call(ctx, &focused, "hasFocus"); err != nil || !focused {
			return err
		}
		if err := b.strike(ctx, t, keystrokeOf(character)); err != nil {
			return err
		}
	}
	return nil
}

func (a *action) checkText(ctx context.Context, c *control) error {
	var held string
	if err := c.call(ctx, &held, "held"); err != nil || keeps(held, a.Text) {
		return err
	}
	if c.Input == "editor" { // an editor may make each line a block of its own
		if first, _, several := strings.Cut(a.Text, "\n"); several && keeps(held, first) {
			return nil
		}
	}
	if c.Input == "password" || a.Secret != nil {
		return c.fault("did not keep the value: the page changed or refused it")
	}
	return c.fault("did not keep the value: it holds '%s'", held)
}

// keeps reports whether a field that holds `held` has taken `typed`,
// allowing for a mask's punctuation, prefix or padding, and for a change of case.
func keeps(held, typed string) bool {
	if strings.Join(strings.Fields(held), " ") == strings.Join(strings.Fields(typed), " ") {
		return true
	}
	if number, err := strconv.ParseFloat(typed, 64); err == nil && strings.ContainsAny(typed, ".-") {
		figure := strings.Map(func(r rune) rune { return keepIf(r, unicode.IsDigit(r) || r == '.' || r == '-') }, held)
		shown, err := strconv.ParseFloat(figure, 64)
		return err == nil && shown == number
	}
	essence := func(text string) string {
		return strings.Map(func(r rune) rune { return keepIf(unicode.ToLower(r), unicode.IsLetter(r) || unicode.IsDigit(r)) }, text)
	}
	const maxDressing = 3 // a country code, a currency or two decimals
	h, t := essence(held), essence(typed)
	return t != "" && (h == t || strings.Contains(h, t) && len(h)-len(t) <= maxDressing && len(held) > len(h))
}

// keepIf is for strings.Map, which drops a negative rune.
func keepIf(r rune, keep bool) rune {
	if keep {
		return r
	}
	return -1
}
