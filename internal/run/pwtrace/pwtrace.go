// Package pwtrace writes a session as a trace.zip that Playwright's trace viewer
// opens: its calls, screen frames, requests and console. Start at [Write].
package pwtrace

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

// File is the trace's name in a run's folder.
const File = "trace.zip"

const (
	// version is that of Playwright's format. A viewer upgrades older ones, so this is not the newest.
	version = 8
	// The viewer draws one filmstrip for each page, and the frames follow the current tab.
	pageID, frameID = "page@1", "frame@1"
	// maxEntryBytes holds two bodies in base64, and their headers.
	maxEntryBytes = 4 * wire.MaxTraceBodyBytes
)

// A Session is what the host knows of the session that is traced.
type Session struct {
	Title string
	// End is when the host asked for the stream.
	Start, End    time.Time
	Width, Height int
	Actions       []Action
}

// An Action is one tool call, with nothing redacted.
type Action struct {
	Tool, Title string
	Args        map[string]any
	Start, End  time.Time
	Result      string
	Failed      bool
	// URL is the page's address after the call.
	URL string
}

// An object is one JSON object of Playwright's format.
type object = map[string]any

type writer struct {
	Session
	archive *zip.Writer
	// events and network become the archive's two lists once all resources are in.
	events, network bytes.Buffer
	stored          map[string]bool
	screens         screens
	err             error
}

// Write makes the archive from a session and the stream of [wire.TraceCopy]. If the
// stream is cut short or damaged, the archive has what came before, and says so.
func Write(out io.Writer, session Session, stream io.Reader) error {
	w := &writer{Session: session, archive: zip.NewWriter(out), stored: map[string]bool{}}
	w.add(&w.events, object{
		"version": version, "type": "context-options", "origin": "library", "browserName": "chromium", "platform": "linux",
		"title": session.Title, "wallTime": session.Start.UnixMilli(), "monotonicTime": w.clock(session.Start),
		"sdkLanguage": "javascript",
		"contextId":   "context@1", "options": object{"viewport": w.viewport(), "deviceScaleFactor": 1, "isMobile": false},
	})
	if err := w.addEntries(stream); err != nil {
		w.add(&w.events, object{"type": "error", "message": "The browser's part of this trace is incomplete: " + err.Error()})
	}
	for i, action := range session.Actions {
		w.addAction(i, action)
	}
	w.store("trace.trace", w.events.Bytes(), zip.Deflate)
	w.store("trace.network", w.network.Bytes(), zip.Deflate)
	return errors.Join(w.err, w.archive.Close())
}

func (w *writer) addEntries(stream io.Reader) error {
	lines := bufio.NewScanner(io.LimitReader(stream, wire.MaxTraceBytes))
	lines.Buffer(nil, maxEntryBytes)
	var skew time.Duration
	for lines.Scan() {
		var entry wire.TraceEntry
		if err := json.Unmarshal(lines.Bytes(), &entry); err != nil {
			return errors.Join(lines.Err(), err)
		}
		entry.At = entry.At.Add(skew)
		switch {
		case entry.Clock:
			// The engine read its clock between the host's asking and now.
			if now := time.Now(); entry.At.Before(w.End) || entry.At.After(now) {
				skew = now.Sub(entry.At)
			}
		case entry.Full:
			return fmt.Errorf("its requests and messages reached their share of the limit of %d MB", wire.MaxTraceBytes>>20)
		case entry.End:
			return nil
		case entry.Frame != nil:
			w.addFrame(entry.At, entry.Frame.JPEG)
		case entry.Exchange != nil:
			w.addExchange(entry.At, entry.Exchange)
		case entry.Console != nil:
			w.addConsole(entry.At, entry.Console)
		}
	}
	return cmp.Or(lines.Err(), errors.New("the browser was gone before it could be copied"))
}

func (w *writer) addConsole(at time.Time, entry *wire.LogEntry) {
	level := entry.Level
	if entry.Kind == wire.LogException {
		level = "error"
	}
	w.add(&w.events, object{
		"type": "console", "time": w.clock(at), "pageId": pageID, "messageType": level, "text": entry.Text,
		"location": object{"url": entry.URL, "lineNumber": 0, "columnNumber": 0},
	})
}

func (w *writer) addAction(index int, action Action) {
	id := fmt.Sprintf("call@%d", index+1)
	before := object{
		"type": "before", "callId": id, "startTime": w.clock(action.Start), "pageId": pageID,
		"title": action.Title, "class": "Theseus", "method": action.Tool, "params": action.Args,
	}
	after := object{"type": "after", "callId": id, "endTime": w.clock(action.End)}
	if action.Failed {
		after["error"] = object{"name": "Error", "message": action.Result}
	} else {
		after["result"] = object{"value": action.Result}
	}
	previous := action
	if index > 0 {
		previous = w.Actions[index-1]
	}
	before["beforeSnapshot"], after["afterSnapshot"] = "before@"+id, "after@"+id
	w.add(&w.events, before)
	w.add(&w.events, after)
	w.addSnapshot(id, "before@"+id, action.Start, previous.URL)
	w.addSnapshot(id, "after@"+id, w.settled(index), action.URL)
}

// clock gives a time as the viewer counts it: milliseconds, of which zero would mean unknown.
func (w *writer) clock(at time.Time) float64 {
	return 1000 + float64(at.Sub(w.Start).Microseconds())/1000
}

func (w *writer) viewport() object { return object{"width": w.Width, "height": w.Height} }

func (w *writer) add(list *bytes.Buffer, event object) {
	if w.err == nil {
		w.err = json.NewEncoder(list).Encode(event)
	}
}

// addResource stores data once, under a name made from its content, and returns that name.
func (w *writer) addResource(data []byte, extension string, method uint16) string {
	sum := sha256.Sum256(data)
	name := fmt.Sprintf("%x.%s", sum[:20], extension)
	if !w.stored[name] {
		w.stored[name] = true
		w.store("resources/"+name, data, method)
	}
	return name
}

func (w *writer) store(name string, data []byte, method uint16) {
	if w.err != nil {
		return
	}
	var file io.Writer
	if file, w.err = w.archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: w.Start}); w.err == nil {
		_, w.err = file.Write(data)
	}
}
