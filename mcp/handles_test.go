package mcp

import (
	"errors"
	"testing"
)

func begun(h *handles) *namedSession {
	s := &namedSession{caller: &caller{handle: newHandle()}}
	h.add(s)
	h.begin(s)
	return s
}

func TestAHandleMayBeLeftOutOnlyWhereOneSessionIsMeant(t *testing.T) {
	var h handles
	want := func(when, handle, connection string, want *namedSession, wantErr error) {
		t.Helper()
		if got, err := h.find(handle, connection); got != want || !errors.Is(err, wantErr) {
			t.Errorf("%s: got %+v, %v; want %+v, %v", when, got, err, want, wantErr)
		}
	}
	want("before any", "", "", nil, nil)
	first := begun(&h)
	want("with one", "", "", first, nil)
	want("from another connection", "", "other", nil, nil)
	want("by handle, from another connection", first.handle, "other", first, nil)
	want("by a wrong handle", "wrong", "", nil, errUnknownHandle)

	second := begun(&h)
	want("with two", "", "", nil, errWhichSession)
	h.advance(first, ended)
	want("while the first may still want its summary", "", "", nil, errWhichSession)
	h.advance(first, retired)
	want("once the first has its summary", "", "", second, nil)

	h.advance(second, ended)
	third := begun(&h)
	want("after a new start", "", "", third, nil)
	h.advance(third, retired)
	want("after the last end", "", "", third, nil)
	want("an old one by handle", first.handle, "", first, nil)
}

func TestOnlyTheOldestEndedSessionsAreForgotten(t *testing.T) {
	var h handles
	longRunning := begun(&h)
	for range 2 * maxEndedSessions {
		h.advance(begun(&h), retired)
	}
	if len(h.sessions) != maxEndedSessions+2 || h.sessions[0] != longRunning {
		t.Errorf("%d sessions are kept, the first being %+v", len(h.sessions), h.sessions[0])
	}
}
