package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

// runsStore makes a run that ended the given number of days ago, and returns its ID.
func runsStore(t *testing.T, h *harness.Home, days int, startURL string) string {
	t.Helper()
	ended := time.Now().UTC().AddDate(0, 0, -days)
	id := ended.Format("20060102-150405") + "-000test"
	summary, err := json.Marshal(record.Summary{
		Format: 1, ID: id, Kind: "agent", Outcome: record.OutcomePassed, Caveats: []record.Caveat{record.CaveatSimulated},
		StartURL: startURL, StartedAt: ended, EndedAt: ended, BlockedWrites: new(2), AllowedWrites: new(0),
	})
	harness.Check(t, err)
	runsFolder(t, h, id, string(summary))
	return id
}

func runsFolder(t *testing.T, h *harness.Home, name, summary string) {
	t.Helper()
	harness.Check(t, os.MkdirAll(filepath.Join(h.RunsDir, name), 0o700))
	for file, content := range map[string]string{record.SummaryFile: summary, record.TraceFile: "",
		record.WritesFile: ""} {
		harness.Check(t, os.WriteFile(filepath.Join(h.RunsDir, name, file), []byte(content), 0o600))
	}
}

func TestRunsLists(t *testing.T) {
	t.Parallel()
	h := harness.NewWithoutImage(t)
	harness.Match(t, h.Run(0, "runs").Stderr, "No runs in")
	harness.Match(t, h.Run(0, "runs", "--json").Stdout, `^\[\]\n$`)

	old, recent := runsStore(t, h, 9, "http://old.test/"), runsStore(t, h, 1, "http://new.test/\x1b[2J\nforged")
	runsFolder(t, h, "20200101-000000-broken", "{")
	out := h.Run(0, "runs")
	harness.Match(t, out.Stdout, recent+` +agent +passed, simulated +2 held +http://new.test/\\x1b\[2J\\nforged\n`+old)
	harness.Match(t, out.Stderr, "warning: .*broken.*damaged")

	var listed []map[string]any
	harness.Check(t, json.Unmarshal([]byte(h.Run(0, "runs", "--json", "-n", "1").Stdout), &listed))
	if len(listed) != 1 || listed[0]["result"] != "passed" || listed[0]["dir"] != filepath.Join(h.RunsDir, recent) {
		t.Errorf("listed %v", listed)
	}
}

func TestRunsPruneTakesOnlyOldFinishedRuns(t *testing.T) {
	t.Parallel()
	h := harness.NewWithoutImage(t)
	old, recent := runsStore(t, h, 9, "http://old.test/"), runsStore(t, h, 1, "http://new.test/")
	runsFolder(t, h, "20200101-000000-newer", `{"format": 2}`)
	runsFolder(t, h, "holiday-photos", `{"format": 1}`)
	live, err := record.Create(h.RunsDir)
	harness.Check(t, err)
	t.Cleanup(func() { harness.Check(t, live.Discard()) })
	kept := []string{"20200101-000000-newer", filepath.Base(live.Dir()), "holiday-photos"}
	expect := func(ids ...string) {
		t.Helper()
		want := slices.Sorted(slices.Values(append(ids, kept...)))
		entries, err := os.ReadDir(h.RunsDir)
		harness.Check(t, err)
		if !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
			t.Fatalf("the folder holds %v, want %v", entries, want)
		}
	}

	for _, age := range []string{"", "7", "-1h", "1.5d", "99999999999d", "soon"} {
		harness.Match(t, h.Run(2, "runs", "prune", "--older-than="+age).Stderr, "needs an age such as")
	}
	harness.Match(t, h.Run(0, "runs", "prune", "--older-than", "1w", "--dry-run").Stdout, "^"+old+"\n$")
	expect(old, recent)
	h.Run(0, "runs", "prune", "--older-than", "7d")
	expect(recent)
	h.Run(0, "runs", "prune", "--older-than", "0s")
	expect()
}

func TestRunsPruneCoversAServersUsers(t *testing.T) {
	t.Parallel()
	h := harness.NewWithoutImage(t)
	old, recent := runsStore(t, h, 9, "http://old.test/"), runsStore(t, h, 1, "http://new.test/")
	ada := filepath.Join(h.RunsDir, record.UsersDir, "ada")
	harness.Check(t, os.MkdirAll(ada, 0o700))
	for _, id := range []string{old, recent} {
		harness.Check(t, os.Rename(filepath.Join(h.RunsDir, id), filepath.Join(ada, id)))
	}
	harness.Match(t, h.Run(0, "runs", "prune", "--older-than", "7d").Stdout, "^users/ada/"+old+"\n$")
	if left, err := os.ReadDir(ada); err != nil || len(left) != 1 || left[0].Name() != recent {
		t.Errorf("the user's folder holds %v, %v", left, err)
	}
}

func TestReportCommand(t *testing.T) {
	t.Parallel()
	h := harness.NewWithoutImage(t)
	harness.Match(t, h.Run(2, "report", "last").Stderr, "no runs")
	id := runsStore(t, h, 1, "http://shop.test/")
	harness.Match(t, h.Run(2, "report", "nonsense").Stderr, "no run .*'theseus runs'")
	harness.Match(t, h.Run(2, "report", id, "-o", h.Dir, "--force").Stderr, "not a plain file")
	notes := filepath.Join(h.Dir, "notes.html")
	harness.Check(t, os.WriteFile(notes, []byte("my notes"), 0o600))
	harness.Match(t, h.Run(2, "report", id, "-o", notes).Stderr, "already exists", "--force")
	if kept, _ := os.ReadFile(notes); string(kept) != "my notes" {
		t.Errorf("the file now holds %.50q", kept)
	}
	for _, args := range [][]string{
		{"last"}, {"last"}, {id, "-o", filepath.Join(h.Dir, "new", "out.html")}, {id, "-o", notes, "--force"},
	} {
		path := strings.TrimSpace(h.Run(0, append([]string{"report"}, args...)...).Stdout)
		page, err := os.ReadFile(path)
		harness.Check(t, err)
		info, err := os.Stat(path)
		harness.Check(t, err)
		harness.Match(t, fmt.Sprint(info.Mode(), string(page)), `^-rw-------`, "Passed, with caveats")
	}
}
