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
	FaultTarget    FaultKind = "target"    // the control is missing, ambiguous, covered or did not respond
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

// A Fault is an error that crossed the link. Its message is written for the
// agent: the cause, then what to try. It may quote page text.
type Fault struct {
	Kind    FaultKind `json:"kind"`
	Message string    `json:"message"`
}

// Faultf formats a [Fault].
func Faultf(kind FaultKind, format string, args ...any) *Fault {
	return &Fault{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string { return f.Message }

// asFault keeps err's whole message and the kind of any fault it wraps. Nil gives nil.
func asFault(err error) *Fault {
	if err == nil {
		return nil
	}
	return &Fault{Kind: KindOf(err), Message: err.Error()}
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
