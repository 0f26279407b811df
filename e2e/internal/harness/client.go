package harness

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/run/record"
)

// Args are a tool's arguments. Nil is none.
type Args = map[string]any

// A Result is a tool's answer.
type Result struct {
	Text   string
	Failed bool
	Image  *mcp.ImageContent
}

// A Client is a real MCP client of a server of its own.
type Client struct {
	*Home
	// Server is the "theseus mcp" process. It is nil over HTTP.
	Server  *Process
	Session *mcp.ClientSession

	stdin    *os.File
	mu       sync.Mutex
	progress []string
	asked    []string
}

// Open serves routes and starts a session there whose criterion is phrase.
func Open(t testing.TB, routes Routes, phrase string, env ...string) (*Client, *Site) {
	t.Helper()
	site := Serve(t, routes)
	c := New(t, env...).Connect()
	c.Start(site.URL, phrase)
	return c, site
}

// Connect starts "theseus mcp flags..." and talks to it over stdio.
func (h *Home) Connect(flags ...string) *Client {
	h.T.Helper()
	server, stdin, stdout := h.SpawnPiped(append([]string{"mcp"}, flags...)...)
	c := h.ConnectOver(&mcp.IOTransport{Reader: stdout, Writer: stdin})
	c.Server, c.stdin = server, stdin
	return c
}

// SpawnPiped is [Home.Spawn] with the command's stdin and stdout in the test's hands.
func (h *Home) SpawnPiped(args ...string) (p *Process, stdin, stdout *os.File) {
	h.T.Helper()
	childIn, stdin, err := os.Pipe()
	Check(h.T, err)
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	Check(h.T, err)
	defer childOut.Close()
	h.T.Cleanup(func() { stdin.Close(); stdout.Close() })
	cmd := h.Command(args...)
	cmd.Stdin, cmd.Stdout = childIn, childOut
	return Start(h.T, cmd), stdin, stdout
}

// ConnectOver talks to a server that is already running.
func (h *Home) ConnectOver(transport mcp.Transport) *Client {
	h.T.Helper()
	c := &Client{Home: h}
	client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: c.elicitationHandler(),
		ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.progress = append(c.progress, note.Params.Message)
		},
	})
	var err error
	c.Session, err = client.Connect(h.T.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: h.Protocol})
	Check(h.T, err)
	h.T.Cleanup(func() { _ = c.Session.Close() })
	return c
}

// Try makes a call, and fails the test only if no result comes back.
func (c *Client) Try(tool string, args Args) Result {
	c.T.Helper()
	ctx, cancel := context.WithTimeout(c.T.Context(), 2*Patience)
	defer cancel()
	result, err := c.TryContext(ctx, tool, args)
	if err != nil {
		c.T.Fatalf("%s: %v", tool, err)
	}
	return result
}

// TryContext is [Client.Try] for other goroutines, and for calls that may be cut short.
func (c *Client) TryContext(ctx context.Context, tool string, args Args) (Result, error) {
	params := &mcp.CallToolParams{Name: tool, Arguments: args, Meta: mcp.Meta{"progressToken": tool}}
	answer, err := c.Session.CallTool(ctx, params)
	if err != nil {
		return Result{}, err
	}
	result := Result{Failed: answer.IsError}
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			result.Text += content.Text
		case *mcp.ImageContent:
			result.Image = content
		}
	}
	return result, nil
}

// Call makes a call that must succeed, and returns its text.
func (c *Client) Call(tool string, args Args) string {
	c.T.Helper()
	result := c.Try(tool, args)
	if result.Failed {
		c.T.Fatalf("%s %.200v failed:\n%s", tool, args, result.Text)
	}
	return result.Text
}

// Fail makes a call that must fail with a text that matches pattern, and returns that text.
func (c *Client) Fail(tool string, args Args, pattern string) string {
	c.T.Helper()
	result := c.Try(tool, args)
	if !result.Failed {
		c.T.Fatalf("%s %.200v should have failed:\n%s", tool, args, result.Text)
	}
	Match(c.T, result.Text, pattern)
	return result.Text
}

// StartArgs are the arguments of a session_start whose criterion is phrase.
func StartArgs(url, phrase string) Args {
	return Args{"start_url": url, "success_criterion": `the page shows "` + phrase + `"`}
}

// Start starts a session whose criterion is phrase, and returns the start message.
func (c *Client) Start(url, phrase string) string {
	c.T.Helper()
	return c.Call("session_start", StartArgs(url, phrase))
}

// Read calls read_page.
func (c *Client) Read() string {
	c.T.Helper()
	return c.Call("read_page", nil)
}

// Click clicks the control with this name.
func (c *Client) Click(target string) string {
	c.T.Helper()
	return c.Call("click", Args{"target": target})
}

// Fill types value into the field with this label.
func (c *Client) Fill(label, value string) string {
	c.T.Helper()
	return c.Call("fill", Args{"label": label, "value": value})
}

// End ends the session and returns its summary as it is on disk.
func (c *Client) End() record.Summary {
	c.T.Helper()
	c.Call("session_end", nil)
	return c.Summary()
}

// Hangup closes the server's stdin, as a client that quits does, and waits for it to exit.
func (c *Client) Hangup() Output {
	c.T.Helper()
	Check(c.T, c.stdin.Close())
	return c.Server.Wait()
}

// Progress returns the progress messages so far.
func (c *Client) Progress() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.progress)
}

// Index reads the page, which uses a turn, and returns the number of the control with this name.
func (c *Client) Index(name string) int {
	c.T.Helper()
	return IndexOf(c.T, c.Read(), name)
}

// IndexOf returns the number of the first control with this name in a result.
func IndexOf(t testing.TB, listing, name string) int {
	t.Helper()
	quoted := strings.ReplaceAll(regexp.QuoteMeta(name), "'", `\\?'`)
	found := regexp.MustCompile(`\[(\d+)\] \S+ '` + quoted + `'`).FindStringSubmatch(listing)
	if found == nil {
		t.Fatalf("no control named %q in:\n%s", name, listing)
	}
	index, err := strconv.Atoi(found[1])
	Check(t, err)
	return index
}
