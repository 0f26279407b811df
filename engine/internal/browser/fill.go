package browser

import (
	"context"
	"errors"
	"math"
	"slices"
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
	// maxSliderSteps caps the arrow keys spent on a custom slider.
	maxSliderSteps = 300
)

// A fillPlan is that of fill.js.
type fillPlan struct {
	How      string  `json:"how"`
	Target   int     `json:"target"`
	Labels   []label `json:"labels"`
	Problem  string  `json:"problem"`
	Suggests bool    `json:"suggests"`
	Answers  bool    `json:"answers"`
	Password bool    `json:"password"`
	Origin   string  `json:"origin"`
}

func (a *action) fill(ctx context.Context) error {
	c, err := a.target(ctx)
	if err != nil {
		return err
	}
	var plan fillPlan
	if err := c.call(ctx, &plan, "planFill", a.Text); err != nil {
		return err
	}
	if plan.Problem != "" {
		return c.fault("%s", plan.Problem)
	}
	if err := a.permitSecret(c, plan); err != nil {
		return err
	}
	switch plan.How {
	case "none":
		a.remark("It was so already.")
		return nil
	case "click":
		return a.toggle(ctx, element{c.world, plan.Target})
	case "open":
		return a.choose(ctx, c)
	}
	if err := a.permit(plan.Labels); err != nil {
		return err
	}
	if _, err := a.reach(ctx, c, aimRequest{Typing: true}, anyLabels); err != nil {
		return err
	}
	switch plan.How {
	case "assign":
		return a.assign(ctx, c)
	case "step":
		return a.step(ctx, c)
	case "edit": // an editor sets up its selection on a real click
		if err := errors.Join(a.clickOn(ctx, c), a.settle(ctx)); err != nil {
			return err
		}
	}
	return a.typeInto(ctx, c, plan)
}

func (a *action) permitSecret(c *control, plan fillPlan) error {
	switch {
	case a.Secret == nil:
		return nil
	case !slices.Contains(a.Secret.Origins, plan.Origin):
		return c.fault("is in a frame of %s, and the profile does not let that origin have this secret", plan.Origin)
	case plan.How != "type" || !plan.Password && !a.Secret.AnyField:
		return c.fault("is not a password field, and the profile lets this secret be typed only into one")
	}
	return nil
}

// toggle clicks a checkbox or radio that is not as it should be.
func (a *action) toggle(ctx context.Context, e element) error {
	c, err := a.browser.describe(ctx, e)
	if err != nil {
		return err
	}
	a.outcome.Control, a.verify = &c.Control, c.toggles(ctx)
	return a.clickOn(ctx, c)
}

// choose picks an option of a list that the page draws itself, opening the list if need be.
func (a *action) choose(ctx context.Context, c *control) error {
	var plan fillPlan
	if err := c.call(ctx, &plan, "findOption", a.Text); err != nil {
		return err
	}
	if plan.How == "open" {
		a.effectPatience = suggestionPatience
		if err := a.clickOn(ctx, c); err != nil {
			return err
		}
		plan = fillPlan{}
		if err := errors.Join(a.settle(ctx), c.call(ctx, &plan, "findOption", a.Text)); err != nil {
			return err
		}
	}
	switch plan.How {
	case "none":
		return nil
	case "click":
		option, err := a.browser.describe(ctx, element{c.world, plan.Target})
		if err != nil {
			return err
		}
		return a.clickOn(ctx, option)
	case "open":
		a.failure = c.fault("was clicked but shows no options that are marked as such; click the one you want")
	default:
		a.failure = c.fault("%s", plan.Problem)
	}
	return nil
}

func (a *action) assign(ctx context.Context, c *control) error {
	a.announceInput()
	var assigned string
	if err := c.call(ctx, &assigned, "assign", a.Text); err != nil && !errors.Is(err, errGone) {
		return err
	}
	a.verify = func(ctx context.Context) error {
		var held string
		if err := c.call(ctx, &held, "held"); err != nil || held == assigned {
			return err
		}
		return c.fault("did not keep the value: the page set it to '%s'", held)
	}
	return nil
}

// step moves a custom slider with the arrow keys.
func (a *action) step(ctx context.Context, c *control) error {
	wanted, err := strconv.ParseFloat(strings.TrimSpace(a.Text), 64)
	if err != nil {
		return c.fault("takes a number")
	}
	a.announceInput()
	if err := c.call(ctx, new(bool), "takeFocus"); err != nil {
		return err
	}
	held, distance := "", math.Inf(1)
	for range maxSliderSteps {
		if err := c.call(ctx, &held, "held"); err != nil {
			return err
		}
		now, _ := strconv.ParseFloat(held, 64) // none is 0
		if now == wanted {
			return nil
		}
		if math.Abs(now-wanted) >= distance {
			break
		}
		key := "arrowup"
		if distance = math.Abs(now - wanted); now > wanted {
			key = "arrowdown"
		}
		if err := a.browser.strike(ctx, c.world.tab, keystroke{Key: *keysByName()[key]}); err != nil {
			return err
		}
	}
	a.failure = c.fault("cannot be moved to that value with the arrow keys; it stopped at '%s'", held)
	return nil
}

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

// takeSuggestion chooses the suggestion that is exactly what was typed, since many
// such fields forget their text unless one is chosen. Any other is the agent's to choose.
func (a *action) takeSuggestion(ctx context.Context, c *control) error {
	a.effectPatience = suggestionPatience
	if err := a.settle(ctx); err != nil {
		return err
	}
	var offered fillPlan
	if c.call(ctx, &offered, "findSuggestion", a.Text) != nil || offered.How == "none" {
		return nil //nolint:nilerr // the text is typed, and the check that follows says whether it stuck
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
