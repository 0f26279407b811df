package explore

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

func TestPacer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pacer{interval: time.Second}
		rest := func(entries ...wire.LogEntry) time.Duration {
			began := time.Now()
			p.charge(began, entries)
			p.wait(t.Context())
			return time.Since(began)
		}
		request := answer(testOrigin, 200)
		time.Sleep(time.Hour) // earns no burst
		got := []time.Duration{
			rest(request, request, request),
			rest(wire.LogEntry{Kind: wire.LogNetwork, Level: "Image"}, wire.LogEntry{Kind: wire.LogNetwork, Level: "XHR", Faked: true}),
			rest(answer(testOrigin, 429)),
			rest(request),
		}
		if want := []time.Duration{3 * time.Second, 0, time.Second + backOff, 2 * time.Second}; !slices.Equal(got, want) {
			t.Errorf("rested %v, want %v", got, want)
		}
	})
}
