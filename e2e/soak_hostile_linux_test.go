package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

// soakRaw is a route that takes over its connection.
func soakRaw(misbehave func(io.ReadWriter)) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer conn.Close()
			misbehave(conn)
		}
	}
}

func soakStream(head, chunk string) http.HandlerFunc {
	return soakRaw(func(conn io.ReadWriter) {
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n"+head)
		soakEndless(conn, strings.Repeat(chunk, 1000))
	})
}

var soakRoutes = harness.Routes{
	"/stall":   harness.Hang,
	"/garbage": soakRaw(func(conn io.ReadWriter) { _, _ = io.WriteString(conn, "\x00\xff\x1b[2J not HTTP\r\n\r\n") }),
	"/half": soakRaw(func(conn io.ReadWriter) {
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n<p>The first half")
		_, _ = io.Copy(io.Discard, conn)
	}),
	"/headers":  soakStream("", "X-More: a\r\n"),
	"/page":     soakStream("Content-Type: text/html\r\n\r\n", "<p>More and more</p>"),
	"/download": soakStream("Content-Disposition: attachment\r\n\r\n", "0123456789abcdef"),
	"/events":   soakStream("Content-Type: text/event-stream\r\n\r\n", "data: a\n\n"),
}

// A hostility is what a click sets off. Those marked short run in the default suite too.
var soakHostilities = []struct {
	name, script string
	short        bool
	// told must be in one of the results that follow, in a full run, which waits long enough.
	// Only where it names memory may the run end at that limit.
	told string
}{
	{"eats memory", `const kept = []; setInterval(() => kept.push(new Uint8Array(64 << 20).fill(1)))`, true, `(?i)memory|crash`},
	{"makes blobs", `const kept = []; setInterval(() => kept.push(new Blob([new Uint8Array(32 << 20).fill(1)])))`, false, "memory_limit"},
	{"floods the console", `setInterval(() => { for (let i = 0; i < 500; i++) console.error('noise '.repeat(200)) })`, true, "noise(.|\n)*console is silenced"},
	{"floods past the silencing", `const log = console.error; setInterval(() => { for (let i = 0; i < 500; i++) log('noise '.repeat(200)) })`, false, `noise|memory_limit`},
	{"opens tabs", `setInterval(() => open('/hostile#again'), 10)`, false, `(?i)tab`},
	{"opens dialogs", `for (;;) alert('again')`, true, `(?i)dialog`},
	{"writes", `(async () => { for (;;) await Promise.all(Array.from({length: 20}, () => fetch('/orders', {method: 'POST', body: 'a'}))) })()`, true, "/orders"},
	{"loops", `for (;;) {}`, false, `(?i)loop|respond|stuck|hung|busy`},
	{"server stalls", `location = '/stall'`, true, `(?i)load|time|answer`},
	{"server stalls halfway", `location = '/half'`, false, "first half"},
	{"server sends garbage", `location = '/garbage'`, true, "no valid HTTP"},
	{"endless headers", `location = '/headers'`, false, "headers are too long"},
	{"endless page", `location = '/page'`, false, "More and more|memory_limit"},
	{"endless download", `location = '/download'`, false, `(?i)download`},
	{"endless events", `new EventSource('/events')`, false, "has settled|memory_limit"},
}

func TestSoakHostilePagesAndServers(t *testing.T) {
	t.Parallel()
	for _, hostility := range soakHostilities {
		if !hostility.short && !*fullSoak {
			continue
		}
		t.Run(hostility.name, func(t *testing.T) {
			env := []string{"THESEUS_MAX_MEMORY_MB=1024"}
			if !*fullSoak {
				env = append(env, "THESEUS_TIMEOUT_MS=4000")
			}
			s := newSoakServer(t, soakRoutes, env...)
			s.site.Handle("/hostile", `<button onclick="navigator.sendBeacon('/orders'); misbehave()">Go</button><script>
				function misbehave() {`+hostility.script+`}
				if (location.hash) misbehave()</script>`)
			s.Start(s.site.URL+"/hostile", "never shown")
			s.watchEngine()
			var told string
			var ended bool
			call := func(tool string, args harness.Args) {
				result, err := s.attempt(tool, args)
				harness.Check(t, err)
				told, ended = told+result.Text+"\n", strings.Contains(result.Text, "; run ended: ")
			}
			call("click", harness.Args{"target": "Go"})
			for until := time.Now().Add(time.Duration(soakSize(0, 10)) * time.Second); ; {
				call("wait_for", harness.Args{"description": "a moment", "ms": soakSize(300, 3000)})
				call("read_page", nil)
				if ended || time.Now().After(until) {
					break
				}
			}
			call("inspect_logs", harness.Args{"kind": "console"})
			call("screenshot", nil)
			call("navigate", harness.Args{"url": s.site.URL + "/shop"})
			if *fullSoak {
				harness.Match(t, told, hostility.told)
			}
			summary := s.checkAftermath()[1].Summary
			t.Logf("outcome %s, %d writes held, the server at %d MB", summary.Outcome, *summary.BlockedWrites, soakStatus(t, s.Server.PID, "VmHWM"))
			if outgrown := summary.Outcome == record.OutcomeMemoryLimit && strings.Contains(hostility.told, "memory"); summary.Outcome != record.OutcomeEnded && !outgrown {
				t.Errorf("the run ended as %s: %s", summary.Outcome, summary.Reason)
			}
		})
	}
}

// soakEndless writes until its reader is gone.
func soakEndless(w io.Writer, chunk string) {
	for {
		if _, err := io.WriteString(w, chunk); err != nil {
			return
		}
	}
}
