package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
)

// longestWait has a request that waits on a person answered before its client gives up on it, at 60 s.
const longestWait = 50 * time.Second

const stillWaiting = "The user is being asked whether a held request may be sent, and this call goes on when they " +
	"have answered. Do not act again: call wait_for, which gives this call's result.\n[theseus] waiting for the user"

// A conversation is one client's sessions, as [session.Conversation] keeps them.
type conversation interface {
	Do(ctx context.Context, call tools.Call, progress func(string)) session.Result
	Refuse(err error) session.Result
}

// A caller runs the calls of one conversation, and takes its questions to the client.
type caller struct {
	conversation
	// handle names the conversation over HTTP. It is "" on stdio.
	handle string
	// stopping cuts short the calls that are running.
	stopping  context.Context
	log       *slog.Logger
	questions *questions
	paused    pausedErrands
}

// serve answers one request with the result of its call, with a question, or with word that a person is being asked.
func (c *caller) serve(ctx context.Context, t tool, call tools.Call, req *sdk.CallToolRequest) *sdk.CallToolResult {
	c.questions.meet(req.ClientCapabilities())
	switch call.(type) {
	case tools.SessionStatus:
		return c.present(call, c.Do(ctx, call, nil))
	case tools.SessionEnd:
		c.dropPaused()
		return c.present(call, c.Do(ctx, call, nil))
	}
	e := c.errandFor(ctx, t, call, req)
	if e == nil {
		return toolResult(c.Refuse(errNotPaused))
	}
	return c.await(ctx, e, req)
}

var errNotPaused = errors.New("the call that this one resumes is over, and was not run again; read_page shows the page")

func (c *caller) dropPaused() {
	for _, e := range c.paused.takeAll() {
		e.cancel()
	}
	c.questions.dismissAll()
}

// errandFor resumes a paused call, or starts a new one. It returns nil for a retry of a call that is over.
func (c *caller) errandFor(ctx context.Context, t tool, call tools.Call, req *sdk.CallToolRequest) *errand {
	for id, response := range req.Params.InputResponses {
		result, _ := response.(*sdk.ElicitResult)
		c.questions.settle(id, result, nil)
	}
	if asksByRetry(req) {
		// The client has answered all that it is going to, so what is still open is asked again.
		c.questions.putBack()
	}
	if id := req.Params.RequestState; id != "" {
		return c.paused.takeByID(id)
	}
	if e := c.paused.takeSame(call); e != nil {
		return e
	}
	earlier := c.paused.takeAll()
	progress := progressSender(ctx, req)
	return startErrand(c.stopping, call, func(ctx context.Context) session.Result {
		if len(earlier) == 0 {
			return c.run(ctx, call, progress)
		}
		return c.runAfter(ctx, earlier, t, call)
	})
}

func (c *caller) run(ctx context.Context, call tools.Call, progress func(string)) (result session.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = c.Refuse(reportPanic(c.log, call.Tool(), cause))
		}
	}()
	return c.Do(ctx, call, progress)
}

// runAfter first gives the results that the agent has not seen. An action is not run then,
// since the agent meant it for the page as it was before them.
func (c *caller) runAfter(ctx context.Context, earlier []*errand, t tool, call tools.Call) session.Result {
	var unseen strings.Builder
	for _, e := range earlier {
		unhook := context.AfterFunc(ctx, e.cancel)
		<-e.done
		unhook()
		fmt.Fprintf(&unseen, "The result of %s:\n%s\n\n", e.call.Tool(), e.result.Text)
	}
	var result session.Result
	if t.effect == acts {
		result = c.Refuse(fmt.Errorf("%s was not run, as the call above had not finished; send it again if it still applies",
			call.Tool()))
	} else {
		result = c.run(ctx, call, nil)
	}
	result.Text = unseen.String() + result.Text
	return result
}

// await waits for an errand, and takes each question that comes meanwhile to the client.
func (c *caller) await(ctx context.Context, e *errand, req *sdk.CallToolRequest) *sdk.CallToolResult {
	timeUp := time.After(longestWait)
	isLate, sawQuestion := false, false
	for {
		fresh, arrived := c.questions.take()
		if len(fresh) > 0 && asksByRetry(req) {
			c.paused.add(e)
			return inputRequired(e, fresh)
		}
		for _, q := range fresh {
			go c.elicit(ctx, req.Session, q)
		}
		sawQuestion = sawQuestion || len(fresh) > 0 || c.questions.anyOpen()
		if isLate && sawQuestion {
			c.paused.add(e)
			return c.present(e.call, session.Result{Text: stillWaiting})
		}
		select {
		case <-e.done:
			return c.present(e.call, e.result)
		case <-arrived:
		case <-timeUp:
			isLate = true
		case <-ctx.Done():
			c.questions.dismissAll()
			e.cancel()
			<-e.done
			return toolResult(e.result)
		}
	}
}

// asksByRetry reports whether the protocol has a server ask by ending the request, which the client then repeats.
func asksByRetry(req *sdk.CallToolRequest) bool {
	return req.ProtocolVersion() >= firstSessionlessProtocol
}

func inputRequired(e *errand, asked []*question) *sdk.CallToolResult {
	forms := sdk.InputRequestMap{}
	for _, q := range asked {
		forms[q.id] = q.form()
	}
	return &sdk.CallToolResult{InputRequests: forms, RequestState: e.id}
}

// elicit asks in the older protocols' way. The form goes out on the request's stream, and stays open after the request.
func (c *caller) elicit(request context.Context, client *sdk.ServerSession, q *question) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(request))
	defer cancel()
	defer context.AfterFunc(q.withdrawn, cancel)()
	result, err := client.Elicit(ctx, q.form())
	c.questions.settle(q.id, result, err)
}

// present puts the handle first in a start's result, where no page text can come before it.
func (c *caller) present(call tools.Call, result session.Result) *sdk.CallToolResult {
	if _, isStart := call.(tools.SessionStart); isStart && c.handle != "" && !result.Failed {
		result.Text = fmt.Sprintf("Pass %s=%s to every other tool.\n%s", handleArgument, c.handle, result.Text)
	}
	return toolResult(result)
}
