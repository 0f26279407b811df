package mcp

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/approval"
)

// answerField is the one field of a question's form.
const answerField = "answer"

// questions is the [approval.Asker] that reaches a client's user. MCP lets a server ask only
// during a call, so each question waits here until a call takes it to the client.
type questions struct {
	mu sync.Mutex
	// reachable is whether the client's last call offered elicitation.
	reachable bool
	open      []*question
	// arrived is closed, and replaced, when a question comes.
	arrived chan struct{}
}

// A question is one that has no answer yet.
type question struct {
	approval.Question
	// id is told to the client and never to the model, so no tool's argument can name it.
	id string
	// withdrawn is done once the answer is no longer wanted.
	withdrawn context.Context
	replies   chan reply
	// taken is true once a call has taken it to the client. The mutex of questions guards it.
	taken bool
}

type reply struct {
	answer approval.Answer
	err    error
}

func newQuestions() *questions {
	return &questions{arrived: make(chan struct{})}
}

func (qs *questions) Ask(ctx context.Context, asked approval.Question) (approval.Answer, error) {
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	q := &question{Question: asked, id: rand.Text(), withdrawn: ctx, replies: make(chan reply, 1)}
	if !qs.add(q) {
		return approval.Dismissed, approval.ErrNobody
	}
	defer qs.remove(q)
	select {
	case r := <-q.replies:
		return r.answer, r.err
	case <-ctx.Done():
		return approval.Dismissed, ctx.Err()
	}
}

func (qs *questions) add(q *question) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if !qs.reachable {
		return false
	}
	qs.open = append(qs.open, q)
	close(qs.arrived)
	qs.arrived = make(chan struct{})
	return true
}

func (qs *questions) remove(q *question) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	qs.open = slices.DeleteFunc(qs.open, func(other *question) bool { return other == q })
}

// meet notes whether the client that is calling can show a form.
func (qs *questions) meet(client *sdk.ClientCapabilities) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if client == nil || client.Elicitation == nil {
		qs.reachable = false
		return
	}
	onlyOpensURLs := client.Elicitation.Form == nil && client.Elicitation.URL != nil
	qs.reachable = !onlyOpensURLs
}

// Reachable lets a session see that there is nobody to ask, so that no request waits at all.
func (qs *questions) Reachable() bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return qs.reachable
}

// take returns the questions that no call has taken yet, and a channel that is closed when another comes.
func (qs *questions) take() (fresh []*question, arrived <-chan struct{}) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	for _, q := range qs.open {
		if !q.taken {
			q.taken = true
			fresh = append(fresh, q)
		}
	}
	return fresh, qs.arrived
}

// putBack lets the open questions be taken again.
func (qs *questions) putBack() {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	for _, q := range qs.open {
		q.taken = false
	}
}

func (qs *questions) anyOpen() bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return len(qs.open) > 0
}

// settle gives a question its reply. Only the first reply counts, and one to an unknown id is dropped.
func (qs *questions) settle(id string, result *sdk.ElicitResult, err error) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	at := slices.IndexFunc(qs.open, func(q *question) bool { return q.id == id })
	if at < 0 {
		return
	}
	q := qs.open[at]
	qs.open = slices.Delete(qs.open, at, at+1)
	q.replies <- reply{q.answerIn(result), err}
}

// dismissAll holds the requests of every open question.
func (qs *questions) dismissAll() {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	for _, q := range qs.open {
		q.replies <- reply{}
	}
	qs.open = nil
}

// form has no default answer, since some clients accept a form with its defaults unseen.
func (q *question) form() *sdk.ElicitParams {
	var answers, meanings []any
	var legend []string
	for _, answer := range q.Answers() {
		meaning := string(answer) + ": " + q.Explain(answer)
		answers = append(answers, string(answer))
		meanings = append(meanings, meaning)
		legend = append(legend, meaning+".")
	}
	field := &jsonschema.Schema{
		Type: "string", Title: "Answer", Description: strings.Join(legend, " "),
		Enum: answers, Extra: map[string]any{"enumNames": meanings},
	}
	return &sdk.ElicitParams{
		Mode:    "form",
		Message: q.Text(),
		RequestedSchema: &jsonschema.Schema{
			Type: "object", Properties: map[string]*jsonschema.Schema{answerField: field}, Required: []string{answerField},
		},
	}
}

func (q *question) answerIn(result *sdk.ElicitResult) approval.Answer {
	if result == nil || result.Action != "accept" {
		return approval.Dismissed
	}
	text, _ := result.Content[answerField].(string)
	return q.Parse(text)
}
