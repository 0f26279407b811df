package wire

import "time"

// Caps on a browser trace. The engine keeps it in memory until the session ends.
const (
	// MaxTraceBytes bounds the whole stream of [TraceCopy].
	MaxTraceBytes = 96 << 20
	// MaxTraceBodyBytes bounds the body of one request or response. A larger one is left out.
	MaxTraceBodyBytes = 2 << 20
)

// TraceCopy ends the browser trace and streams it as [TraceEntry] values in JSON, one to a line.
const TraceCopy Stream[None] = "trace.copy"

// A TraceEntry is one thing the browser showed or did. Nothing in it is redacted.
type TraceEntry struct {
	At       time.Time      `json:"at"`
	Frame    *TraceFrame    `json:"frame,omitempty"`
	Exchange *TraceExchange `json:"exchange,omitempty"`
	Console  *LogEntry      `json:"console,omitempty"`
	// Clock marks the first entry, whose time is that of the copy: the engine may have another clock than the host.
	Clock bool `json:"clock,omitempty"`
	// End marks the last entry, which has Full if requests and messages were left out for want of room.
	End  bool `json:"end,omitempty"`
	Full bool `json:"full,omitempty"`
}

// A TraceFrame is a picture of the current tab.
type TraceFrame struct {
	JPEG []byte `json:"jpeg"`
}

// A TraceExchange is a request and whatever answer it got. The entry's time is its start.
type TraceExchange struct {
	Method   string        `json:"method"`
	URL      string        `json:"url"`
	Type     string        `json:"type,omitempty"`
	Duration time.Duration `json:"duration"`
	Request  TraceMessage  `json:"request"`
	Response TraceMessage  `json:"response"`
	// Status is 0 when no answer came, and Failure then says why.
	Status  int    `json:"status,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// A TraceMessage is a request's or a response's headers and decoded body.
type TraceMessage struct {
	Headers map[string]string `json:"headers,omitempty"`
	Body    []byte            `json:"body,omitempty"`
}
