package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/verdict"
)

// WritesOf declares each distinct write that a run's actions caused. The host
// is left out where it is startHost, so that the flow can run on another.
func WritesOf(attempted []record.Write, startHost string) []Write {
	var declared []Write
	for _, attempt := range attempted {
		if !isStepsOwn(attempt) || len(declared) == verdict.MaxExpectedWrites {
			continue
		}
		w := Write{ExpectedWrite: verdict.ExpectedWrite{
			Method: attempt.Method, Path: attempt.Path, Fields: attempt.Fields,
			Action: attempt.Action, Operation: attempt.OperationName,
		}}
		if w.Action == "" && !slices.Contains(strings.Split(w.Path, "/"), attempt.Operation) {
			w.Operation = cmp.Or(w.Operation, attempt.Operation)
		}
		if len(w.Fields) == 0 {
			w.Fields = attempt.Query
		}
		if attempt.Host != startHost {
			w.Host = attempt.Host
		}
		if !slices.ContainsFunc(declared, func(other Write) bool { return other.String() == w.String() }) {
			declared = append(declared, w)
		}
	}
	return declared
}

// isStepsOwn reports whether a step will make the write again on another day, under any setting for reads.
func isStepsOwn(attempt record.Write) bool {
	reads := attempt.Effect == effect.LikelyRead || attempt.Effect == effect.Read || attempt.Effect == effect.Upkeep
	return verdict.ByAction(attempt.Write) && !attempt.Background && !reads
}
