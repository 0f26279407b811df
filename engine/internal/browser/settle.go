package browser

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

// The bounds on waiting for a page to settle. Each wait ends sooner when its event comes.
const (
	// parsePatience is for a document whose HTML or blocking scripts never finish.
	parsePatience = 5 * time.Second
	// loadPatience is for images and the like, once all else has arrived.
	loadPatience = time.Second
	// churnPatience is for a document that never stops changing.
	churnPatience = 700 * time.Millisecond
	// framePatience is for one frame of a busy page.
	framePatience = time.Second
	// effectPatience is for a click that has done nothing so far, in case a timer does.
	effectPatience = 300 * time.Millisecond
	// tooltipPatience is the same for a hover. Libraries wait up to 0.7 s before they show a tooltip.
	tooltipPatience = 900 * time.Millisecond
	// debouncePatience is the same for a field that the page listens to, as a live search does.
	debouncePatience = 550 * time.Millisecond
	// suggestionPatience is for the list that a field offers after a pause in typing.
	suggestionPatience = 800 * time.Millisecond
	// replyPatience is for the reply to a socket message that a person has let through.
	replyPatience = time.Second
	// settleLimit bounds them all together, but for the wait for a navigation's answer or a person's.
	settleLimit = 15 * time.Second

	// slowLoadPatience is for a start page that begins its sign-in once it has loaded.
	slowLoadPatience = 10 * time.Second
	// landingLimit bounds a chain of such pages.
	landingLimit = 20 * time.Second
)

// settling is an action that waits for its effects.
type settling struct{ *action }

// settle waits until the current tab has loaded, its requests have ended and its document is still.
func (a *action) settle(ctx context.Context) error {
	s := settling{a}
	began, lastNews := time.Now(), time.Now()
	giveUp := func() time.Time { return a.waits.deadline(began, settleLimit) }
	for isToCome(giveUp()) {
		t, waited, err := s.awaitIdle(ctx, giveUp)
		if err != nil {
			return err
		}
		if waited {
			lastNews = time.Now()
		}
		still, err := s.nextFrame(ctx, t)
		if err != nil {
			return err
		}
		if s.isBusy(t) || !still && time.Since(lastNews) < churnPatience {
			continue
		}
		if more, err := s.awaitLateEffect(ctx, t); err != nil || !more {
			return err
		}
	}
	return nil
}

// awaitIdle waits for a person's answer, a new tab, the tab's document and its requests. It returns that tab.
func (a settling) awaitIdle(ctx context.Context, giveUp func() time.Time) (t *tab, waited bool, err error) {
	asked, err := a.waits.while(ctx, a.waits.questionOpenUntil)
	if err != nil {
		return nil, false, err
	}
	if asked && a.world != nil {
		a.effectPatience, a.changesBefore = replyPatience, a.world.changesSeen
	}
	_, err = a.waits.while(ctx, func() time.Time { return earliest(a.tabs.popupExpected.get(), giveUp()) })
	if err != nil {
		return nil, false, err
	}
	t, err = a.reader.liveTab(ctx)
	if err != nil {
		return nil, false, err
	}
	waited, err = a.waits.while(ctx, func() time.Time { return earliest(a.busyUntil(t), giveUp()) })
	return t, waited || asked, err
}

// busyUntil is how long the tab's document, requests and downloads should still be waited for.
func (a settling) busyUntil(t *tab) time.Time {
	state := t.get()
	if state.closed || state.pending != "" {
		return time.Time{}
	}
	until := latest(a.requests.busyUntil(t), a.downloads.busyUntil())
	state = t.get() // a request that has just ended is progress
	lastProgress := latest(state.arrived, state.progressed)
	switch {
	case !state.parsed:
		return latest(until, a.waits.deadline(lastProgress, parsePatience))
	case !state.loaded:
		return latest(until, lastProgress.Add(loadPatience))
	}
	return until
}

// isBusy reports whether anything is under way that awaitIdle would wait for.
func (a settling) isBusy(t *tab) bool {
	if t.get().isLeaving() || isToCome(a.tabs.popupExpected.get()) || t != a.tabs.current() {
		return true
	}
	return isToCome(latest(a.busyUntil(t), a.waits.questionOpenUntil()))
}

