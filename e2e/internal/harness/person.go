package harness

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Protocols are one MCP version for each way of asking a person.
var Protocols = []string{"2025-06-18", "2026-07-28"}

// Answering is a [Home.Person] who gives one answer to everything.
func Answering(answer string) func(string) string {
	return func(string) string { return answer }
}

// Questions returns the text of each question that the client has been asked.
func (c *Client) Questions() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.asked)
}

// elicitationHandler is nil with no person, so that the client offers no elicitation.
func (c *Client) elicitationHandler() func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	person := c.Person
	if person == nil {
		return nil
	}
	return func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		c.mu.Lock()
		c.asked = append(c.asked, request.Params.Message)
		c.mu.Unlock()
		answer := person(request.Params.Message)
		if answer == "" {
			return &mcp.ElicitResult{Action: "decline"}, nil
		}
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"answer": answer}}, nil
	}
}
