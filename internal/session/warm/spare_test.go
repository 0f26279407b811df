package warm

import (
	"context"
	"errors"
	"testing"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/enginetest"
	"github.com/theseus/theseus/sandbox"
)

var errStartedCold = errors.New("started cold")

// spareOf returns a spare that would start this engine ahead.
func spareOf(engine *enginetest.Engine) *Spare {
	return newSpare(func(_ context.Context, config sandbox.Config) (session.Sandbox, error) {
		if config.Image == cold.Image {
			return nil, errStartedCold
		}
		return engine, nil
	}, sandbox.Config{})
}

func TestASpareServesOneSession(t *testing.T) {
	engine := enginetest.New(t)
	spare := spareOf(engine)
	spare.Start(t.Context())
	if taken, err := spare.Take(t.Context(), cold); taken != engine || err != nil {
		t.Fatalf("took %v and %v", taken, err)
	}
	spare.Close()
	select {
	case <-engine.Link().Done():
		t.Error("closing the spare ended a session's sandbox")
	default:
	}
	if _, err := spare.Take(t.Context(), cold); !errors.Is(err, errStartedCold) {
		t.Errorf("a second session got %v", err)
	}
}

func TestASpareThatDiedOrNeverStartedIsNotGiven(t *testing.T) {
	engine := enginetest.New(t)
	_ = engine.Close()
	<-engine.Link().Done()
	died, unstarted := spareOf(engine), spareOf(enginetest.New(t))
	died.Start(t.Context())
	for _, spare := range []*Spare{died, unstarted} {
		if _, err := spare.Take(t.Context(), cold); !errors.Is(err, errStartedCold) {
			t.Errorf("got %v", err)
		}
	}
}

func TestASpareThatNobodyTookIsClosed(t *testing.T) {
	engine := enginetest.New(t)
	spare := spareOf(engine)
	spare.Start(t.Context())
	spare.Close()
	<-engine.Link().Done()
}
