package session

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
	// maxTracedActions and maxTracedResult bound what the host keeps for trace.zip.
	maxTracedActions = 10_000
	maxTracedResult  = 4000
	// maxTraceFileBytes leaves room for the calls and their snapshots beside the browser's part.
	maxTraceFileBytes = 3 * wire.MaxTraceBytes
	maxTraceCopyTime  = 30 * time.Second
)

// startBrowserTrace has trace.zip written when the session ends, if the user asked for one.
func (s *Session) startBrowserTrace(began time.Time) {
	settings := s.options.Settings
	if !settings.Trace {
		return
	}
	s.browserTrace = &pwtrace.Session{Title: s.options.Goal, Start: began, Width: settings.ViewportWidth, Height: settings.ViewportHeight}
	s.news.add("Tracing is on: the run's %s will hold the login's cookies and all that is typed, so share it with care.", pwtrace.File)
}

// traceAction takes a call before it is redacted.
func (s *Session) traceAction(call record.Call) {
	if s.browserTrace == nil || len(s.browserTrace.Actions) == maxTracedActions {
		return
	}
	title := []string{call.Tool}
	controls := call.Fields
	if call.Control != nil {
		controls = []record.Control{*call.Control}
	}
	for _, control := range controls {
		title = append(title, control.Role, view.Quote(control.Name, maxLogLine))
	}
	s.browserTrace.Actions = append(s.browserTrace.Actions, pwtrace.Action{
		Tool: call.Tool, Title: strings.Join(title, " "), Args: call.Args, Start: call.At, End: time.Now(),
		Result: view.Clip(call.Result, maxTracedResult), Failed: call.Failed, URL: call.URL,
	})
}

// saveBrowserTrace is the last work with the browser, whose link is closed next.
func (s *Session) saveBrowserTrace(answerBy time.Time) {
	if s.browserTrace == nil {
		return
	}
	patience := maxTraceCopyTime
	if !answerBy.IsZero() {
		patience = min(max(time.Until(answerBy), time.Second), patience)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.browserTrace.End = time.Now()
	var stream io.Reader = strings.NewReader("") // a browser that is gone leaves a trace of the calls alone
	if conn, err := wire.TraceCopy.Open(ctx, s.link, wire.None{}); err == nil {
		defer context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })()
		stream = conn
	}
	archive, writer := io.Pipe()
	defer archive.Close()
	go func() { writer.CloseWithError(pwtrace.Write(writer, *s.browserTrace, stream)) }()
	if _, err := s.run.SaveFile(pwtrace.File, archive, maxTraceFileBytes); err != nil {
		s.news.add("The trace was not saved: %s.", view.Safe(err.Error()))
		_ = s.run.Update(func(summary *record.Summary) { summary.Notes = append(summary.Notes, err.Error()) })
	}
}
