//go:build unix

package record

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A limit on file sizes cuts a write short as a full disk does, and needs no root.
func TestFilesParseWhenTheDiskIsFull(t *testing.T) {
	run := newRun(t)
	var before syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	check(t, run.AddCall(Call{Tool: "note"}))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: before.Max}))
	err := run.AddCall(Call{Tool: "note", Result: strings.Repeat("long ", 400)})
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
	if err == nil || err.Error() != "write trace.jsonl: file too large" {
		t.Fatalf("past the limit: %v", err)
	}
	check(t, run.AddCall(Call{Tool: "note"}))

	// With its place taken, no new summary can be written beside the old one.
	check(t, os.MkdirAll(filepath.Join(run.Dir(), SummaryFile+".next", "taken"), 0o700))
	_, err = run.Finish(OutcomeEnded, "")
	check(t, err)

	stored := reopen(t, run)
	calls, err := stored.Calls()
	check(t, err)
	if len(calls) != 2 || calls[1].Number != 2 || stored.Summary.Outcome != OutcomeEnded ||
		len(stored.Summary.Notes) != 1 {
		t.Errorf("calls %+v, summary %+v", calls, stored.Summary)
	}
}

func TestDiskErrorsNameNoFolder(t *testing.T) {
	run := newRun(t)
	check(t, os.RemoveAll(run.Dir()))
	check(t, os.WriteFile(run.Dir(), nil, 0o600))
	_, createErr := Create(filepath.Join(run.Dir(), "runs"))
	_, screenshotErr := run.SaveScreenshot([]byte("a"), "image/png")
	_, _, downloadErr := run.SaveDownload("a.txt", strings.NewReader("a"))
	_, finishErr := run.Finish(OutcomeEnded, "")
	for _, err := range []error{createErr, screenshotErr, downloadErr, finishErr} {
		if err == nil || !strings.Contains(err.Error(), "not a directory") ||
			strings.Contains(err.Error(), filepath.Dir(run.Dir())) {
			t.Errorf("got %v, want the cause without the folder", err)
		}
	}
}
