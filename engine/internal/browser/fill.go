package browser

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxSliderSteps caps the arrow keys spent on a custom slider.
const maxSliderSteps = 300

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
	case "relay":
		return a.typeThrough(ctx, c, element{c.world, plan.Target})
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
		// A list may be in the document for some frames before it unfolds.
		for giveUp := time.Now().Add(suggestionPatience); plan.How == "open" && time.Now().Before(giveUp); {
			plan = fillPlan{}
			if err := errors.Join(a.settle(ctx), c.call(ctx, &plan, "findOption", a.Text)); err != nil {
				return err
			}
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
