package tools

import (
	"context"

	"github.com/theseus/theseus/internal/verdict"
)

// The session answers these three itself, since they use no turn.

// SessionStart opens a session. It needs a criterion, expected writes, or both.
type SessionStart struct {
	StartURL       string                  `json:"start_url"`
	Criterion      string                  `json:"success_criterion,omitempty"`
	ExpectedWrites []verdict.ExpectedWrite `json:"expected_writes,omitempty"`
	Goal           string                  `json:"goal,omitempty"`
	Device         string                  `json:"device,omitempty"`
	Headed         bool                    `json:"headed,omitempty"`
	ReadOnly       bool                    `json:"read_only,omitempty"`
}

// SessionStatus reports progress and limits.
type SessionStatus struct{}

// SessionEnd closes the browser and returns the summary.
type SessionEnd struct{}

func (SessionStart) Tool() string  { return "session_start" }
func (SessionStatus) Tool() string { return "session_status" }
func (SessionEnd) Tool() string    { return "session_end" }

func (c SessionStart) run(context.Context, *Kit, *Reply) error  { return notInATurn(c) }
func (c SessionStatus) run(context.Context, *Kit, *Reply) error { return notInATurn(c) }
func (c SessionEnd) run(context.Context, *Kit, *Reply) error    { return notInATurn(c) }

func notInATurn(call Call) error {
	return badInput("%s cannot be called as a turn of a running session", call.Tool())
}

// Note adds an observation to the trace.
type Note struct {
	Text string `json:"text"`
}

func (Note) Tool() string { return "note" }

func (Note) run(_ context.Context, _ *Kit, r *Reply) error {
	r.Done = "Noted."
	return nil
}
