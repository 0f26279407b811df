package liveview

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/theseus/theseus/internal/wire"
)

// maxEntries is how far back a page that opens late can see.
const maxEntries = 500

// An EntryKind says which list an [Entry] goes in, and how it is marked.
type EntryKind string

// The kinds of [Entry].
const (
	Call       EntryKind = "call"
	FailedCall EntryKind = "failed"
	HeldWrite  EntryKind = "held"
	SentWrite  EntryKind = "sent"
	refusal    EntryKind = "refused"
)

// An Entry is a call or a write. It is shown as plain text.
type Entry struct {
	Kind   EntryKind `json:"kind"`
	Title  string    `json:"title"`
	Detail string    `json:"detail"`
}

// A Limit is one of the session's budgets.
type Limit struct {
	Name  string `json:"name"`
	Left  int    `json:"left"`
	Total int    `json:"total"`
}

// feed is what the pages show. A slow page skips to the latest picture.
type feed struct {
	mu      sync.Mutex
	changed chan struct{}

	picture  *wire.ScreenFrame
	window   *wire.Window
	limits   *[]Limit
	steps    *[]string
	farewell *string
	entries  []Entry
	added    int

	pages        int
	stopWatching func()
}

// A message is what changed since a page's last one.
type message struct {
	Subject  *Subject          `json:"subject,omitempty"`
	Picture  *wire.ScreenFrame `json:"picture,omitempty"`
	Window   *wire.Window      `json:"window,omitempty"`
	Limits   *[]Limit          `json:"limits,omitempty"`
	Steps    *[]string         `json:"steps,omitempty"`
	Farewell *string           `json:"farewell,omitempty"`
	Entries  []Entry           `json:"entries,omitempty"`
}

// A cursor is what one page has been sent.
type cursor struct {
	message
	added int
}

// Add appends an entry to its list.
func (v *View) Add(entry Entry) {
	f := &v.feed
	f.update(func() {
		f.entries = append(f.entries[max(0, len(f.entries)+1-maxEntries):], entry)
		f.added++
	})
}

// Refuse tells the person why what they did had no effect. It does not block.
func (v *View) Refuse(reason string) {
	v.Add(Entry{Kind: refusal, Title: reason})
	if v.subject.Refused != nil {
		go v.subject.Refused()
	}
}

// SetLimits replaces the budgets shown.
func (v *View) SetLimits(limits ...Limit) {
	v.feed.update(func() { v.feed.limits = &limits })
}

// SetSteps replaces the steps of the flow being recorded.
func (v *View) SetSteps(steps []string) {
	v.feed.update(func() { v.feed.steps = &steps })
}

func (f *feed) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	close(f.changed)
	f.changed = make(chan struct{})
}

// next moves the cursor to now, and returns what it passed and a channel that closes at the next change.
func (f *feed) next(sent *cursor) (message, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	news := message{
		Picture:  ifChanged(&sent.Picture, f.picture),
		Window:   ifChanged(&sent.Window, f.window),
		Limits:   ifChanged(&sent.Limits, f.limits),
		Steps:    ifChanged(&sent.Steps, f.steps),
		Farewell: f.farewell,
		Entries:  f.entries[max(0, len(f.entries)-(f.added-sent.added)):],
	}
	sent.added = f.added
	return news, f.changed
}

func ifChanged[T any](sent **T, current *T) *T {
	if *sent == current {
		return nil
	}
	*sent = current
	return current
}

// join counts a visible page. The screen is watched from the first to join until the last leaves.
func (v *View) join() (leave func()) {
	f := &v.feed
	f.update(func() {
		if f.pages++; f.pages == 1 {
			ctx, cancel := context.WithCancel(context.Background())
			f.stopWatching = cancel
			go func() { _ = v.subject.Watch(ctx, f.show) }() // if the browser is gone, the farewell says why
		}
	})
	return func() {
		f.update(func() {
			if f.pages--; f.pages == 0 {
				f.stopWatching()
			}
		})
	}
}

func (f *feed) show(screen wire.Screen) {
	f.update(func() {
		if screen.Frame != nil {
			f.picture = screen.Frame
		}
		if screen.Window != nil {
			f.window = screen.Window
		}
	})
}

// serveEvents streams messages as server-sent events, until the page leaves or the session ends.
func (v *View) serveEvents(w http.ResponseWriter, r *http.Request) {
	if !r.URL.Query().Has("hidden") {
		defer v.join()()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	var sent cursor
	for {
		news, changed := v.feed.next(&sent)
		news.Subject = ifChanged(&sent.Subject, &v.subject)
		data, err := json.Marshal(news)
		if err == nil {
			_, err = fmt.Fprintf(w, "data: %s\n\n", data)
		}
		if err != nil || http.NewResponseController(w).Flush() != nil || news.Farewell != nil {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}
