package approval

import (
	"context"
	"errors"
)

// First is an [Asker] that asks all of its askers at once, and takes the first answer. Nil ones are skipped.
type First []Asker

// Ask withdraws the question from the others when one has answered. A dismissal counts only once all have
// dismissed it, since a client with no person behind it may decline while someone watches the live view.
func (askers First) Ask(ctx context.Context, question Question) (Answer, error) {
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()

	type reply struct {
		answer Answer
		err    error
	}
	replies := make(chan reply, len(askers))
	asked := 0
	for _, asker := range askers {
		if asker == nil {
			continue
		}
		asked++
		go func() {
			answer, err := asker.Ask(ctx, question)
			replies <- reply{answer, err}
		}()
	}

	failure := ErrNobody
	for range asked {
		r := <-replies
		if r.err == nil && r.answer != Dismissed {
			return r.answer, nil
		}
		if failure != nil && !errors.Is(r.err, ErrNobody) {
			failure = r.err
		}
	}
	return Dismissed, failure
}
