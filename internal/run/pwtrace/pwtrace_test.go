package pwtrace

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

var start = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func at(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }

func write(t *testing.T, tail string, entries ...wire.TraceEntry) (read func(name string) string) {
	t.Helper()
	var stream, out bytes.Buffer
	for _, entry := range entries {
		if err := json.NewEncoder(&stream).Encode(entry); err != nil {
			t.Fatal(err)
		}
	}
	stream.WriteString(tail)
	session := Session{Start: start, Width: 800, Height: 600, Actions: []Action{
		{Tool: "click", Start: at(2), End: at(4)},
		{Tool: "fill", Start: at(6), End: at(7), Failed: true, Result: "it is covered"},
	}}
	if err := Write(&out, session, &stream); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return func(name string) string {
		data, err := fs.ReadFile(archive, name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
}

func all(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func TestEachActionShowsTheFrameOfItsTime(t *testing.T) {
	read := write(t, "",
		wire.TraceEntry{At: at(1), Frame: &wire.TraceFrame{JPEG: []byte("one")}},
		wire.TraceEntry{At: at(3), Frame: &wire.TraceFrame{JPEG: []byte("two")}})
	events := read("trace.trace")
	got := strings.Join(all(`(base64,\w+|"html":\[\[\d+,\d+\]\])`, events), " ")
	if want := `base64,b25l base64,dHdv "html":[[1,2]] "html":[[2,2]]`; got != want {
		t.Errorf("snapshots = %s, want %s", got, want)
	}
	if frames := all(`"sha1":"([^"]+)"`, events); len(frames) != 2 || read("resources/"+frames[1]) != "two" {
		t.Errorf("frames = %q", frames)
	}
	if !strings.Contains(events, `"error":{"message":"it is covered"`) {
		t.Errorf("the failed action has no error:\n%s", events)
	}
}

func TestBodiesAreStored(t *testing.T) {
	read := write(t, "", wire.TraceEntry{At: at(3), Exchange: &wire.TraceExchange{
		Method: "POST", URL: "http://shop.test/orders?a=1", Status: 200,
		Request:  wire.TraceMessage{Body: []byte("qty=1")},
		Response: wire.TraceMessage{Body: []byte("{}"), Headers: map[string]string{"x-theseus": "faked"}},
	}})
	network := read("trace.network")
	bodies := all(`"_sha1":"([^"]+)"`, network)
	if len(bodies) != 2 || read("resources/"+bodies[0]) != "qty=1" || read("resources/"+bodies[1]) != "{}" ||
		!strings.Contains(network, `"_wasFulfilled":true`) {
		t.Errorf("network:\n%s", network)
	}
}

func TestAnIncompleteTraceKeepsItsStartAndSaysSo(t *testing.T) {
	for name, tail := range map[string]string{
		"ended early": "", "cut": `{"at":"20`, "full": `{"full":true}`, "endless line": strings.Repeat("x", maxEntryBytes+1),
	} {
		events := write(t, tail, wire.TraceEntry{At: at(1), Frame: &wire.TraceFrame{JPEG: []byte("one")}})("trace.trace")
		for _, want := range []string{"screencast-frame", `"method":"fill"`, "trace is incomplete"} {
			if !strings.Contains(events, want) {
				t.Errorf("%s: no %s in the trace", name, want)
			}
		}
	}
}
