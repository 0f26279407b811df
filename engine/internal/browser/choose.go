package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// choosing is a fill that picks options from a list that the page draws itself.
type choosing filling

// An offer is what options.js finds for one value.
type offer struct {
	// How is fillByClick for the option Target, fillNothing if that is chosen already, and otherwise empty.
	How    fillWay `json:"how"`
	Target int     `json:"target"`
	Labels []label `json:"labels"`
	// Options lists those on show, or is empty.
	Options string `json:"options"`
	// Choices has the items of a value with commas, if it names no option and the list takes several.
	Choices []string `json:"choices"`
	// Disabled is true when the option for the value cannot be chosen.
	Disabled bool `json:"disabled"`
	// Searches is true for a search box, in which choosing would run the search.
	Searches bool `json:"searches"`
}

// chooseFromList fills a list that opens on a click.
func (f choosing) chooseFromList(ctx context.Context) error {
	if len(f.plan.Choices) > 0 {
		return f.chooseEach(ctx, f.plan.Choices, f.openAndFind)
	}
	found, err := f.openAndFind(ctx, f.Text)
	switch {
	case err != nil:
		return err
	case len(found.Choices) > 0:
		return f.chooseEach(ctx, found.Choices, f.openAndFind)
	case found.How == "":
		return f.giveUp(ctx, f.Text, found, nil)
	}
	return f.take(ctx, found)
}

// chooseByTyping fills a field that answers typing with suggestions. Many such fields forget their text unless
// one is chosen, so the one that is exactly the value is. Any other is the agent's to choose.
func (f choosing) chooseByTyping(ctx context.Context) error {
	if len(f.plan.Choices) > 0 {
		return f.chooseEach(ctx, f.plan.Choices, f.typeAndFind)
	}
	found, err := f.typeAndSee(ctx, f.Text, "findSuggestion")
	f.verify = typing(f).checkText
	switch {
	case errors.Is(err, errGone):
		return nil // the page took the text and replaced the field
	case err != nil:
		return err
	case len(found.Choices) > 0:
		f.verify, f.plan.Choices = nil, found.Choices
		return f.chooseEach(ctx, found.Choices, f.typeAndFind)
	case found.Disabled:
		return f.giveUp(ctx, f.Text, found, nil)
	case found.How != "" && !found.Searches && f.permit(found.Labels) == nil:
		return f.take(ctx, found)
	case found.Options != "":
		f.outcome.Unchosen = true
		f.note("", "Suggestions are open, and none is chosen; click one if the field needs a choice")
	case !found.Searches:
		return f.requireKeptText(ctx)
	}
	return nil
}

// requireKeptText leaves a field that suggested nothing, to see whether it takes text that is no option.
func (f choosing) requireKeptText(ctx context.Context) error {
	held, err := f.heldOnceLeft(ctx)
	if err != nil {
		return ignoreGone(err)
	}
	if !keeps(held, f.Text) && !typing(f).pageShows(ctx, f.Text) {
		f.verify = nil
		problem := "offers no option like that, and forgets text that is not chosen from its list"
		if strings.Contains(f.Text, ",") {
			problem += "; for several options, give a JSON list"
		}
		f.failure = f.field.fault("%s", problem)
		return nil
	}
	return ignoreGone(f.field.call(ctx, new(bool), "takeFocus"))
}

// heldOnceLeft returns what the field holds after it has lost the focus, which is when it forgets a mere search.
func (f choosing) heldOnceLeft(ctx context.Context) (string, error) {
	if err := errors.Join(f.field.call(ctx, new(bool), "dropFocus"), f.settle(ctx)); err != nil {
		return "", err
	}
	return f.field.held(ctx)
}

// A finder brings the option for a value into sight.
type finder func(ctx context.Context, value string) (offer, error)

func (f choosing) chooseEach(ctx context.Context, values []string, find finder) error {
	for i, value := range values {
		found, err := find(ctx, value)
		if err != nil {
			return err
		}
		if found.How == "" {
			return f.giveUp(ctx, value, found, values[:i])
		}
		if err := errors.Join(f.take(ctx, found), f.settle(ctx)); err != nil {
			return err
		}
		if f.verify != nil {
			f.failure, f.verify = f.verify(ctx), nil
		}
		if f.failure != nil {
			return nil
		}
	}
	return f.closeList(ctx)
}

