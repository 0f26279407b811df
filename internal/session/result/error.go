package result

import "github.com/theseus/theseus/internal/wire"

// The remedies for the faults that a session finds itself, besides those of package wire.
const (
	RemedyChoose     wire.Remedy = "choose"      // say which of several controls is meant
	RemedyPressOther wire.Remedy = "press-other" // send the form by another button, or by a key
	RemedyGoOn       wire.Remedy = "go-on"       // keep working toward the criterion, or give up
	RemedySummary    wire.Remedy = "summary"     // fetch the summary of the run that has ended
	RemedyStart      wire.Remedy = "start"       // start a session first
	RemedyStartAgain wire.Remedy = "start-again" // try the start again shortly
	RemedyEndFirst   wire.Remedy = "end-first"   // end the running session first
)

// An Error is a fault whose message is safe to show: any page text in it is masked, quoted and cut.
// What comes from the engine is a bare [*wire.Fault] until it has been made so.
type Error struct {
	*wire.Fault
	// Ends is set when the fault ends the run.
	Ends Ending
}

// Errorf formats an [Error]. The caller makes page text safe.
func Errorf(kind wire.FaultKind, format string, args ...any) *Error {
	return &Error{Fault: wire.Faultf(kind, format, args...)}
}

// With returns a copy of the error that has this remedy.
func (e *Error) With(remedy wire.Remedy) *Error {
	return &Error{Fault: e.Fault.With(remedy), Ends: e.Ends}
}

func (e *Error) Unwrap() error { return e.Fault }
