package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/theseus/theseus/engine"
	"github.com/theseus/theseus/internal/wire"
)

// patience is generous: no test here measures time.
const patience = time.Minute

// baseImage keeps the tests from asking a registry, unless told to.
var baseImage = cmp.Or(os.Getenv("THESEUS_BASE_IMAGE"), "none")

// TestMain lets the test binary be its own engine, as the real one is.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "engine" {
		if err := engine.Main(os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2) //nolint:forbidigo // this is the engine's main
		}
		return
	}
	m.Run()
}

func start(tb testing.TB, config Config) *Sandbox {
	tb.Helper()
	config.BaseImage = baseImage
	s, err := Start(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { closeAndWait(tb, s) })
	return s
}

func closeAndWait(tb testing.TB, s *Sandbox) {
	tb.Helper()
	_ = s.Close()
	if !s.gone.await(patience) {
		tb.Error("the sandbox outlived its link")
	}
}

// roundTrip asks for something that no engine serves, which takes a live one to refuse.
func roundTrip(tb testing.TB, s *Sandbox) {
	tb.Helper()
	_, err := wire.Method[wire.None, wire.None]("nothing").Call(tb.Context(), s.Link(), wire.None{})
	if err == nil || err.Error() != `nothing serves "nothing"` {
		tb.Fatalf("the engine answered %v", err)
	}
}

func BenchmarkStart(b *testing.B) {
	configs := map[string]Config{
		"socket": {Link: linkSocket}, "attach": {Link: linkAttach}, "process": {Runtime: "process"},
	}
	for name, config := range configs {
		b.Run(name, func(b *testing.B) {
			closeAndWait(b, start(b, config)) // builds the image
			for b.Loop() {
				s := start(b, config)
				roundTrip(b, s)
				b.StopTimer()
				closeAndWait(b, s)
				b.StartTimer()
			}
		})
	}
}