func (f choosing) openAndFind(ctx context.Context, value string) (found offer, err error) {
	if err := f.field.call(ctx, &found, "findOption", value); err != nil || found.Options != "" {
		return found, err
	}
	f.effectPatience = suggestionPatience
	if err := (clicking{f.action}).clickOn(ctx, f.field); err != nil {
		return found, err
	}
	// A list may be in the document for some frames before it unfolds.
	for giveUp := time.Now().Add(suggestionPatience); found.Options == "" && isToCome(giveUp); {
		found = offer{}
		if err := errors.Join(f.settle(ctx), f.field.call(ctx, &found, "findOption", value)); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (f choosing) typeAndFind(ctx context.Context, value string) (offer, error) {
	return f.typeAndSee(ctx, value, "findOption")
}

// typeAndSee types a value, waits for the list, and asks a function of api.js what it offers.
func (f choosing) typeAndSee(ctx context.Context, value, lookup string) (found offer, err error) {
	if err := typing(f).replaceText(ctx, value); err != nil {
		return found, err
	}
	f.effectPatience = suggestionPatience
	giveUp := time.Now().Add(suggestionPatience)
	// A list may open at once with the options it had, or with none, and get the right ones after a pause.
	for changed := true; changed; {
		found = offer{}
		if err := errors.Join(f.settle(ctx), f.field.call(ctx, &found, lookup, value)); err != nil {
			return found, err
		}
		if found.How != "" || found.Disabled || !isToCome(giveUp) {
			break
		}
		t := f.field.world.tab
		changed, err = f.field.world.awaitChange(ctx, time.Until(giveUp), func() bool {
			return settling{f.action}.isBusy(t)
		})
	}
	return found, err
}

// take clicks the option that was found, and has the action check that the field got it.
func (f choosing) take(ctx context.Context, found offer) error {
	f.verify = nil
	if found.How == fillNothing {
		return f.closeList(ctx)
	}
	option, err := f.reader.describe(ctx, element{f.field.world, found.Target})
	if err != nil {
		return err
	}
	isOnlyChoice := f.plan.Suggests && len(f.plan.Choices) == 0
	if err := (clicking{f.action}).clickOn(ctx, option); err != nil {
		return err
	}
	f.verify = func(ctx context.Context) error {
		err := ignoreGone(f.checkChoice(ctx, option))
		if err == nil && isOnlyChoice {
			f.note("", "The suggestion '%s' was chosen", option.Name)
		}
		return err
	}
	return nil
}

func (f choosing) checkChoice(ctx context.Context, option *control) error {
	var ignored bool
	if err := f.field.call(ctx, &ignored, "ignoredChoice", option.id); err != nil || !ignored {
		return err
	}
	if f.plan.How == fillType {
		if held, err := f.heldOnceLeft(ctx); err != nil || keeps(held, option.Name) {
			return err
		}
	}
	return f.field.fault("did not take '%s' when that was clicked; the page may not allow it", option.Name)
}

// giveUp fails the fill for want of an option, and leaves the list closed and no search text in the field.
func (f choosing) giveUp(ctx context.Context, value string, found offer, chosen []string) error {
	problem := fmt.Sprintf("has no single option like that; its options are %s", found.Options)
	switch {
	case found.Disabled:
		problem = fmt.Sprintf("has the option '%s' disabled", value)
	case len(chosen) > 0 || len(f.plan.Choices) > 0:
		problem = fmt.Sprintf("has no single option like '%s'", value)
	case found.Options == "" && !f.plan.Suggests:
		problem = "was clicked but shows no options that are marked as such; click the one you want"
	case found.Options == "":
		problem = "offers no option like that"
	}
	if len(chosen) > 0 {
		problem += fmt.Sprintf("; '%s' was chosen before it", strings.Join(chosen, "', '"))
	}
	f.failure, f.verify = f.field.fault("%s", problem), nil
	if f.plan.How == fillType {
		var before string
		if err := f.field.call(ctx, &before, "heldBeforeFill"); err != nil {
			return ignoreGone(err)
		}
		if err := errors.Join(typing(f).replaceText(ctx, before), f.settle(ctx)); err != nil {
			return ignoreGone(err)
		}
	}
	return f.closeList(ctx)
}

// closeList closes a list that stays open, and would cover what is under it. Leaving
// the field comes first, since Escape may also close a dialog that the field is in.
func (f choosing) closeList(ctx context.Context) error {
	leave := func() error { return f.field.call(ctx, new(bool), "dropFocus") }
	escape := func() error { return f.field.world.tab.pressKey(ctx, namedKey("escape")) }
	for _, way := range []func() error{leave, escape} {
		var open bool
		if err := f.field.call(ctx, &open, "listIsOpen"); err != nil || !open {
			return ignoreGone(err)
		}
		if err := errors.Join(way(), f.settle(ctx)); err != nil {
			return ignoreGone(err)
		}
	}
	return nil
}
