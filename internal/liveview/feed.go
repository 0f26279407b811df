package liveview

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/wire"
)

// maxEntries is how far back a page that opens late can see.
const maxEntries = 1000

// A state is what a page shows, apart from its lists of calls and writes. A part is replaced
// and never changed in place, so its pointer tells whether a page has it already.
type state struct {
	Subject   *Subject          `json:"subject,omitempty"`
	Picture   *wire.ScreenFrame `json:"picture,omitempty"`
	Window    *wire.Window      `json:"window,omitempty"`
	Badge     *badge            `json:"badge,omitempty"`
	Limits    *[]watch.Limit    `json:"limits,omitempty"`
	Steps     *[]Step           `json:"steps,omitempty"`
	Questions *[]*question      `json:"questions,omitempty"`
	// Challenge is the zero value once it has been answered.
	Challenge *wire.Challenge `json:"challenge,omitempty"`
	Banner    *banner         `json:"banner,omitempty"`
}

// A Step is one step of the flow being recorded.
type Step struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
}

// A message is what changed since a page's last one.
type message struct {
	state
	Entries []entry `json:"entries,omitempty"`
}

// A cursor is what one page has been sent.
type cursor struct {
	state
	entries int
}

// A feed holds what the pages show. A slow page skips to the latest picture.
type feed struct {
	mu sync.Mutex
	// changed is closed and replaced at each update.
	changed chan struct{}

	state
	entries []entry
	// added counts the entries, those that have been dropped too.
	added   int
	traffic trafficSoFar
	receipt string

	openPages, visiblePages int
	// pageDue is when to stop expecting a page, while none is open.
	pageDue      time.Time
	stopWatching func()
}

func newFeed() *feed {
	return &feed{changed: make(chan struct{})}
}

// SetSteps replaces the steps of the flow being recorded.
func (v *View) SetSteps(steps []Step) {
	steps = append([]Step{}, steps...) // an empty list is news too, and null would not be
	v.feed.update(func() { v.feed.Steps = &steps })
}

func (f *feed) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	close(f.changed)
	f.changed = make(chan struct{})
}

func (f *feed) addLocked(added entry) {
	excess := max(0, len(f.entries)+1-maxEntries)
	f.entries = append(f.entries[excess:], added)
	f.added++
}

// next moves the cursor to now, and returns what it passed and a channel that closes at the next change.
func (f *feed) next(sent *cursor) (message, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	unsent := min(len(f.entries), f.added-sent.entries)
	news := message{
		state: state{
			Picture:   ifChanged(&sent.Picture, f.Picture),
			Window:    ifChanged(&sent.Window, f.Window),
			Badge:     ifChanged(&sent.Badge, f.Badge),
			Limits:    ifChanged(&sent.Limits, f.Limits),
			Steps:     ifChanged(&sent.Steps, f.Steps),
			Questions: ifChanged(&sent.Questions, f.Questions),
			Challenge: ifChanged(&sent.Challenge, f.Challenge),
			Banner:    f.Banner,
		},
		Entries: f.entries[len(f.entries)-unsent:],
	}
	sent.entries = f.added
	return news, f.changed
}

func ifChanged[T any](sent **T, current *T) *T {
	if *sent == current {
		return nil
	}
	*sent = current
	return current
}

func (f *feed) showScreen(screen wire.Screen) {
	f.update(func() {
		if screen.Frame != nil {
			f.Picture = screen.Frame
		}
		if screen.Window != nil {
			f.Window = screen.Window
		}
	})
}

// countVisible counts a visible page. The screen is watched from the first to come until the last leaves.
func (v *View) countVisible() (leave func()) {
	f := v.feed
	f.update(func() {
		f.visiblePages++
		if f.visiblePages == 1 {
			ctx, cancel := context.WithCancel(context.Background())
			f.stopWatching = cancel
			go func() { _ = v.subject.Watch(ctx, f.showScreen) }() // if the browser is gone, the banner says why
		}
	})
	return func() {
		f.update(func() {
			f.visiblePages--
			if f.visiblePages == 0 {
				f.stopWatching()
			}
		})
	}
}

// serveEvents streams messages as server-sent events, until the page leaves or the session ends.
func (v *View) serveEvents(w http.ResponseWriter, r *http.Request) {
	v.launcher.remove()
	defer v.feed.countOpen()()
	if !r.URL.Query().Has("hidden") {
		defer v.countVisible()()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	var sent cursor
	for {
		news, changed := v.feed.next(&sent)
		news.Subject = ifChanged(&sent.Subject, &v.subject)
		if sendEvent(w, news) != nil || news.Banner != nil {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

func sendEvent(w http.ResponseWriter, news message) error {
	data, err := json.Marshal(news)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "data: %s\n\n", data); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
