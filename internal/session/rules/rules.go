// Package rules keeps the plan that is in force in a session. The plan gains guards as
// the session comes to other sites, and never lets more through than it did at the start.
package rules

import (
	"context"
	"slices"
	"sync"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
)

// Rules are one session's. They are safe for concurrent use.
type Rules struct {
	// changing is held until the engine has a change, so that changes reach it in their order.
	changing sync.Mutex

	mu   sync.Mutex
	plan profiles.Plan
}

// New returns the rules of a session that starts with this plan.
func New(plan profiles.Plan) *Rules { return &Rules{plan: plan} }

// Plan returns the plan in force.
func (r *Rules) Plan() profiles.Plan {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.plan
}

func (r *Rules) update(change func(*profiles.Plan)) profiles.Plan {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.plan)
	return r.plan
}

// Admit adds the origin where the session has landed to its boundary, and returns that.
func (r *Rules) Admit(origin weburl.Origin) weburl.Boundary {
	r.changing.Lock()
	defer r.changing.Unlock()
	return r.update(func(plan *profiles.Plan) {
		plan.Boundary.Origins = slices.Concat(plan.Boundary.Origins, []weburl.Origin{origin})
	}).Boundary
}

// SetAsk tells the gate what to ask about, now that a person can be reached.
func (r *Rules) SetAsk(ctx context.Context, link *wire.Link, mode policy.AskMode) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	if r.Plan().Policy.Ask == mode {
		return nil
	}
	plan := r.update(func(plan *profiles.Plan) { plan.Policy.Ask = mode })
	_, err := wire.SetPolicy.Call(ctx, link, plan.Policy)
	return err
}

// Visit adds the guards of an origin's profile, before a page of that origin is loaded. If there are any,
// it hands the new plan to enforce, and returns the profiles. On an error the page must not be loaded.
func (r *Rules) Visit(origin weburl.Origin, enforce func(profiles.Plan) error) ([]profiles.Applied, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	before := r.Plan()
	next, changed, err := before.Visit(origin)
	if err != nil || !changed {
		return nil, err
	}
	if err := enforce(next); err != nil {
		return nil, err
	}
	r.update(func(plan *profiles.Plan) { *plan = next })
	return next.Guards[len(before.Guards):], nil
}

// Inside reports whether the session may open an address.
func (r *Rules) Inside(address string) bool { return r.Plan().Boundary.Contains(address) }

// Forbids reports whether a control's name or text holds a forbidden verb.
// It is a forecast: the engine judges each action again, as it happens.
func (r *Rules) Forbids(c outline.Control) bool {
	if c.Input != "" && c.Input != "checkbox" && c.Input != "radio" {
		return false
	}
	verbs := r.Plan().Verbs
	_, byName := verbs.Forbidden(c.Name, c.Role == "link")
	_, byText := verbs.Forbidden(c.Text, c.Role == "link")
	return byName || byText
}

// Doubts reports whether a link may change data, although its address alone would pass the gate.
func (r *Rules) Doubts(link outline.Control) bool {
	gate := r.Plan().Policy
	return r.Inside(link.Href) && (gate.Doubts(link.Href, link.Name) || gate.Doubts(link.Href, link.Text))
}
