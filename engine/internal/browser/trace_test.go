package browser

import (
	"testing"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

func TestATraceKeepsToItsSizeAndToItsLastFrame(t *testing.T) {
	trace := &tracer{running: true}
	picture, last := make([]byte, 1<<20), []byte("last")
	for range 200 {
		trace.addFrameLocked(picture, 0)
	}
	trace.addFrameLocked(last, 0)
	for range 40 {
		trace.addLocked(wire.TraceEntry{Exchange: &wire.TraceExchange{Response: wire.TraceMessage{Body: picture}}})
	}
	if got := trace.frames[len(trace.frames)-1].Frame.JPEG; string(got) != string(last) || len(trace.frames) < 10 {
		t.Errorf("%d frames are left, and the last has %d bytes", len(trace.frames), len(got))
	}
	if encoded := trace.frameBytes*4/3 + trace.lineBytes; encoded > wire.MaxTraceBytes || !trace.full {
		t.Errorf("the trace takes %d bytes; full = %v", encoded, trace.full)
	}
}

func TestOfFramesCloseTogetherTheLastIsKept(t *testing.T) {
	trace := &tracer{running: true}
	for _, picture := range []string{"one", "two", "three"} {
		trace.addFrameLocked([]byte(picture), time.Hour)
	}
	if len(trace.frames) != 1 || string(trace.frames[0].Frame.JPEG) != "three" || trace.frameBytes != len("three") {
		t.Errorf("frames = %+v", trace.frames)
	}
}
