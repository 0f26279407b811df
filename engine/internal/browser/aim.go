package browser

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

const (
	// aimPatience is how long a control has to become visible, still, enabled and uncovered.
	aimPatience = 1500 * time.Millisecond
	// aimAttempts is enough to try each way of revealing a control, however slow the machine.
	aimAttempts = 8
	// aimSlack is how far a control may drift between two looks and count as still.
	aimSlack = 2.0
)

// An aimRequest and an aim are those of aim.js.
type aimRequest struct {
	Attempt  int         `json:"attempt"`
	Offset   *wire.Point `json:"offset,omitempty"`
	AnyState bool        `json:"anyState,omitempty"`
	Typing   bool        `json:"typing,omitempty"`
	Judged   []label     `json:"judged,omitempty"`
}

type aim struct {
	Point   *wire.Point `json:"point"`
	Problem string      `json:"problem"`
	Cover   string      `json:"cover"`
	Hovered bool        `json:"hovered"`
	Labels  []label     `json:"labels"`
}

// look aims at the control once, and moves the point out through the frames around it.
func (c *control) look(ctx context.Context, request aimRequest) (aim, error) {
	var seen aim
	if err := c.call(ctx, &seen, "aim", request); err != nil {
		return seen, err
	}
	for w := c.world; w.parent != nil && seen.Point != nil; w = w.parent {
		var outer aim
		if err := w.parent.call(ctx, &outer, "throughFrame", w.owner, seen.Point); err != nil {
			return seen, err
		}
		if seen.Point = outer.Point; outer.Problem != "" {
			seen.Problem, seen.Cover = outer.Problem, outer.Cover
		}
	}
	return seen, nil
}

// reach brings the pointer to rest on the control, revealing it if need be, and
// returns that point. It has check judge the labels of what is there at each look.
func (a *action) reach(ctx context.Context, c *control, request aimRequest, check func([]label) error) (wire.Point, error) {
	b := a.browser
	deadline := time.Now().Add(aimPatience)
	for moved := false; ; {
		seen, err := c.look(ctx, request)
		if errors.Is(err, errGone) {
			return wire.Point{}, staleFault(c.Index)
		}
		if err = errors.Join(err, check(seen.Labels)); err != nil {
			return wire.Point{}, err
		}
		late := request.Attempt >= aimAttempts && time.Now().After(deadline)
		reachable := seen.Problem == "" || seen.Problem == "moving" && late
		// A frame in another process gets the pointer only once it has been drawn in its new place.
		resting := moved && seen.Point != nil && near(*seen.Point, b.pointer) && (seen.Hovered || c.world.parent == nil)
		switch {
		case reachable && (resting || request.Typing):
			return *seen.Point, nil
		case reachable && late:
			return *seen.Point, b.movePointer(ctx, c.world.tab, *seen.Point)
		case late || seen.Problem == "outside":
			return wire.Point{}, c.unreachable(seen)
		}
		if seen.Point != nil {
			if err := b.movePointer(ctx, c.world.tab, *seen.Point); err != nil {
				return wire.Point{}, err
			}
		}
		if !reachable || moved {
			request.Attempt++
			if _, err := a.nextFrame(ctx, c.world.tab); err != nil {
				return wire.Point{}, err
			}
		}
		moved = seen.Point != nil
	}
}

func near(p, q wire.Point) bool { return math.Hypot(p.X-q.X, p.Y-q.Y) <= aimSlack }

func (c *control) unreachable(seen aim) error {
	switch seen.Problem {
	case "disabled":
		return c.fault("is disabled; something else on the page may have to be done first, and inspect_error may say what")
	case "covered":
		return c.fault("is covered by %s; close that or deal with it first", seen.Cover)
	case "outside":
		return c.fault("measures %s pixels, so that x and y are outside it", seen.Cover)
	default:
		return c.fault("is not visible, even when scrolled to, hovered or focused; open the menu or section that holds it first")
	}
}

func anyLabels([]label) error { return nil }

// A watch guards one input in the page: guard.js swallows a press that lands on another control.
type watch struct {
	action *action
	armed  func(context.Context, any) error
}

// arm starts a watch in the action's world, on the element id if not 0.
func (a *action) arm(id int, request aimRequest) watch {
	return watch{a, a.world.send("arm", id, request)}
}

// ready waits until the watch is in place, and announces the input.
func (w watch) ready(ctx context.Context) error {
	if err := w.armed(ctx, &w.action.changesBefore); err != nil {
		return err
	}
	w.action.announceInput()
	return nil
}

// end stops the watch and returns what a press landed on in place of its control, if anything.
// It does not wait for a document that is being replaced: the input has then done its work.
func (w watch) end(ctx context.Context) (missed string) {
	a := w.action
	b, t := a.browser, a.world.tab
	var report struct {
		Missed  string   `json:"missed"`
		Invalid []string `json:"invalid"`
	}
	answer := a.world.send("disarm")
	if locked(b, func() bool { return t.pending != "" || !t.expected.IsZero() }) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	if answer(ctx, &report) == nil {
		a.outcome.Invalid = report.Invalid
	}
	return report.Missed
}
