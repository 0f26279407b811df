package browser

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/wire"
)

// maxSliderSteps caps the arrow keys spent on a custom slider.
const maxSliderSteps = 300

// A fillWay is how a control takes a value.
type fillWay string

const (
	fillNothing  fillWay = "none"   // it has the value already
	fillByClick  fillWay = "click"  // a checkbox, a radio or an option
	fillFromList fillWay = "open"   // a list that the page draws
	fillAssign   fillWay = "assign" // a select or a picker
	fillStep     fillWay = "step"   // a slider that the page draws
	fillType     fillWay = "type"   // a text field
	fillEdit     fillWay = "edit"   // editable content
	fillRelay    fillWay = "relay"  // a code editor that takes its keys through a hidden field
	fillKeys     fillWay = "keys"   // a hidden field whose keys the page shows elsewhere
	fillParts    fillWay = "parts"  // a date, a time or a code that is typed part by part
)

// A fillPlan is that of fill.js.
type fillPlan struct {
	How      fillWay     `json:"how"`
	Target   int         `json:"target"`
	Labels   []label     `json:"labels"`
	Problem  string      `json:"problem"`
	Remedy   wire.Remedy `json:"remedy"`
	Suggests bool        `json:"suggests"`
	Answers  bool        `json:"answers"`
	Password bool        `json:"password"`
	Origin   string      `json:"origin"`
	// Choices has the items of a value that is a list.
	Choices []string    `json:"choices"`
	Parts   []fieldPart `json:"parts"`
}

// A fieldPart is one part of a date, a time or a code, with the keys to type into it.
type fieldPart struct {
	ID   int    `json:"id"`
	Keys string `json:"keys"`
}

// filling is an action that gives a field a value.
type filling struct {
	*action
	field *control
	plan  fillPlan
}

func startFilling(ctx context.Context, a *action) error {
	field, err := a.target(ctx)
	if err != nil {
		return err
	}
	f := filling{action: a, field: field}
	if err := field.call(ctx, &f.plan, "planFill", a.Text); err != nil {
		return err
	}
	if f.plan.Problem != "" {
		return field.fault("%s", f.plan.Problem).With(f.plan.Remedy)
	}
	if err := f.permitSecret(); err != nil {
		return err
	}
	return f.fill(ctx)
}

func (f filling) permitSecret() error {
	switch {
	case f.Secret == nil:
		return nil
	case !slices.Contains(f.Secret.Origins, f.plan.Origin):
		const message = "is in a frame of %s, and the profile does not let that origin have this secret"
		return f.field.fault(message, f.plan.Origin)
	case !slices.Contains([]fillWay{fillType, fillKeys, fillParts}, f.plan.How), !f.plan.Password && !f.Secret.AnyField:
		return f.field.fault("is not a password field, and the profile lets this secret be typed only into one")
	}
	return nil
}

func (f filling) fill(ctx context.Context) error {
	switch f.plan.How {
	case fillNothing:
		f.note("", "It was so already")
		return nil
	case fillByClick:
		return f.toggle(ctx)
	case fillFromList:
		return choosing(f).chooseFromList(ctx)
	case fillAssign:
		return f.withField(ctx, f.field, f.assign)
	case fillStep:
		return f.withField(ctx, f.field, f.step)
	case fillType, fillEdit:
		if f.plan.Suggests && f.Text != "" && f.Secret == nil {
			return f.withField(ctx, f.field, choosing(f).chooseByTyping)
		}
		return f.withField(ctx, f.field, typing(f).typeValue)
	case fillKeys:
		return f.withTarget(ctx, typing(f).typeIntoCatcher)
	case fillParts:
		return f.withField(ctx, f.field, typing(f).typeParts)
	case fillRelay:
		return f.withTarget(ctx, typing(f).typeIntoCodeEditor)
	}
	return f.field.fault("takes no value")
}

