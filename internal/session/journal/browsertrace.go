package journal

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/pwtrace"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// These bound what the host keeps for the browser trace: calls, and characters of a name and of a result.
	maxTracedCalls  = 10_000
	maxTracedName   = 250
	maxTracedResult = 4000
	// maxTraceFileBytes leaves room for the calls and their snapshots beside the browser's part.
	maxTraceFileBytes = 3 * wire.MaxTraceBytes
)

// StartBrowserTrace has [Journal.SaveBrowserTrace] write a trace, of a window of this size.
func (j *Journal) StartBrowserTrace(title string, began time.Time, width, height int) {
	j.browserTrace = &pwtrace.Session{Title: title, Start: began, Width: width, Height: height}
}

func (j *Journal) traceCall(call record.Call) {
	if j.browserTrace == nil || len(j.browserTrace.Actions) == maxTracedCalls {
		return
	}
	title := []string{call.Tool}
	controls := call.Fields
	if call.Control != nil {
		controls = []record.Control{*call.Control}
	}
	for _, control := range controls {
		title = append(title, control.Role, view.Quote(control.Name, maxTracedName))
	}
	j.browserTrace.Actions = append(j.browserTrace.Actions, pwtrace.Action{
		Tool: call.Tool, Title: strings.Join(title, " "), Args: call.Args, Start: call.At, End: time.Now(),
		Result: view.Clip(call.Result, maxTracedResult), Failed: call.Failed, URL: call.URL,
	})
}

// SaveBrowserTrace copies the browser's part, for as long as ctx lasts, and writes the trace if one was started.
// A failure is also noted in the summary.
func (j *Journal) SaveBrowserTrace(ctx context.Context, link *wire.Link) error {
	if j.browserTrace == nil {
		return nil
	}
	j.browserTrace.End = time.Now()
	var stream io.Reader = strings.NewReader("") // a browser that is gone leaves a trace of the calls alone
	if conn, err := wire.TraceCopy.Open(ctx, link, wire.None{}); err == nil {
		defer context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })()
		stream = conn
	}
	archive, writer := io.Pipe()
	defer archive.Close()
	go func() { writer.CloseWithError(pwtrace.Write(writer, *j.browserTrace, stream)) }()
	_, err := j.SaveFile(pwtrace.File, archive, maxTraceFileBytes)
	if err != nil {
		_ = j.Update(func(summary *record.Summary) { summary.Notes = append(summary.Notes, err.Error()) })
	}
	return err
}
