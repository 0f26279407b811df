package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

// megabytesOf reads one figure, such as Rss or Pss, of a process's memory.
func megabytesOf(b *testing.B, pid any, figure string) float64 {
	b.Helper()
	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%v/smaps_rollup", pid))
	harness.Check(b, err)
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(figure + `:\s+(\d+)`).FindSubmatch(rollup)[1]), 64)
	harness.Check(b, err)
	return kilobytes / 1024
}

// BenchmarkMemory gives an idle server's resident memory, and what Docker charges a session on a small page.
func BenchmarkMemory(b *testing.B) {
	site := harness.Serve(b, harness.Routes{"/": "<h1>Shop</h1>"})
	for b.Loop() {
		client := harness.New(b).Connect()
		client.Call("session_status", nil)
		b.ReportMetric(megabytesOf(b, client.Server.PID, "Rss"), "MB-idle")
		client.Start(site.URL, "Never shown")
		client.Read()
		usage := sandboxDocker(b, "stats", "--no-stream", "--format", "{{.MemUsage}}", sandboxContainer(b, client))
		container, err := strconv.ParseFloat(regexp.MustCompile(`^[\d.]+`).FindString(usage), 64)
		harness.Check(b, err)
		b.ReportMetric(container+megabytesOf(b, client.Server.PID, "Rss"), "MB-session")
		client.Hangup()
	}
}
