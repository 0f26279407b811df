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

// A conversation is one client's sessions, as [session.Conversation] keeps them.
type conversation interface {
	Do(ctx context.Context, call session.Call, progress func(string)) session.Result
	Refuse(err error) session.Result
}

// A toolServer answers tool calls.
type toolServer struct {
	// stopping cuts short the calls that are running.
	stopping       context.Context
	log            *slog.Logger
	conversationOf func(*sdk.ServerSession) conversation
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
	for _, t := range tools {
		server.AddTool(t.definition(), func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return s.call(ctx, t, req), nil
		})
	}
	return server
}

func (s toolServer) call(ctx context.Context, t tool, req *sdk.CallToolRequest) (answer *sdk.CallToolResult) {
	c := s.conversationOf(req.Session)
	began := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			answer = toolResult(c.Refuse(s.reportPanic(t.call.Tool(), cause)))
		}
		s.log.Debug("call", "tool", t.call.Tool(), "failed", answer.IsError, "ms", time.Since(began).Milliseconds())
	}()
	call, err := t.decode(req.Params.Arguments)
	if err != nil {
		return toolResult(c.Refuse(err))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.stopping, cancel)()
	return toolResult(c.Do(ctx, call, progressSender(ctx, req)))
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
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: s.reportPanic(method, cause).Error()}
			}
		}()
		return next(ctx, method, req)
	}
}

// reportPanic logs the type of the cause and not its text, which could hold something typed.
func (s toolServer) reportPanic(during string, cause any) error {
	s.log.Error("panic", "during", during, "cause", fmt.Sprintf("%T", cause), "stack", string(debug.Stack()))
	return errors.New(during + " hit a bug in Theseus, which the server's log describes; the call may not have taken effect")
}
