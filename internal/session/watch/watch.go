// Package watch is what a session tells a person who watches it, as data. The live view is
// its [Watcher]. Secrets are masked in all of it, and any text in it may come from the page.
package watch

import (
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

// A Watcher hears of a session as it goes.
type Watcher interface {
	// Tell must not block, and may be called from several goroutines at once.
	Tell(News)
}

// News is one thing that happened. Exactly one field is set.
type News struct {
	// Began is a call that has started. Finished is the same call once it has its result.
	Began, Finished *Call
	// Write was held, or with Sent went to the server.
	Write *record.Write
	// Suspected is a GET that passed and was answered as writes are.
	Suspected *record.Write
	// Stopped is the origin, outside the boundary, that the page was kept from going to.
	Stopped *string
	// Challenge is a demand for HTTP authentication that the session could not meet.
	Challenge *wire.Challenge
	// Limits replaces the budgets that were last told.
	Limits []Limit
	// Sending comes first, and again whenever a person's answer changes it.
	Sending *Sending
	// Ended is the last news of a session.
	Ended *Ending
}

// A Call is one use of a tool.
type Call struct {
	// Number is the call's place in the run's trace.
	Number int
	Tool   string
	// Detail says in one line what came of a finished call, with the address for one that opened a page.
	Detail string
	Failed bool
}

// A Limit is one of a session's budgets.
type Limit struct {
	Name        string
	Left, Total int
}

// Sending says which writes reach the server. With the zero value every write is held.
type Sending struct {
	// Live is true when all writes to the site are sent.
	Live bool
	// Allowed is true when some are: an allow entry is in force, or a person answered "always" to a write.
	Allowed bool
	// Asks is true when a person is asked about each write.
	Asks bool
}

// An Ending is how a run ended.
type Ending struct {
	Outcome record.Outcome
	Reason  string
	Caveats []record.Caveat
	// Report is the path of the run's report, or "" if it could not be written.
	Report string
	// Picture is a small JPEG of the page as the run left it, or nil.
	Picture []byte
}
