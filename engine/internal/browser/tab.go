package browser

import (
	"context"
	"slices"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const blankPage = "about:blank"

// A tab is one page target. Events change its state, of which get returns a copy.
type tab struct {
	guarded[tabState]
	id      target.ID
	number  int
	session cdp.Session
	waits   *waits
	// navigationTimeout bounds the wait for a server's answer.
	navigationTimeout time.Duration
	// pointer is where the mouse is. Only the call that has the turn touches it.
	pointer wire.Point
}

type tabState struct {
	// previous was current when this tab opened, and is again when it closes.
	previous *tab
	remote   []remoteFrame
	// heard is when the tab last sent news of a document or a request.
	heard time.Time
	// surveying is true while the reader walks one of its documents.
	surveying bool
	// fresh is true until the tab has shown a document of its own.
	fresh bool
	// announced is true once the host has been told of the tab.
	announced bool
	crashed   bool
	closed    bool
	shownDocument
	navigation
}

// A remoteFrame is a frame in another process than its parent, and so with a session of its own.
type remoteFrame struct {
	id      protocol.FrameID
	session cdp.Session
}

// A shownDocument is where a tab is.
type shownDocument struct {
	url string
	// document counts the documents of all tabs, from 1.
	document int
	response documentResponse
	// arrived is when the document was committed; parsed and loaded follow its two events.
	arrived        time.Time
	parsed, loaded bool
	// progressed is when the document last got something it was waiting for.
	progressed time.Time
	// refreshDue is when a Refresh header or meta tag will take the tab to another origin.
	refreshDue time.Time
}

// A navigation is where a tab is going.
type navigation struct {
	// expected is how long to wait for a navigation that was asked for.
	expected time.Time
	// pending is the navigation under way, if any, and started when it began.
	pending protocol.LoaderID
	started time.Time
	// nextResponse is the answer to the pending navigation.
	nextResponse documentResponse
}

type documentResponse struct {
	loader protocol.LoaderID
	status int
	// ours is the value of wire.OurPageHeader.
	ours string
}

func (s *tabState) endNavigation() { s.pending, s.expected = "", time.Time{} }

func (s *tabState) expectNavigation() { s.expected = time.Now().Add(navigationStartGrace) }

// isLeaving reports whether the document is about to be replaced.
func (s tabState) isLeaving() bool { return s.pending != "" || isToCome(s.expected) }

func (t *tab) frame() protocol.FrameID { return protocol.FrameID(t.id) }

// sessions returns the tab's own session, then those of its remote frames.
func (t *tab) sessions() []cdp.Session {
	sessions := []cdp.Session{t.session}
	for _, frame := range t.get().remote {
		sessions = append(sessions, frame.session)
	}
	return sessions
}

func (t *tab) owns(session cdp.Session) bool {
	isIt := func(frame remoteFrame) bool { return frame.session == session }
	return t.session == session || slices.ContainsFunc(t.get().remote, isIt)
}

// sessionOf returns the session of a frame that has one of its own, and otherwise that of its parent.
func (t *tab) sessionOf(frame protocol.FrameID, parent cdp.Session) cdp.Session {
	for _, remote := range slices.Backward(t.get().remote) {
		if remote.id == frame {
			return remote.session
		}
	}
	return parent
}

// awaitCommit waits while the tab is between documents. It fails with errSlow when the server takes too long.
func (t *tab) awaitCommit(ctx context.Context) error {
	var state tabState
	_, err := t.waits.while(ctx, func() time.Time {
		state = t.get()
		if state.pending != "" {
			return t.waits.deadline(state.started, t.navigationTimeout)
		}
		return state.expected
	})
	if err == nil && state.pending != "" {
		return errSlow
	}
	return err
}
