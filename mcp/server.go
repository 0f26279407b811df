// Package mcp serves Theseus's tools to MCP clients: [ServeStdio] for one client, and
// [ServeHTTP] for many users. It holds no policy; every call goes to a guarded session.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/session/wording"
)

// maxMessageBytes is far above the largest call that a session accepts.
const maxMessageBytes = 4 << 20

// A Config is what both transports need.
type Config struct {
	// Getenv reads the THESEUS_ settings. Nil means the process's environment.
	Getenv func(string) string
	// ReadOnly makes every session fake its clicks and fills.
	ReadOnly bool
	// Version is what the server calls itself by.
	Version string
	// Logger never gets arguments or page text. Nil logs nothing.
	Logger *slog.Logger
}

// A router finds the conversation that a request is for. The call is nil where its arguments were
// refused. The caller must call leave once the request is answered.
type router func(req *sdk.CallToolRequest, call tools.Call, handle string) (c *caller, leave func(), err error)

// A toolServer answers tool calls.
type toolServer struct {
	log   *slog.Logger
	route router
	// takesHandles gives the tools an argument that names one of the user's sessions.
	takesHandles bool
}

func (s toolServer) build(version string, additions ...func(*sdk.Server)) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "theseus", Title: "Theseus", Version: version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
	for _, add := range additions {
		add(server)
	}
	server.AddReceivingMiddleware(s.survivePanics)
	for _, t := range catalog {
		t.takesHandle = s.takesHandles
		server.AddTool(t.definition(), func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			began := time.Now()
			answer := s.call(ctx, t, req)
			s.log.Debug("call", "tool", t.call.Tool(), "failed", answer.IsError, "ms", time.Since(began).Milliseconds())
			return answer, nil
		})
	}
	return server
}

func (s toolServer) call(ctx context.Context, t tool, req *sdk.CallToolRequest) *sdk.CallToolResult {
	call, handle, badArguments := t.decode(req.Params.Arguments)
	c, leave, err := s.route(req, call, handle)
	if err != nil {
		return toolResult(session.Result{Text: "Error: " + err.Error() + "\n" + wording.NoSession, Failed: true})
	}
	defer leave()
	if badArguments != nil {
		return toolResult(c.Refuse(badArguments))
	}
	return c.serve(ctx, t, call, req)
}

// toolResult has no structured content, since some clients would show the model that alone.
func toolResult(result session.Result) *sdk.CallToolResult {
	content := []sdk.Content{&sdk.TextContent{Text: result.Text}}
	if len(result.Image) > 0 {
		content = append([]sdk.Content{&sdk.ImageContent{Data: result.Image, MIMEType: result.ImageType}}, content...)
	}
	return &sdk.CallToolResult{Content: content, IsError: result.Failed}
}

func progressSender(ctx context.Context, req *sdk.CallToolRequest) func(string) {
	token := req.Params.GetProgressToken()
	var step atomic.Int64
	return func(message string) {
		if token != nil && ctx.Err() == nil {
			note := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(step.Add(1)), Message: message}
			_ = req.Session.NotifyProgress(ctx, note) // progress is a courtesy
		}
	}
}

// survivePanics covers every method, as the SDK itself would let the process die.
func (s toolServer) survivePanics(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (result sdk.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				message := reportPanic(s.log, method, cause).Error()
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: message}
			}
		}()
		return next(ctx, method, req)
	}
}

// reportPanic logs the type of the cause and not its text, which could hold something typed.
func reportPanic(log *slog.Logger, during string, cause any) error {
	log.Error("panic", "during", during, "cause", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
	return errors.New(during + " hit a bug in Theseus, which the server's log describes; " +
		"the call may not have taken effect")
}
