package limits

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

func TestAPauseHoldsUpATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := NewClock()
		began := time.Now()
		ctx, cancel := clock.WithTimeout(t.Context(), time.Minute)
		defer cancel()

		time.Sleep(20 * time.Second)
		resumeFirst, resumeSecond := clock.Pause(), clock.Pause()
		time.Sleep(time.Minute)
		resumeFirst()
		time.Sleep(time.Minute)
		resumeSecond()

		<-ctx.Done()
		if clock.Now() != time.Minute || time.Since(began) != 3*time.Minute {
			t.Errorf("it ran out at %v by the clock, after %v", clock.Now(), time.Since(began))
		}
		if !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			t.Errorf("the cause is %v", context.Cause(ctx))
		}
	})
}

func TestALockoutWithALengthForgets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lockout := NewLockout(time.Hour)
		running := NewStrikes(lockout)
		running.Add(wire.FaultBoundary)
		running.Add(wire.FaultBoundary)
		time.Sleep(time.Hour)
		if count := NewStrikes(lockout).Count(wire.FaultBoundary); count != 0 {
			t.Errorf("a new session starts with %d old strikes", count)
		}
		if _, ending := running.Add(wire.FaultBoundary); !ending.Ended() || lockout.Check() == nil {
			t.Error("a running session's own strikes expired")
		}
		time.Sleep(time.Hour)
		if count, _ := NewStrikes(lockout).Add(wire.FaultBoundary); count != 1 || lockout.Check() != nil {
			t.Errorf("after the lock-out the first strike is number %d, and %v", count, lockout.Check())
		}
	})
}

func TestArgumentsAtAndPastTheirLimits(t *testing.T) {
	type object = map[string]any
	for limit, arguments := range map[int]func(string) object{
		500:    func(text string) object { return object{"fields": []any{object{"label": text}}} },
		2048:   func(text string) object { return object{"url": text} },
		10_000: func(text string) object { return object{"fields": []any{object{"value": text}}} },
	} {
		at := strings.Repeat("é", limit)
		if err := CheckArguments(arguments(at)); err != nil {
			t.Errorf("%d characters: %v", limit, err)
		}
		if err := CheckArguments(arguments(at + "é")); wire.KindOf(err) != wire.FaultTooLarge {
			t.Errorf("%d characters and one: %v", limit, err)
		}
	}
	if err := CheckArguments(object{"files": make([]any, MaxItems+1)}); wire.KindOf(err) != wire.FaultTooLarge {
		t.Errorf("too many files: %v", err)
	}
}
