package browser

import (
	"context"
	"errors"
	"slices"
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
	// debouncePatience is the same for a field that the page listens to, as a live search does.
	debouncePatience = 550 * time.Millisecond
	// suggestionPatience is for the list that a field offers after a pause in typing.
	suggestionPatience = 800 * time.Millisecond
	// settleLimit bounds them all together, but for the wait for a navigation's answer.
	settleLimit = 15 * time.Second
)

// settle waits until the current tab has loaded, its requests have ended and its document is still.
func (a *action) settle(ctx context.Context) error {
	b := a.browser
	giveUp, lastNews := time.Now().Add(settleLimit), time.Now()
	for time.Now().Before(giveUp) {
		if _, err := b.waitWhile(ctx, func() time.Time { return earliest(b.popupExpected, giveUp) }); err != nil {
			return err
		}
		t, err := b.liveTab(ctx)
		if err != nil {
			return err
		}
		busyUntil := func() time.Time { return earliest(b.busyUntilLocked(t), giveUp) }
		waited, err := b.waitWhile(ctx, busyUntil)
		if err != nil {
			return err
		}
		if waited {
			lastNews = time.Now()
		}
		still, err := a.nextFrame(ctx, t)
		if err != nil {
			return err
		}
		moving := locked(b, func() bool {
			return t != b.current || t.pending != "" || time.Now().Before(latest(busyUntil(), t.expected, b.popupExpected))
		})
		if moving || !still && time.Since(lastNews) < churnPatience {
			continue
		}
		if more, err := a.awaitLateEffect(ctx, t); err != nil || !more {
			return err
		}
	}
	return nil
}

// busyUntilLocked is how long the tab's document, requests and downloads should still be waited for.
func (b *Browser) busyUntilLocked(t *tab) time.Time {
	if t.closed || t.pending != "" {
		return time.Time{}
	}
	until := latest(b.requestsBusyLocked(t), b.downloadsBusyLocked())
	if !t.parsed {
		return latest(until, latest(t.arrived, t.progressed).Add(parsePatience))
	}
	if !t.loaded {
		return latest(until, latest(t.arrived, t.progressed).Add(loadPatience))
	}
	return until
}

// nextFrame lets the tab, and the frame acted in, draw once, and reports whether they were still.
func (a *action) nextFrame(ctx context.Context, t *tab) (still bool, err error) {
	waiting, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	top, err := a.browser.topWorld(waiting, t)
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
		if err = answer(waiting, &frame); err == nil {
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

// awaitLateEffect waits, once, for a change that the action is expected to make and has not.
func (a *action) awaitLateEffect(ctx context.Context, t *tab) (changed bool, err error) {
	b, w, patience := a.browser, a.world, a.effectPatience
	a.effectPatience = 0
	if patience == 0 || w == nil || w.tab != t || w.isGone() {
		return false, nil
	}
	active := func() bool {
		return len(a.finished) > 0 || a.stopped != "" || a.chooser != nil || a.downloaded || t.pending != "" || t != b.current || t.url != a.urlBefore ||
			b.requestsBusyLocked(t).After(time.Now())
	}
	if w.changesSeen != a.changesBefore || locked(b, active) {
		return false, nil
	}
	return b.raceChange(ctx, w, patience, active)
}

// raceChange waits up to limit for the world's document to change, or for active to hold.
func (b *Browser) raceChange(ctx context.Context, w *world, limit time.Duration, active func() bool) (changed bool, err error) {
	racing, stop := context.WithTimeout(ctx, limit)
	defer stop()
	mutated := false
	go func() {
		err := w.call(racing, new(int), "nextChange", w.changesSeen, limit.Milliseconds()+framePatience.Milliseconds())
		b.update(func() { mutated = err == nil || errors.Is(err, errGone) })
	}()
	return b.waitFor(ctx, limit, func() bool { return mutated || active() })
}

// awaitChange returns when the tab's document changes or is replaced. A change in a frame,
// or one that only styles make, sends no event: the caller's limit covers those.
func (b *Browser) awaitChange(ctx context.Context, limit time.Duration) (wire.None, error) {
	t, err := b.liveTab(ctx)
	if err != nil {
		return wire.None{}, err
	}
	w, err := b.topWorld(ctx, t)
	if err == nil {
		_, err = b.raceChange(ctx, w, limit, func() bool { return w.gone || t != b.current })
	}
	if errors.Is(err, errGone) {
		err = nil
	}
	return wire.None{}, err
}

func (b *Browser) settleAnywhere(ctx context.Context, _ wire.None) (wire.Location, error) {
	a := &action{browser: b, finished: map[string]int{}}
	b.update(func() {
		for _, r := range b.requests { // with no action to tell by, whatever is under way is awaited
			r.awaited = r.isData() && b.background[r.shape()] < pollingRepeats
		}
	})
	err := a.settle(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.releaseRequestsLocked()
	return b.locationLocked(), err
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
