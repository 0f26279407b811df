package browser

import (
	"context"
	"time"

	"github.com/theseus/theseus/engine/internal/cover"
	"github.com/theseus/theseus/internal/wire"
)

// frameCoverTimeout keeps a busy page from holding up the rest of what a watcher is told.
const frameCoverTimeout = 3 * time.Second

// coverSecrets has every later picture show none of the host's secrets.
func (s *screen) coverSecrets() {
	s.cover.Store(cover.New(func(ctx context.Context, texts []string) ([][]wire.Span, error) {
		return wire.FindSecrets.Call(ctx, s.link, texts)
	}))
}

func coverTab(t *tab) cover.Tab {
	sessions := t.sessions()
	return cover.Tab{Top: sessions[0], Remote: sessions[1:]}
}

// covered returns the picture that take makes of a tab, without the secrets. Every picture must come through
// here or through coveredFrame.
func (s *screen) covered(ctx context.Context, t *tab, fullPage bool, take func() ([]byte, error)) ([]byte, error) {
	secrets := s.cover.Load()
	if secrets == nil {
		return take()
	}
	ctx, cancel := t.withHangLimit(ctx)
	defer cancel()
	return secrets.Picture(ctx, coverTab(t), fullPage, take)
}

// coveredFrame returns a frame of the film without the secrets, or nil if the page cannot say yet where they are.
func (s *screen) coveredFrame(ctx context.Context, t *tab, frame *wire.ScreenFrame) *wire.ScreenFrame {
	secrets := s.cover.Load()
	if secrets == nil {
		return frame
	}
	if s.dialogs.shown() != nil { // the page answers nothing until it is closed
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, frameCoverTimeout)
	defer cancel()
	picture, err := secrets.Frame(ctx, coverTab(t), frame.JPEG)
	if err != nil {
		time.AfterFunc(frameInterval, s.waits.wake) // the page may paint nothing more, so this frame is tried again
		return nil
	}
	covered := *frame
	covered.JPEG = picture
	return &covered
}
