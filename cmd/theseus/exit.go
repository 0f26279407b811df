package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/theseus/theseus/internal/text/termsafe"
)

const (
	exitPassed      = 0
	exitFailed      = 1
	exitCouldNotRun = 2
)

// A failure is the verdict of a command that did run: a flow failed, a check found a problem.
// Any other error means that it could not run.
type failure struct{ error }

// failed returns an error that exits with status 1.
func failed(format string, args ...any) error {
	return failure{fmt.Errorf(format, args...)}
}

// A hinter is an error that knows the next step for a person.
type hinter interface {
	error
	Hint() string
}

type hintedError struct {
	error
	hint string
}

func (e hintedError) Hint() string  { return e.hint }
func (e hintedError) Unwrap() error { return e.error }

// withHint adds a line that says what to do about err.
func withHint(err error, hint string) error {
	return hintedError{err, hint}
}

// exitCode reports err, if any, and returns the status the process ends with.
func exitCode(err error, stderr io.Writer) int {
	if err == nil {
		return exitPassed
	}
	fmt.Fprintln(stderr, "theseus:", termsafe.Text(err.Error()))
	if hinted, ok := errors.AsType[hinter](err); ok && hinted.Hint() != "" {
		fmt.Fprintln(stderr, "hint:", termsafe.Text(hinted.Hint()))
	}
	if errors.As(err, &failure{}) {
		return exitFailed
	}
	return exitCouldNotRun
}
