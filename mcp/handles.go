package mcp

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/session/tools"
)

const (
	// handleArgument names a session in every tool, over HTTP.
	handleArgument = "session"
	// handleLength gives 50 bits. A handle tells a user's own sessions apart; the token is what keeps others out.
	handleLength = 10
	// maxEndedSessions is how many of a user's ended sessions can still give their summaries.
	maxEndedSessions = 50
)

var (
	errUnknownHandle = errors.New("you have no session with this handle; pass what session_start returned, " +
		"or call session_start for a new one")
	errWhichSession = errors.New("you have several sessions on this server; pass " + handleArgument +
		", the handle that your session_start returned")
)

// A stage is how far a session has come.
type stage int

const (
	// starting has no run yet.
	starting stage = iota
	running
	// ended may still be asked for its summary, with no handle.
	ended
	// retired has given its summary, or a newer session has begun since it ended.
	retired
)

// A namedSession is the conversation of one session_start over HTTP.
type namedSession struct {
	*caller
	close func()
	// connection is the MCP session id of the client that started it, or "" where the protocol has none.
	connection string
	// The mutex of handles guards stage, and began, which is true once there has been a run.
	stage stage
	began bool
}

// handles are one user's sessions, oldest first.
type handles struct {
	mu       sync.Mutex
	sessions []*namedSession
}

func newHandle() string { return strings.ToLower(rand.Text()[:handleLength]) }

func (h *handles) add(s *namedSession) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions = append(h.sessions, s)
}

// begin marks a session as running. The ended ones of its connection now need their handles, and the oldest go.
func (h *handles) begin(s *namedSession) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s.stage = max(s.stage, running)
	s.began = true
	excess := -maxEndedSessions
	for _, other := range h.sessions {
		if other != s && other.stage == ended && other.connection == s.connection {
			other.stage = retired
		}
		if other.stage >= ended {
			excess++
		}
	}
	h.sessions = slices.DeleteFunc(h.sessions, func(other *namedSession) bool {
		if other.stage < ended || excess <= 0 {
			return false
		}
		excess--
		return true
	})
}

func (h *handles) advance(s *namedSession, to stage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s.stage = max(s.stage, to)
}

func (h *handles) matching(matches func(*namedSession) bool) []*namedSession {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.sessions), func(s *namedSession) bool { return !matches(s) })
}

// find returns the session with this handle. With no handle it returns the connection's only session, or nil
// if it has none, and never chooses between two.
func (h *handles) find(handle, connection string) (*namedSession, error) {
	if handle != "" {
		named := h.matching(func(s *namedSession) bool { return s.handle == handle })
		if len(named) == 0 {
			return nil, errUnknownHandle
		}
		return named[0], nil
	}
	current := h.matching(func(s *namedSession) bool { return s.connection == connection && s.stage != retired })
	if len(current) > 1 {
		return nil, errWhichSession
	}
	if len(current) == 1 {
		return current[0], nil
	}
	if past := h.matching(func(s *namedSession) bool { return s.connection == connection }); len(past) > 0 {
		return past[len(past)-1], nil
	}
	return nil, nil
}

// closeMatching ends these sessions, each with its summary, and forgets them.
func (h *handles) closeMatching(matches func(*namedSession) bool) {
	var closing sync.WaitGroup
	h.mu.Lock()
	h.sessions = slices.DeleteFunc(h.sessions, func(s *namedSession) bool {
		if !matches(s) {
			return false
		}
		closing.Go(s.close)
		return true
	})
	h.mu.Unlock()
	closing.Wait()
}

// afterCall retires a session that has given its summary, and forgets one whose start failed.
func (h *handles) afterCall(s *namedSession, call tools.Call) {
	switch call.(type) {
	case tools.SessionEnd:
		h.advance(s, retired)
	case tools.SessionStart:
		h.closeMatching(func(other *namedSession) bool {
			return other == s && !s.began && s.paused.isEmpty()
		})
	}
}
