package pwtrace

import (
	"archive/zip"
	"encoding/base64"
	"slices"
	"time"
)

const (
	// paintLag is how long after a call the frame that shows its effect may still arrive.
	paintLag = 500 * time.Millisecond
	// maxSnapshotBytes bounds the frames that are written a second time, as snapshots.
	maxSnapshotBytes = 32 << 20
)

// screens holds the frames in order of time, for the snapshots to choose from.
type screens struct {
	frames []frame
	// shown is the frame in the last snapshot that held one, and since counts the snapshots from that one on.
	shown, since int
	bytes        int
}

type frame struct {
	at   time.Time
	jpeg []byte
}

func (w *writer) addFrame(at time.Time, jpeg []byte) {
	w.screens.frames = append(w.screens.frames, frame{at, jpeg})
	w.add(&w.events, object{
		"type": "screencast-frame", "pageId": pageID, "sha1": w.addResource(jpeg, "jpeg", zip.Store),
		"width": w.Width, "height": w.Height, "timestamp": w.clock(at),
	})
}

// settled is the last moment at which the screen shows what an action did, and nothing of the next.
func (w *writer) settled(index int) time.Time {
	at := w.Actions[index].End.Add(paintLag)
	if index+1 < len(w.Actions) && w.Actions[index+1].Start.Before(at) {
		return w.Actions[index+1].Start
	}
	return at
}

// addSnapshot fills the viewer's main pane. Playwright puts a copy of the DOM
// there; this is a page that holds only the frame shown at that time.
func (w *writer) addSnapshot(callID, name string, at time.Time, url string) {
	s := &w.screens
	next, _ := slices.BinarySearchFunc(s.frames, at, func(f frame, at time.Time) int { return f.at.Compare(at) })
	var html any
	switch index := next - 1; {
	case s.since > 0 && index == s.shown:
		const root = 2 // nodes are numbered children first: the picture, the body, the root
		html = []any{[]int{s.since, root}}
		s.since++
	case index < 0 || s.bytes > maxSnapshotBytes:
		return
	default:
		source := "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(s.frames[index].jpeg)
		picture := []any{"IMG", object{"src": source, "style": "display:block;width:100%"}}
		html = []any{"HTML", object{}, []any{"BODY", object{"style": "margin:0"}, picture}}
		s.shown, s.since, s.bytes = index, 1, s.bytes+len(source)
	}
	w.add(&w.events, object{"type": "frame-snapshot", "snapshot": object{
		"callId": callID, "snapshotName": name, "pageId": pageID, "frameId": frameID, "frameUrl": url, "isMainFrame": true,
		"doctype": "html", "html": html, "viewport": w.viewport(), "timestamp": w.clock(at), "wallTime": at.UnixMilli(),
		"collectionTime": 0, "resourceOverrides": []any{},
	}})
}
