package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxLogEntries is kept of each of the console and the network, so that neither pushes the other out.
	maxLogEntries = 1000
	maxLogText    = 2000
	// consoleFlood is how many messages within floodWindow end the following of a document's console.
	// The window is long because it counts messages as they are handled, which a slow machine does slowly.
	consoleFlood = 2000
	floodWindow  = 20 * time.Second
	// fakeEcho is how long after a faked reply an error is probably its doing.
	fakeEcho = 2 * time.Second
)

// silenceConsole stops a flood at its source. Chromium sends each message to its browser process even
// when nobody follows the console, and queues those it has no time for until memory runs out.
const silenceConsole = `for (const name in console) if (typeof console[name] === 'function' && name !== 'createTask') console[name] = () => {}`

// A logBook keeps the latest console messages and requests.
type logBook struct {
	seq              int
	console, network []wire.LogEntry
	lastFaked        time.Time
	// reported is the entry up to which errors have been given to the host.
	reported int

	burstBegan time.Time
	burst      int
	muted      []cdp.Session
}

func (l *logBook) addLocked(entries *[]wire.LogEntry, entry wire.LogEntry) {
	l.seq++
	entry.Seq, entry.At, entry.Text, entry.URL = l.seq, time.Now(), clip(entry.Text, maxLogText), clip(entry.URL, maxLogText)
	if *entries = append(*entries, entry); len(*entries) > maxLogEntries {
		*entries = (*entries)[1:]
	}
}

func (l *logBook) addRequestLocked(r *request, failure string) {
	l.addLocked(&l.network, wire.LogEntry{
		Kind: wire.LogNetwork, Level: strings.ToLower(string(r.kind)), Method: r.method, URL: r.url, Status: r.status, Text: failure, Faked: r.faked,
	})
}

func (l *logBook) takeErrorsLocked() (uncaught []wire.LogEntry) {
	for _, entry := range l.console {
		if entry.Seq > l.reported && entry.Kind == wire.LogException {
			uncaught = append(uncaught, entry)
		}
	}
	l.reported = l.seq
	return uncaught
}

// newDocumentLocked follows the console again after a flood.
func (l *logBook) newDocumentLocked(session cdp.Session) {
	if i := slices.Index(l.muted, session); i >= 0 {
		l.muted = slices.Delete(l.muted, i, i+1)
		cdp.Send(session, runtime.Enable, protocol.Empty{})
	}
}

func (b *Browser) followConsole(handlers cdp.Handlers) {
	cdp.On(handlers, runtime.ConsoleAPICalled, func(session cdp.Session, e *runtime.EventConsoleAPICalled) {
		words := make([]string, len(e.Args))
		for i, arg := range e.Args {
			words[i] = objectText(arg)
		}
		b.addMessageLocked(session, e.ExecutionContextID, wire.LogEntry{Kind: wire.LogConsole, Level: string(e.Type), Text: strings.Join(words, " ")})
	})
	cdp.On(handlers, runtime.ExceptionThrown, func(session cdp.Session, e *runtime.EventExceptionThrown) {
		details := e.ExceptionDetails
		b.addMessageLocked(session, details.ExecutionContextID, wire.LogEntry{Kind: wire.LogException, Level: "error", Text: exceptionText(details), URL: details.URL})
	})
}

func (b *Browser) addMessageLocked(session cdp.Session, source runtime.ExecutionContextID, entry wire.LogEntry) {
	l := &b.logs
	if t := b.tabOfLocked(session); t == nil || !b.insideLocked(t.url) || slices.Contains(l.muted, session) {
		return
	}
	if time.Since(l.burstBegan) > floodWindow {
		l.burstBegan, l.burst = time.Now(), 0
	}
	if l.burst++; l.burst > consoleFlood {
		l.muted, l.burst = append(l.muted, session), 0
		cdp.Send(session, runtime.Evaluate, runtime.EvaluateParams{ContextID: source, Expression: silenceConsole})
		cdp.Send(session, runtime.Disable, protocol.Empty{})
		entry = wire.LogEntry{Kind: wire.LogConsole, Level: "warning", Text: "The page floods its console, so the console is silenced until the next page loads."}
	}
	entry.Faked = entry.Level == "error" && time.Since(l.lastFaked) < fakeEcho
	l.addLocked(&l.console, entry)
	b.trace.addLocked(wire.TraceEntry{At: time.Now(), Console: &entry})
}

func objectText(object *runtime.RemoteObject) string {
	var text string
	switch {
	case object.Type == runtime.RemoteObjectTypeString && cdp.Decode(object.Value, &text) == nil:
		return clip(text, maxLogText)
	case object.Preview != nil && object.Subtype != runtime.RemoteObjectSubtypeError && len(object.Preview.Properties) > 0:
		var properties []string
		for _, property := range object.Preview.Properties {
			properties = append(properties, property.Name+": "+property.Value)
		}
		return "{" + strings.Join(properties, ", ") + "}"
	case object.Description != "":
		first, _, _ := strings.Cut(object.Description, "\n    at ") // an error's stack follows
		return first
	case len(object.Value) > 0:
		return string(object.Value)
	}
	return string(object.Type)
}

func exceptionText(details *runtime.ExceptionDetails) string {
	if details.Exception == nil {
		return details.Text
	}
	return fmt.Sprintf("%s (line %d)", objectText(details.Exception), details.LineNumber+1)
}

func (b *Browser) logsAfter(_ context.Context, seq int) ([]wire.LogEntry, error) {
	entries := locked(b, func() []wire.LogEntry { return slices.Concat(b.logs.console, b.logs.network) })
	entries = slices.DeleteFunc(entries, func(entry wire.LogEntry) bool { return entry.Seq <= seq })
	slices.SortFunc(entries, func(x, y wire.LogEntry) int { return x.Seq - y.Seq })
	return entries, nil
}
