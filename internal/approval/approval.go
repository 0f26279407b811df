// Package approval is how a person is asked whether a held request may be sent. A session
// puts a [Question] to an [Asker], such as the MCP client or the live view, and gets an [Answer].
package approval

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Timeout is how long a question stays open. Its requests are held after that.
const Timeout = 5 * time.Minute

// ErrNobody is what an [Asker] returns, at once, when it cannot reach a person.
var ErrNobody = errors.New("there is nobody to ask")

// An Asker puts questions to a person. It is safe for concurrent use.
type Asker interface {
	// Ask waits for the answer until ctx is done, and then withdraws the question.
	// Without an error, the answer is one that the question offers, or [Dismissed].
	Ask(ctx context.Context, question Question) (Answer, error)
}

// An Answer is what a person chose.
type Answer string

// The answers. The zero value sends nothing.
const (
	// Dismissed is a question that was declined, cancelled or left unanswered.
	Dismissed Answer = ""
	// Once sends the requests that the question shows.
	Once Answer = "once"
	// Always also sends their operations from now on.
	Always Answer = "always"
	// Site also sends every request whose name says that it reads.
	Site Answer = "site"
	// No sends nothing, and the operations are not asked about again in the session.
	No Answer = "no"
)

// Sends reports whether the answer lets the question's requests through.
func (a Answer) Sends() bool { return a == Once || a == Always || a == Site }

// A Kind is why a request needs a person.
type Kind string

// The kinds of request. The zero value promises least.
const (
	// Unknown is a request that does not show what it does.
	Unknown Kind = ""
	// Write is a request that changes data.
	Write Kind = "write"
	// LikelyRead is a request whose name says that it only reads.
	LikelyRead Kind = "likely_read"
	// GuessedCommand is a GET that looks like a command, and may be a read.
	GuessedCommand Kind = "guessed_command"
)

// A Question asks about one request, or about several of one kind that a page made together.
type Question struct {
	Kind     Kind
	Requests []Request
	// Saves is true where [Always] and [Site] go into the site's profile. Otherwise they last for the session.
	Saves bool
}

// A Request is what a person is shown of a request. All of it but Why is page text, with secrets already masked.
type Request struct {
	// Role and Name are those of the control that was pressed, if one was.
	Role, Name string
	// Method is "WS" for a message on a socket.
	Method, Address, Operation string
	// Why says in our own words why the request was held, where its method does not.
	Why    string
	Values []Value
	// Partial is true where the request carries more than Values shows, such as a file or a binary body.
	Partial bool
}

// A Value is a field that a request would send. A body that has no fields is one value with no name.
type Value struct {
	Name, Text string
}

// Answers lists what the question offers, in the order to show.
func (q Question) Answers() []Answer {
	if q.Kind == LikelyRead {
		return []Answer{Once, Always, Site, No}
	}
	return []Answer{Once, Always, No}
}

// Parse returns the offered answer that text names, or [Dismissed].
func (q Question) Parse(text string) Answer {
	if slices.Contains(q.Answers(), Answer(text)) {
		return Answer(text)
	}
	return Dismissed
}
