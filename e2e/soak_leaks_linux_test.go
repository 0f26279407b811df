package e2e

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// soakStatus reads a figure of /proc/PID/status, such as "RssAnon", in MB.
func soakStatus(t testing.TB, pid int, name string) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	harness.Check(t, err)
	kilobytes, err := strconv.Atoi(regexp.MustCompile(name + `:\s+(\d+)`).FindStringSubmatch(string(status))[1])
	harness.Check(t, err)
	return kilobytes >> 10
}

func (s *soakServer) descriptors() int {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.Server.PID))
	harness.Check(s.T, err)
	return len(open)
}

// strandedGoroutines ends the server with a dump, and returns the goroutines in it that belong to a session.
func (s *soakServer) strandedGoroutines() (stranded []string, all int) {
	s.Server.Signal(syscall.SIGQUIT)
	ofSession := regexp.MustCompile(`theseus/(internal/(session|host|wire|run)|sandbox)|yamux|persistConn`)
	for stack := range strings.SplitSeq(s.Server.Wait().Stderr, "\n\n") {
		if strings.HasPrefix(stack, "goroutine ") {
			if all++; ofSession.MatchString(stack) {
				stranded = append(stranded, stack)
			}
		}
	}
	return stranded, all
}

// A footprint is what the server holds. Its memory is in MB.
type footprint struct{ descriptors, liveHeap, resident int }

var collection = regexp.MustCompile(`\d+->\d+->(\d+) MB`)

// footprint needs GODEBUG=gctrace=1. The live heap is the least of the last few, since a session was under way at each.
func (s *soakServer) footprint() footprint {
	now := footprint{descriptors: s.descriptors(), resident: soakStatus(s.T, s.Server.PID, "RssAnon")}
	collections := collection.FindAllStringSubmatch(s.Server.Stderr(), -1)
	for i, found := range collections[max(0, len(collections)-5):] {
		if live, _ := strconv.Atoi(found[1]); i == 0 || live < now.liveHeap {
			now.liveHeap = live
		}
	}
	return now
}

func TestSoakSessionsInARow(t *testing.T) {
	t.Parallel()
	const allowedGrowthMB = 16
	sessions := soakSize(4, 300)
	s := newSoakServer(t, nil, "GODEBUG=gctrace=1")
	var early footprint
	for i := 1; i <= sessions; i++ {
		harness.Check(t, s.order())
		if i == (sessions+3)/4 { // the heap has found its size by now
			early = s.footprint()
		}
		if i%50 == 0 {
			t.Logf("after %d sessions: %+v", i, s.footprint())
		}
	}
	s.checkAftermath()
	s.checkNoSocketLeft()
	harness.Eventually(t, "the descriptors to close", func() bool { return s.descriptors() <= early.descriptors })
	// The runtime rounds the heap down to whole MB, so a step of one means nothing.
	if late := s.footprint(); late.resident > early.resident+max(allowedGrowthMB, early.resident/4) || *fullSoak && late.liveHeap > early.liveHeap+1 {
		t.Errorf("memory grew from %+v to %+v", early, late)
	}
	stranded, all := s.strandedGoroutines()
	if t.Logf("%d goroutines at the end", all); len(stranded) > 0 || all == 0 {
		t.Errorf("%d goroutines outlived their sessions:\n%.4000s", len(stranded), strings.Join(stranded, "\n\n"))
	}
}

func TestSoakSessionsAtOnce(t *testing.T) {
	servers := make([]*soakServer, soakSize(3, 20))
	for i := range servers {
		servers[i] = newSoakServer(t, nil)
	}
	began := time.Now()
	var started sync.WaitGroup
	for _, s := range servers {
		started.Go(func() {
			if result, err := s.attempt("session_start", harness.StartArgs(s.site.URL+"/shop", "Order placed")); err != nil || result.Failed {
				t.Errorf("%s %v", result.Text, err)
			}
		})
	}
	started.Wait()
	t.Logf("%d sessions up in %v", len(servers), time.Since(began).Round(time.Millisecond))
	for _, s := range servers {
		s.Click("Order")
	}
	for _, s := range servers {
		if runs := s.checkAftermath(); len(runs) != 2 || *runs[1].Summary.BlockedWrites != 1 {
			t.Errorf("got %d runs, the first %+v", len(runs), runs[len(runs)-1].Summary)
		}
		s.checkNoSocketLeft()
	}
}

func TestSoakAHeldUploadStaysOutOfMemory(t *testing.T) {
	t.Parallel()
	limitMB := 100
	if built, err := buildinfo.ReadFile(harness.Binary(t)); err == nil && slices.Contains(built.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		limitMB *= 3 // the race detector shadows every byte
	}
	megabytes := soakSize(128, 1024)
	site := harness.ServeTLS(t, harness.Routes{"/": fmt.Sprintf(`<button onclick="send()">Send</button><p id="out"></p><script>
		function send() {
			let left = %d;
			const body = new ReadableStream({pull: (stream) => left-- ? stream.enqueue(new Uint8Array(1 << 20)) : stream.close()});
			fetch('/upload', {method: 'POST', body, duplex: 'half'}).then((r) => out.textContent = 'Answered ' + r.status);
		}</script>`, megabytes)})
	c := harness.New(t, "THESEUS_CA_FILE="+site.CAFile).Connect()
	c.Start(site.URL, "Answered 200")
	processes, err := soakDocker("top", soakContainers(t, c.Server)[0], "-o", "pid,comm")
	harness.Check(t, err)
	engine, _ := strconv.Atoi(regexp.MustCompile(`(?m)^(\d+)\s+theseus`).FindStringSubmatch(processes)[1])
	before := soakStatus(t, engine, "VmHWM")
	c.Click("Send")
	for range 20 {
		if !c.Try("wait_for", harness.Args{"description": `"Answered 200"`}).Failed {
			break
		}
	}
	peak := soakStatus(t, engine, "VmHWM")
	t.Logf("holding %d MB took the engine from %d MB to %d MB", megabytes, before, peak)
	if writes := c.Writes(); len(writes) != 1 || writes[0].BodySize != int64(megabytes)<<20 || peak > limitMB || len(site.Writes()) > 0 {
		t.Errorf("recorded %+v, the site got %v", writes, site.Writes())
	}
}
