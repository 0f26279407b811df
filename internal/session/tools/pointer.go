package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/wire"
)

// Click clicks the one control with this name.
type Click struct {
	Target string `json:"target"`
	Double bool   `json:"double,omitempty"`
	Right  bool   `json:"right,omitempty"`
}

func (Click) Tool() string { return "click" }

func (c Click) run(ctx context.Context, k *Kit, r *Reply) error {
	if strings.TrimSpace(c.Target) == "" {
		return badInput("target is empty; give the control's name")
	}
	now, err := k.Browser.Read(ctx, 0)
	if err != nil {
		return err
	}
	found := now.Clickable(c.Target)
	if len(found) == 0 {
		found, err = k.Browser.NumberText(ctx, now, c.Target)
		if err != nil {
			return err
		}
	}
	control, err := theOne(now, "control", c.Target, found)
	if err != nil {
		return err
	}
	return ClickIndex{Index: control.Index, Double: c.Double, Right: c.Right}.run(ctx, k, r)
}

// ClickIndex clicks a numbered control, at X and Y from its top left corner if given.
type ClickIndex struct {
	Index  int      `json:"index"`
	NewTab bool     `json:"new_tab,omitempty"`
	Double bool     `json:"double,omitempty"`
	Right  bool     `json:"right,omitempty"`
	X      *float64 `json:"x,omitempty"`
	Y      *float64 `json:"y,omitempty"`
}

func (ClickIndex) Tool() string { return "click_index" }

func (c ClickIndex) run(ctx context.Context, k *Kit, r *Reply) error {
	offset, err := pointOf(c.X, c.Y, "x and y")
	if err != nil {
		return err
	}
	_, err = k.act(ctx, r, "Clicked", wire.Action{
		Kind: wire.ActClick, Index: c.Index, NewTab: c.NewTab, Double: c.Double, Right: c.Right, Offset: offset,
	})
	return err
}

// pointOf returns nil when neither coordinate is given.
func pointOf(x, y *float64, names string) (*wire.Point, error) {
	if (x == nil) != (y == nil) {
		return nil, badInput("give both %s, in pixels from the control's top left corner, or neither", names)
	}
	if x == nil {
		return nil, nil
	}
	return &wire.Point{X: *x, Y: *y}, nil
}

// Hover moves the pointer over a control.
type Hover struct {
	Index int `json:"index"`
}

func (Hover) Tool() string { return "hover" }

func (c Hover) run(ctx context.Context, k *Kit, r *Reply) error {
	_, err := k.act(ctx, r, "Hovered", wire.Action{Kind: wire.ActHover, Index: c.Index})
	return err
}

// Drag drags one control onto another, or without To within one. The offsets are from each one's top left corner.
type Drag struct {
	From  int      `json:"from"`
	To    int      `json:"to,omitempty"`
	FromX *float64 `json:"from_x,omitempty"`
	FromY *float64 `json:"from_y,omitempty"`
	ToX   *float64 `json:"to_x,omitempty"`
	ToY   *float64 `json:"to_y,omitempty"`
}

func (Drag) Tool() string { return "drag" }

func (c Drag) run(ctx context.Context, k *Kit, r *Reply) error {
	start, err := pointOf(c.FromX, c.FromY, "from_x and from_y")
	if err != nil {
		return err
	}
	end, err := pointOf(c.ToX, c.ToY, "to_x and to_y")
	if err != nil {
		return err
	}
	to := cmp.Or(c.To, c.From)
	done := fmt.Sprintf("Dropped on [%d]:", to)
	if to == c.From {
		done = "Dragged"
	}
	if to == c.From && end == nil {
		return badInput("from and to are the same control; give another as to, or the end point as to_x and to_y")
	}
	if page := k.Browser.Listing(to); page != nil {
		r.Trace.To = k.traced(*page.Control(to))
	}
	_, err = k.act(ctx, r, done, wire.Action{Kind: wire.ActDrag, Index: c.From, To: to, Offset: start, ToOffset: end})
	return err
}

// Scroll scrolls the page, or the area around Index.
type Scroll struct {
	Direction string `json:"direction,omitempty"`
	Index     int    `json:"index,omitempty"`
}

func (Scroll) Tool() string { return "scroll" }

func (c Scroll) run(ctx context.Context, k *Kit, r *Reply) error {
	direction := cmp.Or(strings.ToLower(c.Direction), "down")
	if !slices.Contains([]string{"up", "down", "left", "right", "top", "bottom"}, direction) {
		return badInput("direction must be up, down, left, right, top or bottom")
	}
	outcome, err := k.send(ctx, r, wire.Action{Kind: wire.ActScroll, Text: direction, Index: c.Index})
	k.report(r, "Scrolled "+direction, outcome)
	return err
}