// withTarget is withField for a field that the plan's target shows.
func (f filling) withTarget(ctx context.Context, enter func(context.Context) error) error {
	surface, err := f.reader.describe(ctx, element{f.field.world, f.plan.Target})
	if err != nil {
		return err
	}
	return f.withField(ctx, surface, enter)
}

// withField runs enter if the fill is permitted, and a person could reach the surface that shows the field.
func (f filling) withField(ctx context.Context, surface *control, enter func(context.Context) error) error {
	if err := f.permit(f.plan.Labels); err != nil {
		return err
	}
	if _, err := f.reach(ctx, surface, aimRequest{Typing: true}, anyLabels); err != nil {
		return err
	}
	if err := f.watch(ctx, f.field.element, watchRequest{}); err != nil {
		return err
	}
	return enter(ctx)
}

// held returns what a field really holds, a password too.
func (e element) held(ctx context.Context) (value string, err error) {
	err = e.call(ctx, &value, "held")
	return value, err
}

// toggle clicks a checkbox or radio that is not as it should be.
func (f filling) toggle(ctx context.Context) error {
	c, err := f.reader.describe(ctx, element{f.field.world, f.plan.Target})
	if err != nil {
		return err
	}
	f.outcome.Control, f.verify = &c.Control, c.toggles(ctx)
	return clicking{f.action}.clickOn(ctx, c)
}

func (f filling) assign(ctx context.Context) error {
	if len(f.plan.Labels) > 0 { // choosing is the action
		f.announceInput(f.field.world.tab, press{Role: "option", Name: f.plan.Labels[0].Text})
	}
	var assigned string
	if err := f.field.call(ctx, &assigned, "assign", f.Text); err != nil && !errors.Is(err, errGone) {
		return err
	}
	f.verify = func(ctx context.Context) error {
		held, err := f.field.held(ctx)
		if err != nil || held == assigned {
			return err
		}
		// A list of commands runs the one that is chosen, and goes back to its first entry.
		if len(f.plan.Labels) > 0 && f.hasActed() {
			f.note("", "The page acted on the choice, and set the list back to '%s'", held)
			return nil
		}
		return f.field.fault("did not keep the value: the page set it to '%s'", held)
	}
	return nil
}

// hasActed reports whether the page has made a request, or gone elsewhere, since the fill began.
func (f filling) hasActed() bool { return settling{f.action}.hasActedBeyondDocument(f.field.world.tab) }

// step moves a custom slider with the arrow keys, and back again if they cannot reach the value.
func (f filling) step(ctx context.Context) error {
	wanted, err := strconv.ParseFloat(strings.TrimSpace(f.Text), 64)
	if err != nil {
		return f.field.fault("takes a number")
	}
	if err := f.field.call(ctx, new(bool), "takeFocus"); err != nil {
		return err
	}
	first, nearest, err := f.stepTowards(ctx, wanted)
	if err != nil || nearest == wanted {
		return err
	}
	_, now, err := f.stepTowards(ctx, first)
	f.failure = f.field.fault("cannot be moved to that value with the arrow keys; it stopped at '%v', and is at '%v'",
		nearest, now)
	return err
}

// stepTowards presses arrow keys while they bring the slider nearer. It returns where that began and ended.
func (f filling) stepTowards(ctx context.Context, wanted float64) (first, last float64, err error) {
	gap := math.Inf(1)
	for step := range maxSliderSteps {
		held, err := f.field.held(ctx)
		if err != nil {
			return first, last, err
		}
		last, _ = strconv.ParseFloat(held, 64) // none is 0
		if step == 0 {
			first = last
		}
		if last == wanted || math.Abs(last-wanted) >= gap {
			break
		}
		gap = math.Abs(last - wanted)
		key := "arrowup"
		if last > wanted {
			key = "arrowdown"
		}
		if err := f.field.world.tab.pressKey(ctx, namedKey(key)); err != nil {
			return first, last, err
		}
	}
	return first, last, nil
}
