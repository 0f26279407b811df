package questions

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/session/limits"
)

type absentPerson struct{}

func (absentPerson) Ask(ctx context.Context, _ approval.Question) (approval.Answer, error) {
	<-ctx.Done()
	return approval.Dismissed, ctx.Err()
}

func TestAnUnansweredQuestionIsDismissedAndCostsNoBrowserTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Service{Clock: limits.NewClock(), Life: t.Context()}
		s.AddAsker("client", absentPerson{})
		began, spent := time.Now(), s.Clock.Now()
		answer, _, err := s.ask(t.Context(), approval.Question{})
		if answer != approval.Dismissed || err != nil {
			t.Errorf("got %q, %v", answer, err)
		}
		if waited := time.Since(began); waited != approval.Timeout || s.Clock.Now() != spent {
			t.Errorf("waited %v, of which %v was browser time", waited, s.Clock.Now()-spent)
		}
	})
}