// nextFrame lets the tab, and the frame acted in, draw once, and reports whether they were still.
func (a settling) nextFrame(ctx context.Context, t *tab) (still bool, err error) {
	waiting, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	top, err := a.reader.worlds.top(waiting, t)
	still = true
	for _, w := range slices.Compact([]*world{top, a.world}) {
		if err != nil || w == nil || w.tab != t || w != top && w.isGone() {
			break
		}
		var frame struct {
			Changes int  `json:"changes"`
			Still   bool `json:"still"`
		}
		answer := w.send("nextFrame", a.onlyTyped)
		if w.document == "" { // the reading that follows needs this, and the wait for the frame is idle
			_ = w.discover(waiting, nil)
		}
		err = answer(waiting, &frame)
		if err == nil {
			still = still && frame.Still
			w.changesSeen = frame.Changes
		}
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	// A page too busy to draw is judged by the read that follows; one that is gone, by the next round.
	return err == nil && still || errors.Is(err, context.DeadlineExceeded), nil
}

// hasActedBeyondDocument reports whether the action has had an effect such as a request, a download or a navigation.
func (a settling) hasActedBeyondDocument(t *tab) bool {
	state, seen := t.get(), a.effects.get()
	moved := state.pending != "" || state.url != a.urlBefore || t != a.tabs.current()
	requested := isToCome(latest(a.requests.busyUntil(t), a.waits.questionOpenUntil())) || a.requests.anyFinished()
	return moved || requested || seen.stopped != "" || seen.chooser != nil || seen.downloaded
}

// awaitLateEffect waits, once, for a change that the action is expected to make and has not.
func (a settling) awaitLateEffect(ctx context.Context, t *tab) (changed bool, err error) {
	w, patience := a.world, a.effectPatience
	a.effectPatience = 0
	if patience == 0 || w == nil || w.tab != t || w.isGone() {
		return false, nil
	}
	hasActed := func() bool { return a.hasActedBeyondDocument(t) }
	if w.changesSeen != a.changesBefore || hasActed() {
		return false, nil
	}
	return w.awaitChange(ctx, patience, hasActed)
}

// awaitListedChange waits on while the page reads as it did. A page may mark a control at once, with nothing
// to see, and open its tooltip or menu a moment later. The last reading becomes the outcome's.
func (a settling) awaitListedChange(ctx context.Context) error {
	w, giveUp := a.world, a.inputSent.Add(a.listingPatience)
	hasActed := func() bool { return a.hasActedBeyondDocument(w.tab) }
	for isToCome(giveUp) && w != nil && !w.isGone() && !hasActed() {
		if a.readResult(ctx) != nil || !sameListing(a.listingBefore, a.outcome.Page) {
			return nil // a reading that failed is made again
		}
		changed, err := w.awaitChange(ctx, time.Until(giveUp), hasActed)
		if err != nil || !changed {
			return err
		}
		a.outcome.Page = nil
		if err := a.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitLanding follows a settled page through the redirects that can be foreseen.
func (a settling) awaitLanding(ctx context.Context) error {
	for giveUp := time.Now().Add(landingLimit); isToCome(giveUp); {
		var state tabState
		waited, err := a.waits.while(ctx, func() time.Time {
			state = a.tabs.current().get()
			switch {
			case state.pending != "":
			case !state.refreshDue.IsZero():
				return earliest(state.refreshDue.Add(navigationStartGrace), giveUp)
			case a.AwaitLoad && !state.loaded:
				return earliest(state.arrived.Add(slowLoadPatience), giveUp)
			}
			return time.Time{}
		})
		if err != nil || !waited && state.pending == "" {
			return err
		}
		if err := a.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitChange waits up to limit for the world's document to change, or for also to hold.
func (w *world) awaitChange(ctx context.Context, limit time.Duration, also func() bool) (changed bool, err error) {
	racing, stop := context.WithTimeout(ctx, limit)
	defer stop()
	var mutated atomic.Bool
	answer := w.send("nextChange", w.changesSeen, (limit + framePatience).Milliseconds())
	go func() {
		err := answer(racing, new(int))
		mutated.Store(err == nil || errors.Is(err, errGone))
		w.tab.waits.wake()
	}()
	giveUp := time.Now().Add(limit)
	_, err = w.tab.waits.while(ctx, func() time.Time {
		changed = mutated.Load() || also()
		if changed {
			return time.Time{}
		}
		return giveUp
	})
	return changed, err
}

// awaitChange returns when the tab's document changes or is replaced. A change in a frame,
// or one that only styles make, sends no event: the caller's limit covers those.
func (r *pageReader) awaitChange(ctx context.Context, limit time.Duration) (wire.None, error) {
	t, err := r.liveTab(ctx)
	if err != nil {
		return wire.None{}, err
	}
	w, err := r.worlds.top(ctx, t)
	if err == nil {
		_, err = w.awaitChange(ctx, limit, func() bool { return w.isGone() || t != r.tabs.current() })
	}
	if errors.Is(err, errGone) {
		err = nil
	}
	return wire.None{}, err
}

func (b *Browser) settleAnywhere(ctx context.Context, _ wire.None) (wire.Location, error) {
	b.requests.awaitAll()
	defer b.requests.release()
	err := (&action{Browser: b}).settle(ctx)
	return b.tabs.location(), err
}

// settleAndLand lets a sign-in that the page began by itself run to its end.
func (b *Browser) settleAndLand(ctx context.Context, _ wire.None) (wire.Location, error) {
	_, err := b.settleAnywhere(ctx, wire.None{})
	if err == nil {
		err = settling{&action{Browser: b, Action: wire.Action{AwaitLoad: true}}}.awaitLanding(ctx)
	}
	return b.tabs.location(), err
}
