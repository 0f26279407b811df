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
	Dropping bool        `json:"dropping,omitempty"`
}

type aim struct {
	Point   *wire.Point `json:"point"`
	Problem aimProblem  `json:"problem"`
	Cover   string      `json:"cover"`
	Hovered bool        `json:"hovered"`
	Labels  []label     `json:"labels"`
}

// An aimProblem says why a control cannot be pressed just now.
type aimProblem string

const (
	aimClear    aimProblem = ""
	aimDisabled aimProblem = "disabled"
	aimHidden   aimProblem = "hidden"
	aimCovered  aimProblem = "covered"
	aimOutside  aimProblem = "outside" // the offset is not on the control
	aimMoving   aimProblem = "moving"
)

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
		seen.Point = outer.Point
		if outer.Problem != aimClear {
			seen.Problem, seen.Cover = outer.Problem, outer.Cover
		}
	}
	return seen, nil
}

// reach brings the pointer to rest on the control, revealing it if need be, and
// returns that point. It has check judge the labels of what is there at each look.
func (a *action) reach(ctx context.Context, c *control, request aimRequest, check labelCheck) (wire.Point, error) {
	t := c.world.tab
	deadline := time.Now().Add(aimPatience)
	for moved := false; ; {
		seen, err := c.look(ctx, request)
		if errors.Is(err, errGone) {
			return wire.Point{}, staleFault(c.Index)
		}
		if err := errors.Join(err, check(seen.Labels)); err != nil {
			return wire.Point{}, err
		}
		late := request.Attempt >= aimAttempts && time.Now().After(deadline)
		reachable := seen.Problem == aimClear || seen.Problem == aimMoving && late
		// A frame in another process gets the pointer only once it has been drawn in its new place.
		hasPointer := seen.Hovered || c.world.parent == nil
		resting := moved && seen.Point != nil && distance(*seen.Point, t.pointer) <= aimSlack && hasPointer
		switch {
		case reachable && (resting || request.Typing):
			return *seen.Point, nil
		case reachable && late:
			return *seen.Point, t.movePointer(ctx, *seen.Point)
		case late || seen.Problem == aimOutside:
			return wire.Point{}, c.unreachable(seen)
		}
		if seen.Point != nil {
			if err := t.movePointer(ctx, *seen.Point); err != nil {
				return wire.Point{}, err
			}
		}
		if !reachable || moved {
			request.Attempt++
			if _, err := (settling{a}).nextFrame(ctx, t); err != nil {
				return wire.Point{}, err
			}
		}
		moved = seen.Point != nil
	}
}

func distance(p, q wire.Point) float64 { return math.Hypot(p.X-q.X, p.Y-q.Y) }

func (c *control) unreachable(seen aim) error {
	switch seen.Problem {
	case aimDisabled:
		return c.fault("is disabled; something else on the page may have to be done first").With(wire.RemedyReadErrors)
	case aimCovered:
		return wire.Faultf(wire.FaultCovered, "%s is covered by %s; close that or deal with it first", c, seen.Cover)
	case aimOutside:
		return c.fault("measures %s pixels, so that x and y are outside it", seen.Cover)
	case aimClear, aimHidden, aimMoving:
	}
	return c.fault("is not visible, even when scrolled to, hovered or focused; " +
		"open the menu or section that holds it first")
}

// A labelCheck refuses the labels of what must not be activated.
type labelCheck func([]label) error

func anyLabels([]label) error { return nil }
