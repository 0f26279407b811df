package explore

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

// try uses one control and takes note of what it brings about.
func (e *explorer) try(ctx context.Context, p *probe) {
	news := e.found.news
	var before *layout
	var m *move
	var route []Step
	attempt := func() bool {
		e.stumbled = false
		control, ok := e.reach(ctx, p.place, p.action)
		if !ok {
			return false
		}
		before = e.page
		m, route = e.use(ctx, p.place, p.action, control)
		return m != nil && !m.Failed
	}
	used := e.withRetry(ctx, attempt)
	if !used && e.stumbled && e.alive(ctx) {
		used = e.withRetry(ctx, attempt)
	}
	if !used && !e.alive(ctx) {
		return // it stays on the agenda, among what is left
	}
	if used {
		e.tried++
	}
	switch {
	case m != nil && len(m.Suspected) > 0:
		e.shunControl(p)
	case used:
		e.afterAction(p, before, m, route)
	}
	e.agenda.done(p, e.found.news > news)
}

// shunControl leaves alone all that is like a control which may have changed data.
func (e *explorer) shunControl(p *probe) {
	e.agenda.giveUp(p)
	if target, ok := parseAddress(p.control.Href); ok && !sameDocument(target.url, p.place.visit.url) {
		l := e.links.add(&link{address: target, from: p.place, click: p.action, source: p.place.visit.key.template})
		e.links.open(l)
		e.links.shun(l)
	}
}

func (e *explorer) afterAction(p *probe, before *layout, m *move, route []Step) {
	from := p.place
	by := &link{from: from, click: p.action, source: from.visit.key.template}
	if popUp, ok := parseAddress(m.popUp); ok && e.session.Inside(popUp.url) {
		by.address = popUp
		e.links.add(by)
	}
	next := &place{parent: from, action: p.action, route: route, cost: from.cost + 1}
	now, ok := e.addressOf(e.page)
	switch {
	case !ok || e.page.Ours:
	case e.page.Document != before.Document && !e.faked:
		e.arrive(m, by, &place{url: now.url, route: route})
	case e.page.Document != before.Document:
		// The page a script moves to after a faked write may be one that only a real write makes.
		if e.page.Status < 400 {
			e.arrive(m, by, next)
		}
	case !e.isAt(before, now.url):
		e.arrive(m, by, next)
	case e.page.looksLike(before) && !e.faked && len(m.Writes) == 0:
		e.here = from
	default:
		next.visit, next.depth = from.visit, from.depth+1
		e.here = next
		e.harvest(next, before)
	}
}

// reach brings the browser to a place, and returns the action's control there.
func (e *explorer) reach(ctx context.Context, at *place, wanted action) (outline.Control, bool) {
	if !e.replay(ctx, at, wanted) {
		return outline.Control{}, false
	}
	return e.usable(wanted)
}

// usable finds the action's control and judges it again, as its label may have changed.
func (e *explorer) usable(act action) (outline.Control, bool) {
	control, ok := e.page.find(act)
	return control, ok && reasonToAvoid(e.session, e.page, control) == ""
}

// replay repeats what led to a place. A page may remember that a menu was opened or a
// banner closed, so an action is passed over when it is gone or what is wanted is there already.
func (e *explorer) replay(ctx context.Context, at *place, wanted action) bool {
	if e.here == at {
		return true
	}
	if at.parent == nil {
		m := e.load(ctx, at.url)
		e.note(m, scene{page: e.found.shown(at.visit.key.template), steps: at.route, loads: true})
		if m.Failed {
			return false
		}
		e.here = at
		return true
	}
	if !e.replay(ctx, at.parent, at.action) {
		return false
	}
	_, there := e.page.find(wanted)
	needless := there && at.visit == at.parent.visit
	if control, ok := e.usable(at.action); ok && !needless {
		if m, _ := e.use(ctx, at.parent, at.action, control); m == nil || m.Failed {
			return false
		}
	}
	e.here = at
	return true
}

// use does an action in the place the browser is in. It returns the last
// move, or nil when there was nothing to do, and the route that leads past it.
func (e *explorer) use(ctx context.Context, from *place, act action, control outline.Control) (*move, []Step) {
	at := scene{page: e.found.shown(from.visit.key.template), steps: from.route}
	m, route := e.fillAndUse(ctx, at, act, control)
	if m == nil || m.Fault != wire.FaultCovered {
		return m, route
	}
	at.steps = route[:len(route)-1]
	at.steps = then(at.steps, e.uncover(ctx, at, control)...)
	return e.fillAndUse(ctx, at, act, control)
}

func (e *explorer) fillAndUse(ctx context.Context, at scene, act action, control outline.Control) (*move, []Step) {
	if act.fills {
		if filled := e.fillForm(ctx, at, control); len(filled) > 0 {
			at.steps = then(at.steps, fillStep(filled))
		}
	}
	at.control = action{verb: act.verb, control: control}.step()
	at.steps = then(at.steps, at.control)
	var m *move
	for attempt := 0; ; attempt++ {
		call := e.callFor(act, control)
		if call == nil {
			return m, at.steps
		}
		m = e.step(ctx, call)
		e.note(m, at)
		if m.Failed || !act.fills || len(m.Writes) > 0 || !e.mendForm(ctx, at, control.Form, attempt) {
			return m, at.steps
		}
	}
}

// callFor returns nil when the control is gone, or cannot be used as it is now.
func (e *explorer) callFor(act action, control outline.Control) tools.Call {
	if live := e.page.Control(control.Index); live != nil {
		control = *live
	} else if again, ok := e.page.find(act); ok { // filling in made the page draw it anew
		control = again
	} else {
		return nil
	}
	if has(control, "disabled") || reasonToAvoid(e.session, e.page, control) != "" {
		return nil
	}
	switch act.verb {
	case actOpen, actFill: // these are steps of a route, and never a control's action
	case actClick:
		return tools.ClickIndex{Index: control.Index}
	case actEnter:
		return tools.PressKey{Key: "Enter", Index: control.Index}
	case actHover:
		return tools.Hover{Index: control.Index}
	case actChoose:
		value, ok := e.valueFor(control)
		if control.Input == "checkbox" {
			value = strconv.FormatBool(!has(control, "checked"))
		}
		if !ok {
			return nil
		}
		return tools.Fill{Field: tools.Field{Index: control.Index, Value: &value}}
	}
	return nil
}

func (e *explorer) valueFor(field outline.Control) (string, bool) {
	isChoice := field.Input == "checkbox" || field.Input == "radio"
	if isChoice && reasonToAvoid(e.session, e.page, field) != "" {
		return "", false
	}
	refused := func(option string) bool { return reasonToRefuse(e.session, option) != "" }
	if field.Input == "select" && !has(field, "required") && slices.ContainsFunc(field.Options, namesLanguage) {
		return "", false
	}
	return plausibleValue(field, time.Now(), refused)
}
