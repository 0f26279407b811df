package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

// maxRemarks caps each list of things the engine says about an action.
const maxRemarks = 3

// act has the engine do an action and reports what came of it. done is its past tense, as in "Clicked".
func (s *Session) act(ctx context.Context, r *reply, done string, action wire.Action) (wire.Outcome, error) {
	outcome, err := s.send(ctx, r, action)
	r.headline = done
	if outcome.Control != nil {
		r.headline += " " + view.Label(*outcome.Control)
	}
	if r.headline += "."; outcome.Faked {
		r.headline = "Faked, as the session is read-only: " + r.headline
	}
	s.report(r, outcome)
	if err == nil && r.body == "" && outcome.Page != nil && !outcome.Faked {
		r.headline += " Nothing on the page changed."
	}
	return outcome, err
}

// send is the one way an action reaches the engine.
func (s *Session) send(ctx context.Context, r *reply, action wire.Action) (wire.Outcome, error) {
	s.verdict.startUnseen = s.verdict.startUnseen && action.Kind == wire.ActAnswer
	outcome, err := wire.Act.Call(ctx, s.link, action)
	s.news.mu.Lock()
	s.news.writes.noteActionEnd()
	s.news.mu.Unlock()

	numbers := []int{action.Index, action.To}
	if c := outcome.Control; c != nil {
		s.maskControl(c)
		numbers, r.trace.Control = append(numbers, c.Index), s.traced(*c)
	}
	for _, remark := range outcome.Remarks[:min(len(outcome.Remarks), maxRemarks)] {
		s.news.add("%s", s.quoted(remark))
	}
	for _, entry := range outcome.Errors[:min(len(outcome.Errors), maxRemarks)] {
		entry.Text = s.mask(entry.Text)
		s.news.add("Page %s", describeEntry(entry))
	}
	if len(outcome.Invalid) > 0 {
		s.news.add("The form was not sent: %s", s.quoted(strings.Join(outcome.Invalid, "; ")))
	}
	r.trace.OpenedTab = outcome.OpenedTab
	if wire.KindOf(err) == wire.FaultStale {
		return outcome, s.withSuccessors(ctx, s.distrust(err, numbers...), action.Index)
	}
	return outcome, s.distrust(s.loadFailure(outcome, err), numbers...)
}

func (s *Session) maskControl(c *outline.Control) {
	page := &outline.Page{Controls: []outline.Control{*c}}
	s.maskPage(page)
	*c = page.Controls[0]
}

// report tells how an action left the browser.
func (s *Session) report(r *reply, outcome wire.Outcome) {
	r.result.Dialog, r.result.Tabs = outcome.Dialog, outcome.Tabs
	if d := outcome.Dialog; d != nil {
		d.Message = s.mask(d.Message)
		r.body = fmt.Sprintf("%sA JavaScript %s dialog is open: %s. Answer it with the dialog tool.", view.News, view.Safe(d.Type), view.Quote(d.Message, maxMessage))
	}
	if outcome.Page != nil {
		s.maskPage(outcome.Page)
		now := view.Of(outcome.Page)
		r.body, r.result.Page = now.Since(s.seen), outcome.Page
		s.seen, s.verdict.afterAction = now, now
	}
}

// traced names a control so that a replay can find it again.
func (s *Session) traced(c outline.Control) *record.Control {
	traced := &record.Control{Role: c.Role, Name: c.Name, Frame: c.Frame, Fallback: c.Fallback, Input: c.Input, Rank: 1}
	if page := s.listing(c.Index); page != nil {
		traced.Rank, traced.Equals = view.Rank(page, c.Index)
	}
	return traced
}

// withSuccessors adds to the error about a stale control those that now have its name.
func (s *Session) withSuccessors(ctx context.Context, stale error, index int) error {
	if s.seen == nil || s.seen.Page.Control(index) == nil {
		return stale
	}
	old := s.seen.Page.Control(index)
	now, err := s.read(ctx, 0)
	if err != nil {
		return stale
	}
	if near := view.Nearest(now.Page, old.Name); len(near) > 0 && now.Page.Control(index) == nil {
		return failf(wire.FaultStale, "%v; it was %s, and the page now has %s", stale, view.Quote(old.Name, maxShortText), now.Candidates(near))
	}
	return stale
}

// theOne returns the only control found for a name, or an error that lists the candidates.
func theOne(now *view.View, kind, name string, found []outline.Control) (outline.Control, error) {
	switch len(found) {
	case 0:
		return outline.Control{}, noSuch(now, kind, name)
	case 1:
		return found[0], nil
	}
	return outline.Control{}, failf(wire.FaultTarget, "%s is ambiguous, as %d controls match: %s; use the number of the one you mean",
		view.Quote(name, maxShortText), len(found), now.Candidates(found))
}

