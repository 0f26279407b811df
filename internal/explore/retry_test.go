package explore

import (
	"testing"

	"github.com/theseus/theseus/internal/wire"
)

func TestOnlyWhatASecondTryClearsIsStray(t *testing.T) {
	found := &findings{origin: testOrigin}
	failing := []wire.LogEntry{answer(testOrigin+"/rows/1", 503), thrown("TypeError: no rows")}
	for name, test := range map[string]struct {
		second []wire.LogEntry
		served string
		strays [2]bool
	}{
		"answered":                      {served: "/rows/:id", strays: [2]bool{true, true}},
		"answered, and it still throws": {second: failing[1:], served: "/rows/:id", strays: [2]bool{true, false}},
		"failed again":                  {second: failing[:1]},
		"not asked for again":           {served: "/other"},
	} {
		first := found.errorsIn(scene{}, "/", failing)
		markStrays(first, found.errorsIn(scene{}, "/", test.second), map[string]bool{test.served: true})
		if got := [2]bool{first[0].Stray, first[1].Stray}; got != test.strays {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAPollThatFailedOnceIsStray(t *testing.T) {
	for failures, stray := range map[int]bool{1: true, 2: false} {
		found := &findings{origin: testOrigin}
		for range failures {
			found.addError(found.errorsIn(scene{}, "/", []wire.LogEntry{answer(testOrigin+"/news", 502)})[0])
		}
		found.noteAnswers([]wire.LogEntry{answer(testOrigin+"/news", 200)})
		if found.errors[0].Stray != stray {
			t.Errorf("after %d failures: %+v", failures, found.errors[0])
		}
	}
}
