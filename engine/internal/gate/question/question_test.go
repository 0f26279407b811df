package question

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

// A desk is a queue whose person takes two minutes over each question.
type desk struct {
	*Queue
	answer approval.Answer
	err    error

	mu sync.Mutex
	// sizes has the number of requests in each question.
	sizes           []int
	remembered      []policy.Key
	acting, waiting atomic.Bool
	settled         atomic.Bool
}

func withDesk(t *testing.T, answer approval.Answer, test func(*testing.T, *desk)) {
	synctest.Test(t, func(t *testing.T) {
		d := &desk{answer: answer}
		d.Queue = New(Config{
			Ask: func(q wire.Question) (approval.Answer, error) {
				d.mu.Lock()
				d.sizes = append(d.sizes, len(q.Requests))
				d.mu.Unlock()
				time.Sleep(2 * time.Minute)
				return d.answer, d.err
			},
			Remember: func(answer approval.Answer, keys []policy.Key) {
				d.mu.Lock()
				defer d.mu.Unlock()
				d.remembered = append(d.remembered, keys...)
				d.settled.Store(answer == approval.Site)
			},
			SetWaiting: d.waiting.Store,
			IsActing:   d.acting.Load,
		})
		test(t, d)
		time.Sleep(time.Hour)
		if d.waiting.Load() {
			t.Error("the browser was left waiting")
		}
	})
}

// send makes a request after a delay, and returns where its grant will arrive.
func (d *desk) send(ctx context.Context, kind approval.Kind, key policy.Key, call int, delay time.Duration) <-chan bool {
	granted := make(chan bool, 1)
	request := Request{Kind: kind, Key: key, IsOpen: func() bool { return !d.settled.Load() }}
	request.Attempt.Write.Cause.Call = call
	go func() {
		time.Sleep(delay)
		granted <- d.Await(ctx, request)
	}()
	return granted
}

func (d *desk) wantQuestions(t *testing.T, sizes ...int) {
	t.Helper()
	time.Sleep(time.Hour)
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(d.sizes, sizes) {
		t.Errorf("the questions showed %v requests, want %v", d.sizes, sizes)
	}
}

func TestTheReadsOfOneLoadAreOneQuestion(t *testing.T) {
	withDesk(t, approval.Once, func(t *testing.T, d *desk) {
		a := d.send(t.Context(), approval.LikelyRead, "a", 1, 0)
		b := d.send(t.Context(), approval.LikelyRead, "b", 1, gatherPause/2)
		c := d.send(t.Context(), approval.LikelyRead, "a", 1, gatherPause*3/2)
		if !<-a || !<-b || !<-c {
			t.Error("a request that was shown was not granted")
		}
		d.wantQuestions(t, 3)
	})
}

func TestWritesOfTwoOperationsAreTwoQuestions(t *testing.T) {
	withDesk(t, approval.Once, func(t *testing.T, d *desk) {
		d.send(t.Context(), approval.Write, "a", 1, 0)
		d.send(t.Context(), approval.Write, "a", 1, time.Millisecond)
		d.send(t.Context(), approval.Write, "b", 1, 2*time.Millisecond)
		d.wantQuestions(t, 2, 1)
	})
}

func TestARequestThatWasNotShownIsNotGranted(t *testing.T) {
	withDesk(t, approval.Once, func(t *testing.T, d *desk) {
		d.acting.Store(true)
		shown := d.send(t.Context(), approval.Write, "a", 1, 0)
		unseen := d.send(t.Context(), approval.Write, "a", 1, time.Minute)
		if !<-shown || <-unseen {
			t.Error("the grant was not for the one request")
		}
		d.wantQuestions(t, 1)
	})
}

func TestAPollIsAskedAboutOnceACall(t *testing.T) {
	withDesk(t, approval.Once, func(t *testing.T, d *desk) {
		for i, row := range []struct {
			call            int
			acting, granted bool
		}{{1, false, true}, {1, false, false}, {2, true, true}, {2, true, true}, {2, true, true}, {2, true, false}} {
			d.acting.Store(row.acting)
			if got := <-d.send(t.Context(), approval.LikelyRead, "a", row.call, 0); got != row.granted {
				t.Errorf("request %d: granted is %v", i, got)
			}
		}
	})
}

func TestAnAnswerSettlesTheRequestsBehindIt(t *testing.T) {
	withDesk(t, approval.Site, func(t *testing.T, d *desk) {
		d.send(t.Context(), approval.LikelyRead, "a", 1, 0)
		d.send(t.Context(), approval.LikelyRead, "b", 1, time.Minute)
		d.wantQuestions(t, 1)
	})
}

func TestAQuestionOutlivesItsRequest(t *testing.T) {
	withDesk(t, approval.Always, func(t *testing.T, d *desk) {
		impatient, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		if <-d.send(impatient, approval.LikelyRead, "a", 1, 0) {
			t.Error("a request that had gone was granted")
		}
		d.wantQuestions(t, 1)
		d.mu.Lock()
		defer d.mu.Unlock()
		if !slices.Equal(d.remembered, []policy.Key{"a"}) {
			t.Errorf("remembered %v", d.remembered)
		}
	})
}

func TestAFailedQuestionGrantsAndTeachesNothing(t *testing.T) {
	withDesk(t, approval.Always, func(t *testing.T, d *desk) {
		d.err = approval.ErrNobody
		if <-d.send(t.Context(), approval.Write, "a", 1, 0) || len(d.remembered) > 0 {
			t.Errorf("remembered %v", d.remembered)
		}
	})
}
