package mcp

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
)

const olderProtocol = "2025-06-18"

var searchQuestion = approval.Question{
	Kind:     approval.LikelyRead,
	Requests: []approval.Request{{Method: "POST", Address: "https://desk.example/search"}},
}

// askingSession asks a question on each click, and tells the answer in its result.
type askingSession struct {
	noteTaker
	asker approval.Asker

	mu    sync.Mutex
	calls []string
}

func (s *askingSession) Do(ctx context.Context, call tools.Call, _ func(string)) session.Result {
	s.mu.Lock()
	s.calls = append(s.calls, call.Tool())
	s.mu.Unlock()
	if call.Tool() != "click" {
		return session.Result{Text: "did " + call.Tool()}
	}
	answer, err := s.asker.Ask(ctx, searchQuestion)
	if err != nil {
		return session.Result{Text: err.Error()}
	}
	return session.Result{Text: "answer=" + string(answer) + "."}
}

type person func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error)

func answerAfter(delay time.Duration, action, answer string) person {
	return func(ctx context.Context, _ *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if action != "accept" {
			return &sdk.ElicitResult{Action: action}, nil
		}
		return &sdk.ElicitResult{Action: action, Content: map[string]any{answerField: answer}}, nil
	}
}

// An askedClient is the SDK's own client, on stdio to an askingSession.
type askedClient struct {
	*sdk.ClientSession
	t      *testing.T
	server *askingSession
}

func connectPerson(t *testing.T, protocol string, options *sdk.ClientOptions) askedClient {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	asker := newQuestions()
	server := &askingSession{asker: asker}
	go func() {
		defer serverOut.Close()
		_ = serveLines(t.Context(), quiet, &caller{conversation: server, questions: asker}, serverIn, serverOut)
	}()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(
		t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return askedClient{client, t, server}
}

func (c askedClient) call(params *sdk.CallToolParams) *sdk.CallToolResult {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), params)
	if err != nil {
		c.t.Fatal(err)
	}
	return result
}

func (c askedClient) want(params *sdk.CallToolParams, parts ...string) {
	c.t.Helper()
	got := c.call(params).Content[0].(*sdk.TextContent).Text
	for _, part := range parts {
		if !strings.Contains(got, part) {
			c.t.Errorf("%s: no %q in:\n%s", params.Name, part, got)
		}
	}
}

func (c askedClient) wantCalls(want ...string) {
	c.t.Helper()
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if !slices.Equal(c.server.calls, want) {
		c.t.Errorf("the session ran %v, want %v", c.server.calls, want)
	}
}

func clickOn(target string) *sdk.CallToolParams {
	return &sdk.CallToolParams{Name: "click", Arguments: map[string]any{"target": target}}
}

var waitABit = &sdk.CallToolParams{Name: "wait_for", Arguments: map[string]any{"description": "'Hits'"}}

func TestAnAnswerReachesTheSessionAndTheCallActsOnce(t *testing.T) {
	for _, protocol := range []string{olderProtocol, firstSessionlessProtocol} {
		for _, row := range []struct {
			name   string
			person person
			want   string
		}{
			{"accepted", answerAfter(time.Second, "accept", "always"), "answer=always."},
			{"declined", answerAfter(time.Second, "decline", ""), "answer=."},
			{"cancelled", answerAfter(time.Second, "cancel", ""), "answer=."},
			{"no elicitation", nil, approval.ErrNobody.Error()},
		} {
			t.Run(protocol+" "+row.name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					c := connectPerson(t, protocol, &sdk.ClientOptions{ElicitationHandler: row.person})
					c.want(clickOn("Search"), row.want)
					c.wantCalls("click")
				})
			})
		}
	}
}

func slowPerson() *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: answerAfter(2*time.Minute, "accept", "once")}
}

func TestARetriedCallSurvivesASlowAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := connectPerson(t, firstSessionlessProtocol, slowPerson())
		c.want(clickOn("Search"), "answer=once.")
		c.wantCalls("click")
	})
}

func TestAnOlderClientCollectsTheResultOfASlowAnswer(t *testing.T) {
	for name, row := range map[string]struct {
		next  *sdk.CallToolParams
		want  string
		calls []string
	}{
		"by waiting":       {waitABit, "did wait_for", []string{"click", "wait_for"}},
		"by the same call": {clickOn("Search"), "answer=once.", []string{"click"}},
		"by another click": {clickOn("Next"), "click was not run", []string{"click"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := connectPerson(t, olderProtocol, slowPerson())
				began := time.Now()
				c.want(clickOn("Search"), "waiting for the user")
				if waited := time.Since(began); waited >= time.Minute {
					t.Errorf("the client would have given up in %v", waited)
				}
				c.want(row.next, "waiting for the user")
				c.want(row.next, "answer=once.", row.want)
				c.wantCalls(row.calls...)
			})
		})
	}
}

func TestCancellingACallHoldsItsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := connectPerson(t, olderProtocol, slowPerson())
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := c.CallTool(ctx, clickOn("Search")); err == nil {
			t.Fatal("the call was not cancelled")
		}
		synctest.Wait()
		if c.server.asker.(*questions).anyOpen() {
			t.Error("the question is still open")
		}
	})
}

func TestOnlyTheClientThatWasAskedCanAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := slowPerson()
		options.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
		c := connectPerson(t, firstSessionlessProtocol, options)
		asked := c.call(clickOn("Search"))
		yes := &sdk.ElicitResult{Action: "accept", Content: map[string]any{answerField: "once"}}

		retry := clickOn("Search")
		retry.RequestState, retry.InputResponses = asked.RequestState, sdk.InputResponseMap{"guessed": yes}
		if again := c.call(retry); !again.NeedsInput() {
			t.Fatalf("an answer with a guessed id was taken: %+v", again)
		}
		for id := range asked.InputRequests {
			retry.InputResponses = sdk.InputResponseMap{id: yes}
		}
		c.want(retry, "answer=once.")
		c.want(retry, "was not run again")
		c.wantCalls("click")
	})
}
