package liveview

import "github.com/theseus/theseus/internal/session/watch"

// An Entry is a call or a write.
//
// Deprecated: use [View.Tell], as for all of this file.
type Entry = entry

// The kinds of [Entry].
const (
	Call       = finishedCall
	FailedCall = failedCall
	HeldWrite  = heldWrite
	SentWrite  = sentWrite
)

// A Limit is one of the session's budgets.
type Limit = watch.Limit

// Add appends an entry to its list.
func (v *View) Add(added Entry) {
	v.feed.update(func() { v.feed.addLocked(added) })
}

// Refuse shows a notice.
func (v *View) Refuse(reason string) { v.Add(Entry{Kind: notice, Title: reason}) }

// SetLimits replaces the budgets shown.
func (v *View) SetLimits(limits ...Limit) { v.Tell(watch.News{Limits: limits}) }

// Close shows a last message and shuts the view down.
func (v *View) Close(farewell string) {
	v.feed.update(func() {
		if v.feed.Banner == nil {
			v.feed.Banner = &banner{Tone: plain, Title: farewell}
		}
	})
	v.Shutdown()
}
