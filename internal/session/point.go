package session

import (
	"context"
	"slices"

	"github.com/theseus/theseus/internal/page/outline"
)

// maxPointed bounds the numbered texts that a session remembers for its trace.
const maxPointed = 50

// PointAt numbers the elements whose whole text is the given one, controls or not. It uses no turn.
func (s *Session) PointAt(ctx context.Context, text string) (found []outline.Control, err error) {
	err = s.outOfTurn(ctx, func(ctx context.Context) error {
		now, err := s.read(ctx, 0)
		if err == nil {
			found, err = s.numberText(ctx, now, text)
		}
		return err
	})
	return found, err
}

// rememberPointed keeps what one search numbered, which no read of the page lists.
func (s *Session) rememberPointed(found []outline.Control) {
	s.pointed = append(s.pointed[max(0, len(s.pointed)-maxPointed):], &outline.Page{Controls: found})
}

// listing returns the page as last read, or else the search, that holds a control. It is nil if none does.
func (s *Session) listing(index int) *outline.Page {
	if s.seen != nil && s.seen.Page.Control(index) != nil {
		return s.seen.Page
	}
	for _, search := range slices.Backward(s.pointed) {
		if search.Control(index) != nil {
			return search
		}
	}
	return nil
}
