package wire

import "time"

// A NoticeKind says what a [Notice] is about.
type NoticeKind string

// The kinds of [Notice].
const (
	// NoticeVisit: a tab is requesting URL as its document. Each redirect hop has its own.
	NoticeVisit NoticeKind = "visit"
	// NoticeStopped: a navigation to URL, off the boundary, was stopped outside any action.
	NoticeStopped NoticeKind = "stopped"
	// NoticeTab: a tab opened or closed, as Text says.
	NoticeTab NoticeKind = "tab"
	// NoticeDialog: a JavaScript dialog opened or was answered for the agent, as Text says.
	NoticeDialog NoticeKind = "dialog"
	// NoticeDownload: a download was stopped, as Text says.
	NoticeDownload NoticeKind = "download"
)

// A Notice is news from the browser. Its text may quote the page.
type Notice struct {
	Kind NoticeKind `json:"kind"`
	Text string     `json:"text,omitempty"`
	URL  string     `json:"url,omitempty"`
}

// A LogKind says where a [LogEntry] came from.
type LogKind string

// The kinds of [LogEntry].
const (
	LogConsole   LogKind = "console"
	LogException LogKind = "exception" // an error the page's scripts did not catch
	LogNetwork   LogKind = "network"
)

// A LogEntry is a console message, an uncaught error or a finished request.
// Its text and URL are the page's own and not redacted.
type LogEntry struct {
	// Seq rises by one with each entry.
	Seq  int       `json:"seq"`
	At   time.Time `json:"at"`
	Kind LogKind   `json:"kind"`
	// Level is the console method, such as "error", or a request's resource type.
	Level string `json:"level,omitempty"`
	// Text is the message, or why a request failed.
	Text   string `json:"text,omitempty"`
	Method string `json:"method,omitempty"`
	URL    string `json:"url,omitempty"`
	Status int    `json:"status,omitempty"`
	// Faked is true for a request the gate answered itself, and for an error that followed one.
	Faked bool `json:"faked,omitempty"`
}
