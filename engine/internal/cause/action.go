package cause

import (
	"strings"

	"github.com/theseus/theseus/internal/guard/policy"
)

// An Action is input that is about to reach a tab, or an address that the tab is about to open.
type Action struct {
	// Call is the number of the host's call.
	Call int
	Tab  int
	// Role and Name are those of the control that is pressed, if one is. Typing and hovering press nothing.
	Role, Name string
	// Address is the absolute address of the link or form that is pressed, or the one that is opened.
	Address string
	// Opens is true when the tab gets no input, and only goes to Address or through its history.
	Opens bool
	// Unprompted is true for the session's own doing, such as opening the start URL or signing in.
	Unprompted bool
}

// owns reports whether the request is for the action's own address. A nil action owns none.
func (a *Action) owns(r Request) bool {
	if a == nil {
		return false
	}
	if a.Opens && r.Document && r.Referer == "" {
		return true // the browser may have spelled the address otherwise
	}
	address := withoutFragment(a.Address)
	if address == "" {
		return false
	}
	// A form adds its fields as the query.
	return r.URL == address || strings.HasPrefix(r.URL, address+"?")
}

// cause is empty for a nil action and for the session's own.
func (a *Action) cause(timing policy.Timing) policy.Cause {
	if a == nil || a.Unprompted {
		return policy.Cause{}
	}
	return policy.Cause{Timing: timing, Call: a.Call, Role: a.Role, Name: a.Name}
}
