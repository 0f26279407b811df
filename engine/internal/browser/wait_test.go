package browser

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestALimitBeginsAnewWithAPersonsAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, began := newWaits(), time.Now()
		ctx, cancel := w.withLimit(t.Context(), 30*time.Second, errSlow)
		defer cancel()
		time.Sleep(29 * time.Second)
		w.setAsking(true)
		time.Sleep(2 * time.Hour)
		w.setAsking(false)
		<-ctx.Done()
		want := 29*time.Second + 2*time.Hour + 30*time.Second
		if took := time.Since(began); took != want || !errors.Is(context.Cause(ctx), errSlow) {
			t.Errorf("it ended after %s with %v, want %s", took, context.Cause(ctx), want)
		}
	})
}

func TestAWaitEndsWithTheBrowser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWaits()
		time.AfterFunc(time.Second, w.noteExit)
		if ok, err := w.until(t.Context(), time.Hour, func() bool { return false }); ok || err == nil {
			t.Errorf("until = %t, %v", ok, err)
		}
	})
}
