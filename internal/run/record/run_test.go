package record

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/redact"
)

func newRun(t *testing.T) *Run {
	t.Helper()
	run, err := Create(filepath.Join(t.TempDir(), "runs"))
	check(t, err)
	t.Cleanup(func() { _ = run.Discard() })
	return run
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reopen(t *testing.T, run *Run) *Stored {
	t.Helper()
	stored, err := Open(filepath.Dir(run.Dir()), "last")
	check(t, err)
	return stored
}

func TestRunIsRedactedAndPrivate(t *testing.T) {
	run := newRun(t)
	check(t, run.Update(func(s *Summary) { s.StartURL = "https://ada:zq-one@shop.example/?code=zq-two" }))
	args := map[string]any{"fields": []map[string]any{{"label": "Name", "value": "zq-three"},
		{"index": 2, "value": "{{secret:PW}}"}}}
	check(t, run.AddCall(Call{Tool: "fill", Args: args, Result: "'zq-three' did not stick"}))
	check(t, run.AddCall(Call{Tool: "dialog", Args: map[string]any{"text": "zq-four"},
		URL: "https://shop.example/?q=zq-three"}))
	check(t, run.AddCall(Call{Tool: "press_key", Args: map[string]any{"key": "ž"}}))
	check(t, run.AddCall(Call{Tool: "navigate", Args: map[string]any{"url": "/?token=zq-five"},
		Control: &Control{Name: "zq-four"}}))
	run.AddRefusal("boundary", "stopped https://x.example/?session=zq-six")
	_, err := run.SaveScreenshot([]byte("png"), "image/png")
	check(t, err)
	_, err = run.Finish(OutcomeGaveUp, "zq-three was refused")
	check(t, err)

	check(t, filepath.Walk(filepath.Dir(run.Dir()), func(path string, info fs.FileInfo, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "zq-") || strings.Contains(string(data), "ž") {
			t.Errorf("%s holds a marker: %s", path, data)
		}
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	calls, err := reopen(t, run).Calls()
	check(t, err)
	line, _ := encode(calls[0].Args, "")
	if want := `{"fields":[{"label":"Name","value_length":8,"value_typed":1},{"index":2,"value":"{{secret:PW}}"}]}` + "\n"; string(line) != want {
		t.Errorf("args = %s, want %s", line, want)
	}
	if calls[3].Number != 3 || calls[3].At.IsZero() || calls[3].Control.Name != redact.Placeholder(2) {
		t.Errorf("last call = %+v", calls[3])
	}
}

func TestKilledRunReadsInterrupted(t *testing.T) {
	run := newRun(t)
	check(t, run.AddWrite(Write{Write: traffic.Write{Method: "POST", Sent: true}}))
	if !reopen(t, run).Live {
		t.Error("a run being written is not live")
	}
	check(t, run.whileOpen(run.closeLocked)) // what the system does for a killed process
	if got := reopen(t, run); got.Live || got.Summary.Outcome != OutcomeInterrupted || got.Summary.DryRun {
		t.Errorf("got %+v", got)
	}
}

func TestWritesAreCountedPastTheList(t *testing.T) {
	run := newRun(t)
	for i := range MaxListedWrites + 2 {
		check(t, run.AddWrite(Write{Background: i == 0, Write: traffic.Write{Method: "POST"}}))
	}
	summary, err := run.Finish(OutcomePassed, "", CaveatSimulated)
	check(t, err)
	writes, err := reopen(t, run).Writes()
	check(t, err)
	if len(writes) != MaxListedWrites || *summary.BlockedWrites != MaxListedWrites+2 ||
		summary.BackgroundWrites != 1 || !summary.DryRun {
		t.Errorf("%d listed, summary %+v", len(writes), summary)
	}
	if again, _ := run.Finish(OutcomeError, "late"); again.Outcome != OutcomePassed ||
		!errors.Is(run.AddCall(Call{}), errFinished) {
		t.Errorf("a finished run changed: %+v", again)
	}
}

func TestLiveWritesAreNotCounted(t *testing.T) {
	run := newRun(t)
	check(t, run.WritesAreLive())
	check(t, run.AddWrite(Write{Write: traffic.Write{Sent: true}}))
	if got := reopen(t, run).Summary; got.DryRun || got.BlockedWrites != nil || got.AllowedWrites != nil {
		t.Errorf("got %+v", got)
	}
}

func TestRefusalsAreFolded(t *testing.T) {
	run := newRun(t)
	for i := range 2 * maxRefusals {
		run.AddRefusal("egress", "same")
		run.AddRefusal("egress", strings.Repeat("x", i))
	}
	if got := run.Summary(); len(got.Refusals) != maxRefusals || got.Refusals[0].Count != 2*maxRefusals ||
		len(got.Notes) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestDownloadNames(t *testing.T) {
	run := newRun(t)
	for _, tt := range [][2]string{
		{"report.pdf", "report.pdf"}, {"report.pdf", "report-2.pdf"}, {"../../.bashrc", "bashrc"},
		{`..\..\NUL.txt`, "download-NUL.txt"},
		{"..", "download"}, {"-rf $(x)\n\u202egpj.exe", "rf___x___gpj.exe"}, {"請求書.csv", "請求書.csv"},
		{strings.Repeat("é", 300) + ".zip", strings.Repeat("é", 50) + ".zip"},
	} {
		name, size, err := run.SaveDownload(tt[0], strings.NewReader("data"))
		if err != nil || size != 4 || name != "downloads/"+tt[1] {
			t.Errorf("SaveDownload(%q) = %q, %d, %v; want %q", tt[0], name, size, err, tt[1])
		}
	}
}

func TestDownloadOverTheLimitIsNotKept(t *testing.T) {
	run := newRun(t)
	run.downloads.bytes = maxRunDownloadBytes - 10
	if _, _, err := run.SaveDownload("big", strings.NewReader("eleven byte")); err == nil ||
		!strings.Contains(err.Error(), "limit") {
		t.Errorf("err = %v", err)
	}
	if entries, _ := os.ReadDir(filepath.Join(run.Dir(), downloadsDir)); len(entries) != 0 {
		t.Errorf("left %v", entries)
	}
	_, _, err := run.SaveDownload("fits", io.LimitReader(strings.NewReader("eleven byte"), 10))
	check(t, err)
	if _, _, err := run.SaveDownload("more", strings.NewReader("")); err == nil {
		t.Error("a full run took another download")
	}
}
