package explore

import (
	"slices"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
)

const (
	maxProbes = 20_000
	// maxTwins is how many controls of one key are kept for a template.
	maxTwins = 8
	// A key is given up after maxBarren tries that showed nothing new, and a kin after maxBarrenKin.
	maxBarren    = 3
	maxBarrenKin = 10
	// maxInPassing is how many controls of a page are tried before other pages get their turn.
	maxInPassing = 4
)

// The promise of a control: how soon it is tried.
const (
	promiseForm = 2 * iota
	promiseSender
	promiseButton
	promiseSetting
	promiseLittle
)

var (
	lookupWords = anyOf(`search|filter|go|find|sort`)
	closeWords  = anyOf(`close|cancel|dismiss|back|hide|collapse|skip|reset|clear`)
)

// A probe is a control to try, and where.
type probe struct {
	action
	place   *place
	promise int
	kin     string
}

// An agenda decides which control to try next: first forms, then whatever is least like those tried.
type agenda struct {
	probes []*probe
	seen   map[string]int // twins kept, by template and key
	keys   map[string]bool
	tries  map[string]int // by key and by kin
	barren map[string]int
	// loads and loadTime give the usual time to open a page.
	loads    int
	loadTime time.Duration
}

func newAgenda() *agenda {
	return &agenda{seen: map[string]int{}, keys: map[string]bool{}, tries: map[string]int{}, barren: map[string]int{}}
}

// add queues the action unless its template already has it. It reports whether no page had such a control before.
func (a *agenda) add(at *place, act action, promise int) bool {
	template := at.visit.kind
	slot := template + " " + act.key
	if act.rank < a.seen[slot] || act.rank >= maxTwins || len(a.seen) >= maxProbes {
		return false
	}
	a.seen[slot] = act.rank + 1
	a.probes = append(a.probes, &probe{act, at, promise, template + " " + kinOf(act.control)})
	novel := !a.keys[act.key]
	a.keys[act.key] = true
	return novel
}

// waiting returns the probes still worth trying.
func (a *agenda) waiting() []*probe {
	a.probes = slices.DeleteFunc(a.probes, func(p *probe) bool {
		return a.barren[p.key] >= maxBarren || a.barren[p.kin] >= maxBarrenKin
	})
	return a.probes
}

// next returns the probe to run when the browser is in the place here, or nil.
func (a *agenda) next(here *place) *probe {
	return least(a.waiting(), func(p *probe) int {
		score := p.promise + 3*a.barren[p.key] + a.tries[p.key] + a.tries[p.kin] + p.place.visit.tried/2
		if p.place != here {
			score += 2 + p.place.cost + a.slowness(p.place.visit)
		}
		return score
	})
}

func (a *agenda) noteLoad(took time.Duration) {
	a.loads++
	a.loadTime += took
}

// slowness keeps a page that is slow to open from using up the time of many others.
func (a *agenda) slowness(v *visit) int {
	return min(int(2*v.took.Seconds()*float64(a.loads)/max(a.loadTime.Seconds(), 1)), promiseLittle)
}

// newAt returns the most promising control that was never tried and needs no page to be loaded first, or nil.
func (a *agenda) newAt(here *place) *probe {
	inReach := slices.DeleteFunc(slices.Clone(a.waiting()), func(p *probe) bool {
		hasHadItsShare := p.promise != promiseForm && p.place.visit.tried >= maxInPassing
		return p.place != here || a.tries[p.key] > 0 || p.promise >= promiseLittle || hasHadItsShare
	})
	return least(inReach, func(p *probe) int { return p.promise })
}

// done takes a probe off the agenda. It was fruitful if it showed a new page, control, write or error.
func (a *agenda) done(p *probe, fruitful bool) {
	a.probes = slices.DeleteFunc(a.probes, func(other *probe) bool { return other == p })
	p.place.visit.tried++
	for _, key := range []string{p.key, p.kin} {
		a.tries[key]++
		if !fruitful {
			a.barren[key]++
		}
	}
}

// giveUp drops the controls that are like the probe's.
func (a *agenda) giveUp(p *probe) {
	a.barren[p.key], a.barren[p.kin] = maxBarren, maxBarrenKin
}

// plan says what to do with a control that is no link to another page. The verb is "" for nothing.
func (l *layout) plan(control outline.Control) (verb Verb, fills bool, promise int) {
	label := plainLabel(control.Name)
	hasFields := len(l.fields[control.Form]) > 0
	switch {
	case control.Input != "":
		verb, promise = l.planField(control)
		return verb, verb == actEnter, promise
	case has(control, "disabled"):
		if !hasFields || !control.Submits && !sendWords.MatchString(label) {
			return "", false, 0
		}
		return actClick, true, promiseSender // filling in may enable it
	case control.Role == "hoverable":
		return actHover, false, promiseSetting
	case control.Role != "button" && control.Href == "" && l.linkLabels[label]: // it only wraps a link
		return actClick, false, promiseLittle
	case closeWords.MatchString(label) && l.Modal == 0:
		return actClick, false, promiseLittle
	case control.Submits && lookupWords.MatchString(label):
		return actClick, true, promiseSetting
	case control.Submits && slices.ContainsFunc(l.fields[control.Form], takesContent):
		return actClick, true, promiseForm
	case control.Submits:
		return actClick, true, promiseButton
	case leadsToSection(control.Href):
		return actClick, false, promiseSetting
	case sendWords.MatchString(label):
		return actClick, hasFields, promiseSender
	case control.Role == "clickable" || control.Role == "dropzone":
		return actClick, false, promiseSetting
	}
	// Outside a form nothing says which fields a button reads, so it gets all that are loose.
	return actClick, hasFields && control.Form == 0 && control.Role == "button", promiseButton
}

func takesContent(field outline.Control) bool {
	return isTyped(field) && field.Input != "search" && !viewParameter.MatchString(field.Field)
}

// planField tries a field by itself, since a page may save or fetch as soon as it changes.
func (l *layout) planField(field outline.Control) (verb Verb, promise int) {
	promise = promiseSetting
	if l.submits[field.Form] {
		promise = promiseLittle + promiseSetting
	}
	switch {
	case !editable(field):
	case field.Input == "checkbox", field.Input == "select", field.Input == "radio" && !has(field, "checked"):
		return actChoose, promise
	case isTyped(field) && !l.submits[field.Form] && field.Input != "textarea" && field.Input != "editor":
		return actEnter, promise
	}
	return "", 0
}
