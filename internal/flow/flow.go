// Package flow is the file format of a flow: a start URL, steps that name
// controls by role and name, and a criterion or the writes that the steps must attempt.
// [Load] reads one and [Flow.Marshal] writes one.
package flow

import (
	"time"

	"github.com/theseus/theseus/internal/verdict"
)

// Format is the version of the file format that this package reads and writes.
const Format = 1

// DefaultTimeout is how long a step waits for its control or text.
const DefaultTimeout = 8 * time.Second

// A Flow is one path through a site. Its start URL, phrases, targets, step texts
// and writes' values are templates: pass text from a page through [Literal], and see [Flow.Bind].
type Flow struct {
	// File is where the flow was read from.
	File string
	// Name defaults to the file's name.
	Name     string
	StartURL string
	// Device is the name of a preset, or "" for the session's own.
	Device string
	// Criterion is what the page must show after the last step. It may be empty if Writes is not.
	Criterion verdict.Criterion
	Variables []Variable
	Steps     []Step
	Writes    []Write

	// StartLine and CriterionLine say where in File those keys stand.
	StartLine, DeviceLine, CriterionLine int

	// typed has the template that stands for each value typed in a recorded run, by its number.
	typed map[int]string
}

// ExpectText adds to the criterion that the page shows text, which is no template.
func (f *Flow) ExpectText(text string) {
	f.Criterion = append(f.Criterion, verdict.Shows(Literal(text))...)
}

// A Variable declares a name that templates use as ${NAME}.
type Variable struct {
	Name string
	// Default is nil when the value must be given.
	Default *string
	// About is written beside the variable as a comment.
	About string
}
