package session

import (
	"context"

	"github.com/theseus/theseus/internal/wire"
)

// Perform is now [Session.PassGesture].
func (s *Session) Perform(ctx context.Context, gesture wire.Gesture) (*wire.Menu, error) {
	return s.PassGesture(ctx, gesture)
}
