package liveview

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/theseus/theseus/internal/approval"
)

// returnTimeout is how long a page may be gone before a question gives up on it. It is gone for a moment
// on each reload, and whenever its tab is hidden or shown.
const returnTimeout = 3 * time.Second

var errQuestionClosed = errors.New("that question is no longer open")

// A question is an open [approval.Question], as the page shows it.
type question struct {
	// ID ties an answer to the question that the person saw.
	ID      string `json:"id"`
	Heading string `json:"heading"`
	// Requests has the lines of each request. All page text in them is quoted.
	Requests [][]string `json:"requests"`
	Choices  []choice   `json:"choices"`
	// Changes is true unless the requests are named like reads.
	Changes bool `json:"changes"`

	asked    approval.Question
	answered chan approval.Answer
}

type choice struct {
	Answer approval.Answer `json:"answer"`
	Text   string          `json:"text"`
}

func newQuestion(asked approval.Question) *question {
	q := &question{
		ID:       rand.Text(),
		Heading:  asked.Heading(),
		Changes:  asked.Kind != approval.LikelyRead,
		asked:    asked,
		answered: make(chan approval.Answer, 1),
	}
	for _, request := range asked.Requests {
		q.Requests = append(q.Requests, request.Lines())
	}
	for _, answer := range asked.Answers() {
		q.Choices = append(q.Choices, choice{answer, asked.Explain(answer)})
	}
	return q
}

// Ask shows a question until the person answers it. It returns [approval.ErrNobody]
// when no page is open on the view, and none is on its way.
func (v *View) Ask(ctx context.Context, asked approval.Question) (approval.Answer, error) {
	f := v.feed
	q := newQuestion(asked)
	f.update(func() { f.Questions = new(append(f.questionsLocked(), q)) })
	defer f.closeQuestion(q.ID)
	for {
		deserted, changed := f.awaitDesertion()
		select {
		case answer := <-q.answered:
			return answer, nil
		case <-ctx.Done():
			return approval.Dismissed, ctx.Err()
		case <-deserted:
			return approval.Dismissed, approval.ErrNobody
		case <-changed:
		}
	}
}

// answer settles an open question. A word that the question does not offer dismisses it.
func (f *feed) answer(id, word string) error {
	q := f.closeQuestion(id)
	if q == nil {
		return errQuestionClosed
	}
	q.answered <- q.asked.Parse(word)
	return nil
}

// closeQuestion takes a question off the pages and returns it, or nil if it is not open.
func (f *feed) closeQuestion(id string) (closed *question) {
	f.update(func() {
		open := f.questionsLocked()
		if at := slices.IndexFunc(open, func(q *question) bool { return q.ID == id }); at >= 0 {
			closed = open[at]
			f.Questions = new(slices.Delete(open, at, at+1))
		}
	})
	return closed
}

// questionsLocked returns a copy of the open questions.
func (f *feed) questionsLocked() []*question {
	if f.Questions == nil {
		return nil
	}
	return slices.Clone(*f.Questions)
}

// awaitDesertion returns a channel that fires when nobody is left to answer. It holds until changed is closed.
func (f *feed) awaitDesertion() (deserted <-chan time.Time, changed <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.openPages > 0 {
		return nil, f.changed
	}
	return time.After(time.Until(f.pageDue)), f.changed
}

// expectPage lets questions wait for a browser that is still starting.
func (f *feed) expectPage(within time.Duration) {
	f.update(func() { f.pageDue = time.Now().Add(within) })
}

// countOpen counts a page that can show a question, whether or not it is visible.
func (f *feed) countOpen() (leave func()) {
	f.update(func() { f.openPages++ })
	return func() {
		f.update(func() {
			f.openPages--
			f.pageDue = time.Now().Add(returnTimeout)
		})
	}
}
