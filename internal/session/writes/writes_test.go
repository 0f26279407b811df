package writes

import (
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/record"
)

func TestWhichWritesAreShownAsBackground(t *testing.T) {
	var log Log
	for i, step := range []struct {
		method, path string
		timing       policy.Timing
		call         int
		want         bool
	}{
		{"POST", "/lock", policy.Unprompted, 0, true},
		{"POST", "/lock", policy.Late, 1, true},
		{"POST", "/lock", policy.OnAction, 2, false},
		{"POST", "/autosave", policy.Late, 2, false},
		{"POST", "/autosave", policy.Late, 2, true},
		{"POST", "/autosave", policy.Late, 3, false}, // the save that follows the next edit
		{"POST", "/analytics", policy.OnAction, 4, true},
		{"PUT", "/analytics", policy.OnAction, 4, false},
	} {
		cause := policy.Cause{Timing: step.timing, Call: step.call}
		write := traffic.Write{Kind: traffic.Request, Method: step.method, Path: step.path, Cause: cause}
		if got := log.IsBackground(write); got != step.want {
			t.Errorf("step %d, %+v: got %t", i, step, got)
		}
	}
}

func TestHeartbeatsDoNotPushOutAnActionsValues(t *testing.T) {
	var log Log
	log.Add(record.Write{}, traffic.Values{Fields: make([]traffic.Field, maxFields+1)})
	for range 2 * maxDetailed {
		log.Add(record.Write{Background: true}, traffic.Values{})
	}
	latest, count := log.Latest()
	if len(latest) != maxDetailed || count != 2*maxDetailed+1 || len(latest[0].Carries) != maxFields || !latest[0].Partial {
		t.Errorf("%d of %d are kept, and the first is %+v", len(latest), count, latest[0])
	}
}