func noSuch(now *view.View, kind, name string) error {
	if near := view.Nearest(now.Page, name); len(near) > 0 {
		return failf(wire.FaultTarget, "no %s is named %s; the nearest are %s; read_page lists all", kind, view.Quote(name, maxShortText), now.Candidates(near))
	}
	return failf(wire.FaultTarget, "no %s is named %s; call read_page to see what there is", kind, view.Quote(name, maxShortText))
}

// numberText makes controls of the elements with exactly this text: a page may listen for them from far above.
func (s *Session) numberText(ctx context.Context, now *view.View, text string) ([]outline.Control, error) {
	// The masked page is asked first, so that this search cannot be used to guess a secret.
	if !strings.Contains(strings.ToLower(now.Text()), strings.ToLower(text)) {
		return nil, nil
	}
	found, err := wire.Locate.Call(ctx, s.link, text)
	for i := range found {
		s.maskControl(&found[i])
	}
	s.rememberPointed(found)
	return found, err
}

func (c Click) perform(ctx context.Context, s *Session, r *reply) error {
	if strings.TrimSpace(c.Target) == "" {
		return failf(wire.FaultInput, "target is empty; give the control's name")
	}
	now, err := s.read(ctx, 0)
	if err != nil {
		return err
	}
	found := now.Clickable(c.Target)
	if len(found) == 0 {
		if found, err = s.numberText(ctx, now, c.Target); err != nil {
			return err
		}
	}
	control, err := theOne(now, "control", c.Target, found)
	if err != nil {
		return err
	}
	_, err = s.act(ctx, r, "Clicked", wire.Action{Kind: wire.ActClick, Index: control.Index})
	return err
}

func (c ClickIndex) perform(ctx context.Context, s *Session, r *reply) error {
	action := wire.Action{Kind: wire.ActClick, Index: c.Index, NewTab: c.NewTab, Double: c.Double, Right: c.Right}
	if (c.X == nil) != (c.Y == nil) {
		return failf(wire.FaultInput, "give both x and y, in pixels from the control's top left corner, or neither")
	}
	if c.X != nil {
		action.Offset = &wire.Point{X: *c.X, Y: *c.Y}
	}
	_, err := s.act(ctx, r, "Clicked", action)
	return err
}

func (c PressKey) perform(ctx context.Context, s *Session, r *reply) error {
	if strings.EqualFold(c.Key, "space") || len([]rune(c.Key)) == 1 {
		s.verdict.supply(strings.TrimSuffix(strings.ToLower(c.Key), "space"))
	}
	outcome, err := s.act(ctx, r, "Pressed the key on", wire.Action{Kind: wire.ActPress, Text: c.Key, Index: c.Index})
	if outcome.Control == nil {
		r.headline = strings.Replace(r.headline, " on.", ".", 1)
	}
	return err
}

func (c Hover) perform(ctx context.Context, s *Session, r *reply) error {
	_, err := s.act(ctx, r, "Hovered", wire.Action{Kind: wire.ActHover, Index: c.Index})
	return err
}

func (c Scroll) perform(ctx context.Context, s *Session, r *reply) error {
	direction := strings.ToLower(c.Direction)
	if direction == "" {
		direction = "down"
	}
	if !slices.Contains([]string{"up", "down", "left", "right", "top", "bottom"}, direction) {
		return failf(wire.FaultInput, "direction must be up, down, left, right, top or bottom")
	}
	outcome, err := s.send(ctx, r, wire.Action{Kind: wire.ActScroll, Text: direction, Index: c.Index})
	r.headline = "Scrolled " + direction + "."
	s.report(r, outcome)
	return err
}

func (c Drag) perform(ctx context.Context, s *Session, r *reply) error {
	if c.From == c.To {
		return failf(wire.FaultInput, "from and to are the same control")
	}
	if page := s.listing(c.To); page != nil {
		r.trace.To = s.traced(*page.Control(c.To))
	}
	_, err := s.act(ctx, r, fmt.Sprintf("Dropped on [%d]:", c.To), wire.Action{Kind: wire.ActDrag, Index: c.From, To: c.To})
	return err
}

func (c Dialog) perform(ctx context.Context, s *Session, r *reply) error {
	s.verdict.supply(c.Text)
	done := "Dismissed the dialog"
	if c.Accept {
		done = "Accepted the dialog"
	}
	_, err := s.act(ctx, r, done, wire.Action{Kind: wire.ActAnswer, Accept: c.Accept, Text: c.Text})
	if s.verdict.startUnseen {
		s.judgeStart(ctx)
	}
	return err
}
