package cause

import (
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
)

const (
	list   = "https://shop.test/orders"
	detail = "https://shop.test/orders/7"
	api    = "https://shop.test/api/x"
)

// started returns a tracker whose first tab shows the list, opened by the session itself.
func started(t *testing.T) *Tracker {
	tracker := &Tracker{}
	tracker.Begin(Action{Tab: 1, Address: list, Opens: true, Unprompted: true})
	want(t, tracker, Request{URL: list, Document: true}, policy.Cause{Own: true})
	tracker.Loaded(1, list)
	tracker.End()
	return tracker
}

func want(t *testing.T, tracker *Tracker, r Request, wanted policy.Cause) {
	t.Helper()
	if got := tracker.Of(r); got != wanted {
		t.Errorf("%+v: got %+v, want %+v", r, got, wanted)
	}
}

func TestAPressCausesWhatFollowsIt(t *testing.T) {
	tracker := started(t)
	want(t, tracker, Request{URL: api, Referer: list}, policy.Cause{})

	tracker.Begin(Action{Call: 2, Tab: 1, Role: "button", Name: "Save"})
	pressed := policy.Cause{Timing: policy.OnAction, Call: 2, Role: "button", Name: "Save"}
	want(t, tracker, Request{URL: api, Referer: list}, pressed)
	want(t, tracker, Request{URL: api, Referer: list + "?pushed=1"}, pressed)

	tracker.End()
	pressed.Timing = policy.Late
	want(t, tracker, Request{URL: api, Referer: list}, pressed)

	tracker.Begin(Action{Call: 3, Tab: 1}) // a scroll
	tracker.End()
	want(t, tracker, Request{URL: api}, policy.Cause{Timing: policy.Late, Call: 3})
}

func TestALabelSpeaksOnlyOfItsOwnAddress(t *testing.T) {
	tracker := started(t)
	tracker.Begin(Action{Call: 2, Tab: 1, Role: "link", Name: "Add", Address: list + "/go#top"})
	want(t, tracker, Request{URL: list + "/go?id=7", Referer: list, Document: true},
		policy.Cause{Timing: policy.OnAction, Call: 2, Role: "link", Name: "Add", Own: true})

	tracker.Redirected(detail)
	want(t, tracker, Request{URL: detail, Referer: list, Document: true}, policy.Cause{Timing: policy.OnAction, Call: 2})

	loading := policy.Cause{Timing: policy.OnLoad, Call: 2}
	want(t, tracker, Request{URL: api, Referer: detail}, loading) // before the browser has told of the load
	tracker.Loaded(1, detail)
	want(t, tracker, Request{URL: api, Referer: detail}, loading)
	tracker.End()
	want(t, tracker, Request{URL: api}, loading)
}

func TestAPartingRequestBelongsToThePageThatWasLeft(t *testing.T) {
	tracker := started(t)
	tracker.Begin(Action{Call: 2, Tab: 1, Role: "button", Name: "Done"})
	tracker.End()
	tracker.Begin(Action{Call: 3, Tab: 1, Address: detail, Opens: true})
	want(t, tracker, Request{URL: detail, Document: true}, policy.Cause{Timing: policy.OnAction, Call: 3, Own: true})
	tracker.Loaded(1, detail)
	want(t, tracker, Request{URL: api, Referer: list}, policy.Cause{Timing: policy.Late, Call: 2, Role: "button", Name: "Done"})
}

func TestAnotherTabDoesNotExcuseALateRequest(t *testing.T) {
	tracker := started(t)
	tracker.Begin(Action{Call: 2, Tab: 1})
	tracker.Loaded(2, detail)
	tracker.End()
	late, loading := policy.Cause{Timing: policy.Late, Call: 2}, policy.Cause{Timing: policy.OnLoad, Call: 2}
	want(t, tracker, Request{URL: api, Referer: list}, late)
	want(t, tracker, Request{URL: "https://api.test/x", Referer: "https://shop.test/"}, late)
	want(t, tracker, Request{URL: api, Referer: detail}, loading)
	tracker.Closed(1)
	want(t, tracker, Request{URL: api}, loading)
}
