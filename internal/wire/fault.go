package wire

import (
	"errors"
	"fmt"
)

// A FaultKind says why a call failed, for callers that branch on it.
type FaultKind string

// The kinds of [Fault].
const (
	FaultInternal  FaultKind = "internal"
	FaultTooLarge  FaultKind = "too_large"
	FaultInput     FaultKind = "input"     // the arguments make no sense
	FaultTarget    FaultKind = "target"    // the control is missing, ambiguous, disabled or did not respond
	FaultCovered   FaultKind = "covered"   // something lies over the control, so it was not pressed
	FaultStale     FaultKind = "stale"     // the control has left the page
	FaultForbidden FaultKind = "forbidden" // the control names a forbidden verb
	FaultBoundary  FaultKind = "boundary"  // the action led off the boundary and was stopped
	FaultOutside   FaultKind = "outside"   // the page is off the boundary, so it cannot be read or used
	FaultDialog    FaultKind = "dialog"    // a JavaScript dialog is waiting for an answer
	FaultPage      FaultKind = "page"      // the page hung, crashed or did not load
	FaultEgress    FaultKind = "egress"    // the egress rules refused the address
	FaultNetwork   FaultKind = "network"   // unknown host, refused connection or bad certificate
	FaultSandbox   FaultKind = "sandbox"   // Chromium's own sandbox cannot start
	FaultGone      FaultKind = "gone"      // the browser has exited
)

// A Remedy is what would help after a [Fault] or a [Note]. The engine does not know who
// drives it, so each front end words a remedy for its own user, or leaves it out.
type Remedy string

// The remedies.
const (
	RemedyRead         Remedy = "read"          // read the page again
	RemedyReadWithin   Remedy = "read-within"   // read what the control holds
	RemedyReadErrors   Remedy = "read-errors"   // read the page's validation errors
	RemedyLook         Remedy = "look"          // take a picture
	RemedyWait         Remedy = "wait"          // wait longer
	RemedyAnswerDialog Remedy = "answer-dialog" // answer the open dialog
	RemedyDismiss      Remedy = "dismiss"       // answer the open dialog with no
	RemedyFill         Remedy = "fill"          // give the control a value
	RemedyFillSeveral  Remedy = "fill-several"  // give each of several controls its own value
	RemedyPressKey     Remedy = "press-key"     // press a key
	RemedyUpload       Remedy = "upload"        // give the control a file
	RemedyNavigate     Remedy = "navigate"      // open an address
	RemedySwitchTab    Remedy = "switch-tab"    // make another tab current
	RemedyCloseTab     Remedy = "close-tab"     // close a tab
	RemedyEndSession   Remedy = "end-session"   // close the browser
)

// A Fault is an error that crossed the link. Its message gives the cause, may quote page text, and names no tool.
type Fault struct {
	Kind    FaultKind `json:"kind"`
	Message string    `json:"message"`
	Remedy  Remedy    `json:"remedy,omitempty"`
}

// Faultf formats a [Fault].
func Faultf(kind FaultKind, format string, args ...any) *Fault {
	return &Fault{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string { return f.Message }

// With returns a copy of the fault that has this remedy.
func (f *Fault) With(remedy Remedy) *Fault {
	return &Fault{Kind: f.Kind, Message: f.Message, Remedy: remedy}
}

// RemedyOf returns the remedy of the fault in err, or "".
func RemedyOf(err error) Remedy {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Remedy
	}
	return ""
}

// asFault keeps err's whole message, and the kind and remedy of any fault it wraps. Nil gives nil.
func asFault(err error) *Fault {
	if err == nil {
		return nil
	}
	return &Fault{Kind: KindOf(err), Message: err.Error(), Remedy: RemedyOf(err)}
}

// KindOf returns the kind of the fault in err, [FaultInternal] for any other error, and "" for nil.
func KindOf(err error) FaultKind {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Kind
	}
	if err == nil {
		return ""
	}
	return FaultInternal
}
