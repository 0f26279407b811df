package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/sandbox"
)

// keptSettings say how a browser runs on this machine. The user's other settings are about
// their own sites, and would make the order another one or send it.
var keptSettings = []string{
	"THESEUS_RUNTIME", "THESEUS_NO_NAMESPACES", "THESEUS_NO_SANDBOX", "THESEUS_IMAGE", "THESEUS_BASE_IMAGE",
	"THESEUS_LINK", "THESEUS_BROWSER_CHANNEL", "THESEUS_MAX_MEMORY_MB",
}

// An Agent is a real MCP client with a script where a model would be.
type Agent struct {
	session *mcp.ClientSession
	scratch string
}

// Connect starts this binary as an MCP server that records in runsDir, or nowhere lasting
// if that is empty. Progress is told what a slow start is doing.
func Connect(ctx context.Context, runsDir string, progress func(string)) (*Agent, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "theseus-demo-")
	if err != nil {
		return nil, err
	}
	if runsDir == "" {
		runsDir = scratch
	}
	server := exec.Command(self, "mcp")
	server.Stderr = os.Stderr
	server.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "THESEUS_") && !slices.Contains(keptSettings, name)
	})
	server.Env = append(server.Env,
		"THESEUS_RUNS_DIR="+runsDir, "THESEUS_PROFILES_DIR="+scratch, "THESEUS_LOGINS_DIR="+scratch)
	client := mcp.NewClient(&mcp.Implementation{Name: "theseus-demo", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) {
			progress(note.Params.Message)
		},
	})
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		_ = os.RemoveAll(scratch)
		return nil, fmt.Errorf("start the MCP server: %w", err)
	}
	return &Agent{session: session, scratch: scratch}, nil
}

// Tools counts the tools that the server lists.
func (a *Agent) Tools(ctx context.Context) (int, error) {
	listed, err := a.session.ListTools(ctx, nil)
	if err != nil {
		return 0, fmt.Errorf("list the MCP server's tools: %w", err)
	}
	return len(listed.Tools), nil
}

// Close stops the server.
func (a *Agent) Close() {
	_ = a.session.Close()
	_ = os.RemoveAll(a.scratch)
}

// call returns a result's text, and calls again while the image is being built, as a model is told to.
func (a *Agent) call(ctx context.Context, tool string, args map[string]any) (string, error) {
	for {
		params := &mcp.CallToolParams{Name: tool, Arguments: args, Meta: mcp.Meta{"progressToken": tool}}
		result, err := a.session.CallTool(ctx, params)
		if err != nil {
			return "", fmt.Errorf("%s: %w", tool, err)
		}
		var text string
		if len(result.Content) > 0 {
			if content, ok := result.Content[0].(*mcp.TextContent); ok {
				text = content.Text
			}
		}
		if !result.IsError {
			return text, nil
		}
		if !strings.Contains(strings.ToLower(text), sandbox.ErrImageNotReady.Error()) {
			reason, _, _ := strings.Cut(text, "\n[theseus]")
			return "", fmt.Errorf("%s: %s", tool, reason)
		}
	}
}
