// Package question keeps requests waiting while the host asks a person about them. It asks one question at a time,
// and keeps a page from causing a stream of them. Start at [Queue.Await].
package question

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// gatherPause is the quiet after which a page's load is taken to have made its requests, and maxGatherPauses
	// bounds that wait for a page that never stops.
	gatherPause     = 150 * time.Millisecond
	maxGatherPauses = 6
	// maxShown is how many requests one question shows.
	maxShown = 10
	// maxWaiting bounds the memory that waiting bodies take. Further requests are held.
	maxWaiting = 48
	// maxPerCall is how often one action can have an operation asked about, as when a first reply asks for a retry.
	maxPerCall = 3
)

// A Request is a request or socket message whose fate is [policy.Ask].
type Request struct {
	Kind    approval.Kind
	Key     policy.Key
	Attempt wire.Attempt
	// IsOpen reports whether its fate is still Ask, since an answer about another request may have settled it.
	IsOpen func() bool
}

// A Config connects a [Queue] to the host, the policy and the browser.
type Config struct {
	// Ask puts a question to a person. It fails when there is nobody to ask.
	Ask func(wire.Question) (approval.Answer, error)
	// Remember applies an answer to the operations that the question showed, before any request goes on.
	Remember func(approval.Answer, []policy.Key)
	// SetWaiting is told when the first request begins to wait, and when the last question has been answered.
	SetWaiting func(bool)
	// IsActing reports whether an action is under way.
	IsActing func() bool
}

// A Queue is the requests of one session that wait for a person. It is safe for concurrent use.
type Queue struct {
	config Config

	mu      sync.Mutex
	waiting []*waiter
	// isAsking is true while the goroutine that asks is running.
	isAsking bool
	asked    map[policy.Key]tally
}

// A tally counts the questions about one operation during and after one call.
type tally struct{ call, questions int }

type waiter struct {
	Request
	granted chan bool
}

// New returns an empty queue.
func New(config Config) *Queue {
	return &Queue{config: config, asked: map[policy.Key]tally{}}
}

// Await reports whether a person, having been shown this very request, let it through. If not, an answer may
// still have changed its fate, so the caller judges it again. When ctx ends first, the question stays open: a page
// that gives up and tries again would otherwise keep the person from ever answering.
func (q *Queue) Await(ctx context.Context, request Request) bool {
	w := &waiter{Request: request, granted: make(chan bool, 1)}
	if !q.join(w) {
		return false
	}
	select {
	case granted := <-w.granted:
		return granted && ctx.Err() == nil
	case <-ctx.Done():
		q.release(func(other *waiter) bool { return other == w }, false)
		return false
	}
}

func (q *Queue) join(w *waiter) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == maxWaiting || q.isRepeatLocked(w) {
		return false
	}
	q.waiting = append(q.waiting, w)
	if !q.isAsking {
		q.isAsking = true
		q.config.SetWaiting(true)
		go q.askAll()
	}
	return true
}

// isRepeatLocked is true for a page that polls: it is not asked about again until a later call.
func (q *Queue) isRepeatLocked(w *waiter) bool {
	before, wasAsked := q.asked[w.Key]
	if !wasAsked || before.call != w.Attempt.Write.Cause.Call {
		return false
	}
	return before.questions >= maxPerCall || !q.config.IsActing()
}

func (q *Queue) askAll() {
	for {
		q.gather()
		q.release(func(w *waiter) bool { return !w.IsOpen() }, false)
		shown := q.next()
		if len(shown) == 0 {
			return
		}
		q.ask(shown)
	}
}

// gather waits until no more requests come.
func (q *Queue) gather() {
	before := 0
	for range maxGatherPauses {
		q.mu.Lock()
		count := len(q.waiting)
		q.mu.Unlock()
		if count == before {
			return
		}
		before = count
		time.Sleep(gatherPause)
	}
}

// next picks the requests for one question. If there are none, the queue falls idle.
func (q *Queue) next() []*waiter {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.isAsking = false
		q.config.SetWaiting(false)
		return nil
	}
	var shown []*waiter
	for _, w := range q.waiting {
		if len(shown) < maxShown && goTogether(q.waiting[0], w) {
			shown = append(shown, w)
		}
	}
	return shown
}

// goTogether lets only likely reads of several operations share an answer. Any other could change data.
func goTogether(first, other *waiter) bool {
	return first.Kind == other.Kind && (first.Key == other.Key || first.Kind == approval.LikelyRead)
}

func (q *Queue) ask(shown []*waiter) {
	question := wire.Question{Kind: shown[0].Kind}
	var keys []policy.Key
	for _, w := range shown {
		question.Requests = append(question.Requests, w.Attempt)
		if !slices.Contains(keys, w.Key) {
			keys = append(keys, w.Key)
		}
	}
	answer, err := q.config.Ask(question)
	if err != nil {
		answer = approval.Dismissed
	} else {
		q.config.Remember(answer, keys)
		q.count(shown)
	}
	q.release(func(w *waiter) bool { return slices.Contains(shown, w) }, answer.Sends())
	// Those of the same operations came too late to be shown, and make no second question.
	q.release(func(w *waiter) bool { return slices.Contains(keys, w.Key) }, false)
}

func (q *Queue) count(shown []*waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	counted := map[policy.Key]bool{}
	for _, w := range shown {
		if counted[w.Key] {
			continue
		}
		counted[w.Key] = true
		now := tally{call: w.Attempt.Write.Cause.Call, questions: 1}
		if before := q.asked[w.Key]; before.call == now.call {
			now.questions += before.questions
		}
		q.asked[w.Key] = now
	}
}

// release ends the wait of the chosen requests.
func (q *Queue) release(chosen func(*waiter) bool, granted bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(w *waiter) bool {
		if !chosen(w) {
			return false
		}
		w.granted <- granted
		return true
	})
}
