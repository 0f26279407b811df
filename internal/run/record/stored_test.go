package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const fixtureID = "20261225-090000-000abcde"

func TestFormat1StaysReadable(t *testing.T) {
	dir := filepath.Join("testdata/format1", fixtureID)
	for _, ref := range []string{"last", fixtureID, dir, filepath.Join(dir, SummaryFile)} {
		run, err := Open("testdata/format1", ref)
		check(t, err)
		calls, err := run.Calls()
		check(t, err)
		writes, err := run.Writes()
		check(t, err)
		s := run.Summary
		if run.Live || s.Outcome != OutcomePassed || s.Caveats[0] != CaveatSimulated || *s.BlockedWrites != 1 ||
			s.Profile.File != "shop.yaml" ||
			calls[0].Fields[0].ValueLength != 3 || calls[1].Control.Name != "Place order" || writes[0].Path != "/orders" ||
			writes[0].Call != 2 {
			t.Errorf("%s: %+v\n%+v\n%+v", ref, s, calls, writes)
		}
	}
}

func TestUnreadableRunsAreExplained(t *testing.T) {
	for summary, want := range map[string]string{
		`{"format": 2, "outcome": {}}`: "upgrade Theseus",
		`{"format": 1, `:               "damaged",
		`{}`:                           "no format number",
	} {
		runs := t.TempDir()
		check(t, os.CopyFS(runs, os.DirFS("testdata/format1")))
		newer := filepath.Join(runs, "20270101-000000-000x")
		check(t, os.Mkdir(newer, 0o700))
		check(t, os.WriteFile(filepath.Join(newer, SummaryFile), []byte(summary), 0o600))
		if _, err := Open(runs, "last"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: err = %v, want %q", summary, err, want)
		}
		if listed, err := List(runs); len(listed) != 1 || err == nil {
			t.Errorf("%s: List = %v, %v", summary, listed, err)
		}
	}
	for ref, want := range map[string]string{"last": "no runs", "nope": "theseus runs"} {
		if _, err := Open(filepath.Join(t.TempDir(), "absent"), ref); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: err = %v, want %q", ref, err, want)
		}
	}
}

func TestOnlyALastLineMayBeBroken(t *testing.T) {
	run := &Stored{Dir: t.TempDir()}
	check(t, os.WriteFile(filepath.Join(run.Dir, TraceFile), []byte("{\"n\":1}\n{\"n\":"), 0o600))
	if calls, err := run.Calls(); err != nil || len(calls) != 1 {
		t.Errorf("got %v, %v", calls, err)
	}
	check(t, os.WriteFile(filepath.Join(run.Dir, TraceFile), []byte("{\"n\":\n{\"n\":2}\n"), 0o600))
	if _, err := run.Calls(); err == nil || !strings.Contains(err.Error(), "trace.jsonl:1") {
		t.Errorf("err = %v", err)
	}
}
