package session

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/wire"
)

// maxMessage is how many characters of a message that quotes the page are kept.
const maxMessage = 700

// A trustedError is one that this package wrote, with any page text in it already made safe.
type trustedError struct{ *wire.Fault }

func (e trustedError) Unwrap() error { return e.Fault }

func failf(kind wire.FaultKind, format string, args ...any) error {
	return trustedError{wire.Faultf(kind, format, args...)}
}

// distrust makes an error of the engine's safe to show. Only the given control numbers may stand in it.
func (s *Session) distrust(err error, numbers ...int) error {
	if _, trusted := errors.AsType[trustedError](err); trusted || wire.KindOf(err) == "" || wire.KindOf(err) == wire.FaultInternal {
		return err
	}
	return failf(wire.KindOf(err), "%s", s.quoted(err.Error(), numbers...))
}

// quoted makes safe a message that quotes the page. A long one loses its middle, since its end says what to do.
func (s *Session) quoted(message string, numbers ...int) string {
	text := []rune(view.SafeBut(s.mask(message), func(word string) bool {
		number, err := strconv.Atoi(word)
		return err == nil && number > 0 && slices.Contains(numbers, number)
	}))
	if len(text) > maxMessage {
		return string(text[:maxMessage*2/3]) + " … " + string(text[len(text)-maxMessage/3:])
	}
	return string(text)
}

// explain gives an error as one line for the agent.
func (s *Session) explain(err error) string {
	if trusted, ok := errors.AsType[trustedError](err); ok {
		return trusted.Message
	}
	outcome, _ := s.ending()
	switch cutShort := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, wire.ErrClosed); {
	case cutShort && outcome != "":
		return "the call was cut short by the end of the run"
	case errors.Is(err, context.Canceled):
		return "the call was cancelled, and may have been done in part"
	case errors.Is(err, context.DeadlineExceeded):
		return "the call ran out of time, and may have been done in part; call read_page to see where the page is"
	}
	return s.quoted(err.Error())
}
