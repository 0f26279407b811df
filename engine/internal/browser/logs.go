package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/text/cut"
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
const silenceConsole = `for (const name in console) {
	if (typeof console[name] === 'function' && name !== 'createTask') console[name] = () => {};
}`

const floodWarning = "The page floods its console, so the console is silenced until the next page loads."

// A logBook keeps the latest console messages and requests.
type logBook struct {
	tabs  *tabSet
	trace *tracer
	// flood is touched by events alone.
	flood floodGuard

	mu               sync.Mutex
	seq              int
	console, network []wire.LogEntry
	lastFaked        time.Time
	// reported is the entry up to which errors have been given to the host.
	reported int
}

// A floodGuard counts console messages, and has the sessions that were silenced for too many.
type floodGuard struct {
	began    time.Time
	messages int
	silenced map[cdp.Session]bool
}

// trips counts a message, and silences its session if it is one too many.
func (f *floodGuard) trips(session cdp.Session, source runtime.ExecutionContextID) bool {
	if time.Since(f.began) > floodWindow {
		f.began, f.messages = time.Now(), 0
	}
	f.messages++
	if f.messages <= consoleFlood {
		return false
	}
	if f.silenced == nil {
		f.silenced = map[cdp.Session]bool{}
	}
	f.silenced[session], f.messages = true, 0
	cdp.Send(session, runtime.Evaluate, runtime.EvaluateParams{ContextID: source, Expression: silenceConsole})
	cdp.Send(session, runtime.Disable, protocol.Empty{})
	return true
}

func (l *logBook) follow(handlers cdp.Handlers) {
	cdp.On(handlers, runtime.ConsoleAPICalled, func(session cdp.Session, e *runtime.EventConsoleAPICalled) {
		words := make([]string, len(e.Args))
		for i, arg := range e.Args {
			words[i] = objectText(arg)
		}
		entry := wire.LogEntry{Kind: wire.LogConsole, Level: string(e.Type), Text: strings.Join(words, " ")}
		l.addMessage(session, e.ExecutionContextID, entry)
	})
	cdp.On(handlers, runtime.ExceptionThrown, func(session cdp.Session, e *runtime.EventExceptionThrown) {
		details := e.ExceptionDetails
		entry := wire.LogEntry{Kind: wire.LogException, Level: "error", Text: exceptionText(details), URL: details.URL}
		l.addMessage(session, details.ExecutionContextID, entry)
	})
	cdp.On(handlers, page.FrameNavigated, func(session cdp.Session, e *page.EventFrameNavigated) {
		if l.flood.silenced[session] && e.Frame.ParentID == "" {
			delete(l.flood.silenced, session)
			cdp.Send(session, runtime.Enable, protocol.Empty{})
		}
	})
}

func (l *logBook) addMessage(session cdp.Session, source runtime.ExecutionContextID, entry wire.LogEntry) {
	if t := l.tabs.of(session); t == nil || !l.tabs.inside(t.get().url) || l.flood.silenced[session] {
		return
	}
	if l.flood.trips(session, source) {
		entry = wire.LogEntry{Kind: wire.LogConsole, Level: "warning", Text: floodWarning}
	}
	l.mu.Lock()
	entry.Faked = entry.Level == "error" && time.Since(l.lastFaked) < fakeEcho
	l.console = l.appendLocked(l.console, entry)
	l.mu.Unlock()
	l.trace.add(wire.TraceEntry{At: time.Now(), Console: &entry})
}

func (l *logBook) addRequest(r *request, failure string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.network = l.appendLocked(l.network, wire.LogEntry{
		Kind: wire.LogNetwork, Level: strings.ToLower(string(r.kind)), Text: failure,
		Method: r.method, URL: r.url, Status: r.status, Faked: r.faked,
	})
}

func (l *logBook) appendLocked(entries []wire.LogEntry, entry wire.LogEntry) []wire.LogEntry {
	l.seq++
	entry.Seq, entry.At = l.seq, time.Now()
	entry.Text, entry.URL = cut.Bytes(entry.Text, maxLogText), cut.Bytes(entry.URL, maxLogText)
	entries = append(entries, entry)
	return entries[max(0, len(entries)-maxLogEntries):]
}

func (l *logBook) noteFakedAnswer() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastFaked = time.Now()
}

// takeErrors returns the uncaught errors since it was last called.
func (l *logBook) takeErrors() (uncaught []wire.LogEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range l.console {
		if entry.Seq > l.reported && entry.Kind == wire.LogException {
			uncaught = append(uncaught, entry)
		}
	}
	l.reported = l.seq
	return uncaught
}

func objectText(object *runtime.RemoteObject) string {
	var text string
	hasProperties := object.Preview != nil && len(object.Preview.Properties) > 0
	switch {
	case object.Type == runtime.RemoteObjectTypeString && cdp.Decode(object.Value, &text) == nil:
		return cut.Bytes(text, maxLogText)
	case hasProperties && object.Subtype != runtime.RemoteObjectSubtypeError:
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

func (l *logBook) after(_ context.Context, seq int) ([]wire.LogEntry, error) {
	l.mu.Lock()
	entries := slices.Concat(l.console, l.network)
	l.mu.Unlock()
	entries = slices.DeleteFunc(entries, func(entry wire.LogEntry) bool { return entry.Seq <= seq })
	slices.SortFunc(entries, func(x, y wire.LogEntry) int { return x.Seq - y.Seq })
	return entries, nil
}
