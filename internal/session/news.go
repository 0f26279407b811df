package session

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxNews caps the lines of news in one result, as a page can make news without end.
	maxNews = 20
	// maxVisits caps the addresses kept of a chain of redirects.
	maxVisits = 100
)

// A newsDesk gathers what happens between two results. It is safe for concurrent use.
type newsDesk struct {
	mu      sync.Mutex
	lines   []string
	dropped int
	writes  writeLog
	// failure is the last document that could not be loaded.
	failure *wire.Failure
	// refusedHosts have been named in a result once, which is enough.
	refusedHosts []string
	visits       []string
}

func (n *newsDesk) add(format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.addLocked(fmt.Sprintf(format, args...))
}

func (n *newsDesk) addLocked(text string) {
	switch line := view.News + text; {
	case slices.Contains(n.lines, line):
	case len(n.lines) < maxNews:
		n.lines = append(n.lines, line)
	default:
		n.dropped++
	}
}

// take returns the news, and the writes, since it was last called.
func (n *newsDesk) take() ([]string, []record.Write) {
	n.mu.Lock()
	defer n.mu.Unlock()
	lines := n.lines
	if n.dropped > 0 {
		lines = append(lines, fmt.Sprintf("%s%d more things happened.", view.News, n.dropped))
	}
	n.lines, n.dropped = nil, 0
	told, writes := n.writes.take()
	return append(lines, told...), writes
}

// takeVisits returns the addresses that tabs have requested since it was last called, each hop of a redirect included.
func (n *newsDesk) takeVisits() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	visits := n.visits
	n.visits = nil
	return visits
}

func (n *newsDesk) allWrites() []record.Write {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.writes.listed)
}

// onEvent takes in what the engine reports, none of which is trusted.
func (s *Session) onEvent(event wire.Event) {
	switch {
	case event.Write != nil:
		s.onWrite(s.maskWrite(*event.Write).Clamp(s.options.Settings.RecordFields))
	case event.Failure != nil:
		s.onFailure(event.Failure.Clamp())
	case event.Notice != nil:
		s.onNotice(*event.Notice)
	}
}

func (s *Session) maskWrite(w wire.Write) wire.Write {
	for _, text := range []*string{&w.Host, &w.Path, &w.Action, &w.ActionField, &w.OperationName} {
		*text = s.mask(*text)
	}
	for _, names := range [][]string{w.Query, w.Fields} {
		for i := range names {
			names[i] = s.mask(names[i])
		}
	}
	for name, value := range w.Values {
		w.Values[name] = s.mask(value)
	}
	return w
}

func (s *Session) onWrite(w wire.Write) {
	write := record.Write{At: time.Now().UTC(), Call: s.run.NextCall(), Write: w}
	s.news.mu.Lock()
	write = s.news.writes.add(write)
	s.news.mu.Unlock()
	s.showWrite(write)
	if err := s.run.AddWrite(write); err != nil {
		s.news.add("A write could not be recorded: %s.", view.Safe(err.Error()))
	}
}

func (s *Session) onFailure(failure wire.Failure) {
	failure.Message = s.quoted(failure.Message)
	if failure.Kind == wire.FaultEgress {
		s.run.AddRefusal(string(wire.FaultEgress), failure.Message)
	}
	n := &s.news
	n.mu.Lock()
	defer n.mu.Unlock()
	if failure.Document {
		n.failure = &failure
	}
	if failure.Kind == wire.FaultEgress && len(n.refusedHosts) < maxVisits && !slices.Contains(n.refusedHosts, failure.Host) {
		n.refusedHosts = append(n.refusedHosts, failure.Host)
		n.addLocked("A request was refused: " + failure.Message)
	}
}

func (s *Session) onNotice(notice wire.Notice) {
	n := &s.news
	n.mu.Lock()
	defer n.mu.Unlock()
	switch notice.Kind {
	case wire.NoticeInput:
		n.writes.noteInput()
	case wire.NoticeVisit:
		n.visits = append(n.visits[max(0, len(n.visits)-maxVisits):], notice.URL)
	case wire.NoticeStopped:
		origin, _ := weburl.OriginOf(notice.URL) // the zero origin will do for an address that has none
		s.showStop(origin)
		n.addLocked(s.quoted("The page tried to go to " + origin.String() + ", outside the boundary, and was stopped. That is no violation."))
	default:
		n.addLocked(s.quoted(notice.Text))
	}
}

// loadFailure gives the gate's reason when an action left the tab on a page that did not load, and else err.
func (s *Session) loadFailure(outcome wire.Outcome, err error) error {
	s.news.mu.Lock()
	defer s.news.mu.Unlock()
	failure := s.news.failure
	s.news.failure = nil
	if failure != nil && outcome.Location.Ours == wire.OurPageFailure && (err == nil || wire.KindOf(err) == wire.FaultNetwork) {
		return failf(failure.Kind, "%s", failure.Message)
	}
	return err
}

func (s *Session) saveDownload(_ context.Context, suggested string, accept func() net.Conn) error {
	name, size, err := s.run.SaveDownload(s.mask(suggested), accept())
	if err != nil {
		s.news.add("A download was not saved: %s.", s.quoted(err.Error()))
	} else {
		s.news.add("Downloaded %s (%d bytes).", view.Safe(s.locate(name)), size)
	}
	return nil
}
