package browser

import (
	"context"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxRefreshDelay is the longest a start page's refresh is waited for. A later one is followed when it comes.
	maxRefreshDelay = 10 * time.Second
	// slowLoadPatience is for a start page that begins its sign-in once it has loaded.
	slowLoadPatience = 10 * time.Second
	// landingLimit bounds a chain of such pages.
	landingLimit = 20 * time.Second
)

// A refresh is a Refresh header or meta tag that will take a document to another origin.
type refresh struct {
	document int
	due      time.Time
}

type scheduledNavigation struct {
	Frame   protocol.FrameID `json:"frameId"`
	Seconds float64          `json:"delay"`
	Reason  string           `json:"reason"`
	URL     string           `json:"url"`
}

// frameScheduledNavigation is missing from cdproto, but no other event tells of a refresh before it fires.
var frameScheduledNavigation = protocol.Event[scheduledNavigation]{Method: "Page.frameScheduledNavigation"}

func (b *Browser) followRefreshes(handlers cdp.Handlers) {
	cdp.On(handlers, frameScheduledNavigation, func(_ cdp.Session, e *scheduledNavigation) {
		t := b.tabWithFrameLocked(e.Frame)
		isRefresh := e.Reason == "httpHeaderRefresh" || e.Reason == "metaTagRefresh"
		if t != nil && isRefresh && e.Seconds <= maxRefreshDelay.Seconds() && originOf(e.URL) != originOf(t.url) {
			b.refresh = refresh{t.document, time.Now().Add(time.Duration(e.Seconds * float64(time.Second)))}
		}
	})
}

// awaitLanding follows a settled page through the redirects that can be foreseen.
func (a *action) awaitLanding(ctx context.Context) error {
	b := a.browser
	for giveUp := time.Now().Add(landingLimit); time.Now().Before(giveUp); {
		var moving bool
		waited, err := b.waitWhile(ctx, func() time.Time {
			t := b.current
			switch moving = t.pending != ""; {
			case !moving && b.refresh.document == t.document:
				return earliest(b.refresh.due.Add(navigationStartGrace), giveUp)
			case !moving && a.AwaitLoad && !t.loaded:
				return earliest(t.arrived.Add(slowLoadPatience), giveUp)
			}
			return time.Time{}
		})
		if err != nil || !waited && !moving {
			return err
		}
		if err := a.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// settleAndLand lets a sign-in that the page began by itself run to its end.
func (b *Browser) settleAndLand(ctx context.Context, _ wire.None) (wire.Location, error) {
	_, err := b.settleAnywhere(ctx, wire.None{})
	if err == nil {
		err = (&action{browser: b, Action: wire.Action{AwaitLoad: true}}).awaitLanding(ctx)
	}
	return locked(b, b.locationLocked), err
}
