package record

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Caps that keep the summary small when a page makes requests without end.
const (
	maxNamedReads = 200
	maxAnswers    = 1000
)

// A NamedRead is one operation that was sent as a read without proof that it only reads.
type NamedRead struct {
	// Request is its method, address and operation.
	Request string `json:"request"`
	// Call is the number of the call that first made it.
	Call  int `json:"call"`
	Count int `json:"count"`
	// Approved is true when a person let one through.
	Approved bool `json:"approved,omitempty"`
}

// An Answer is what a person said about one request.
type Answer struct {
	At   time.Time `json:"at"`
	Call int       `json:"call"`
	// Request is its method, address and operation, and Control the name of what was pressed, if anything was.
	Request string `json:"request"`
	Control string `json:"control,omitempty"`
	// Answer is "once", "always", "site" or "no". It is empty when the question was dismissed or timed out.
	Answer string `json:"answer"`
	// Via says where the person answered, such as "client" or "live view".
	Via string `json:"via,omitempty"`
	// Sent is true when the answer let the request through.
	Sent bool `json:"sent"`
	// Saved is the profile that the answer went into, if any.
	Saved string `json:"saved_in,omitempty"`
}

// AddNamedRead counts in the summary a request that was sent as a read. The run stays a dry run.
func (r *Run) AddNamedRead(read Write) error {
	return r.whileOpen(func() error {
		request := r.door.typed.redactWrite(read).String()
		reads := r.summary.NamedReads
		i := slices.IndexFunc(reads, func(known NamedRead) bool { return known.Request == request })
		switch {
		case i >= 0:
			reads[i].Count++
			reads[i].Approved = reads[i].Approved || read.Approved
		case len(reads) < maxNamedReads:
			first := NamedRead{Request: request, Call: read.Call, Count: 1, Approved: read.Approved}
			r.summary.NamedReads = append(r.summary.NamedReads, first)
		default:
			r.noteLocked(fmt.Sprintf("only the first %d kinds of named read are listed", maxNamedReads))
		}
		r.saveSoonLocked()
		return nil
	})
}

// AddAnswer lists a person's answer in the summary. It is on the disk itself when AddAnswer returns nil:
// let the request leave only then.
func (r *Run) AddAnswer(answer Answer) error {
	return r.whileOpen(func() error {
		if len(r.summary.Answers) == maxAnswers {
			return fmt.Errorf("a run records at most %d answers", maxAnswers)
		}
		answer.At = timeOrNow(answer.At)
		r.summary.Answers = append(r.summary.Answers, answer)
		return errors.Join(r.saveLocked(), r.syncLocked())
	})
}
