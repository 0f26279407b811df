package gate

import (
	"slices"
	"sync"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

// frameDestinations are the values of Sec-Fetch-Dest for a document that is not a tab's own.
var frameDestinations = []string{"iframe", "frame", "embed", "object"}

// visits are the origins that the host has been told a tab goes to.
type visits struct {
	// mu is held during the call, so that policies apply in the order in which the host made them.
	mu      sync.Mutex
	origins map[weburl.Origin]bool
}

// announceVisit lets the host bring in an origin's guards before its first document is judged.
func (h *handler) announceVisit(x *exchange) error {
	if !x.IsDocument() || slices.Contains(frameDestinations, x.Header.Get("Sec-Fetch-Dest")) {
		return nil
	}
	h.visits.mu.Lock()
	defer h.visits.mu.Unlock()
	if h.visits.origins[x.origin] {
		return nil
	}
	// The host makes its change only once, so the browser's giving up must not lose the reply.
	changed, err := wire.Visit.Call(h.ctx, h.link, x.origin)
	if err != nil {
		return wire.Faultf(wire.FaultEgress, "%v", err)
	}
	if changed != nil {
		h.rules.set(*changed)
	}
	if h.visits.origins == nil {
		h.visits.origins = map[weburl.Origin]bool{}
	}
	h.visits.origins[x.origin] = true
	return nil
}
