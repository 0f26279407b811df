package explore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

func thrown(text string) wire.LogEntry { return wire.LogEntry{Kind: wire.LogException, Text: text} }

func answer(url string, status int) wire.LogEntry {
	return wire.LogEntry{Kind: wire.LogNetwork, Level: "Fetch", URL: url, Status: status}
}

// reportOn is the report of a site at origin where a button posts the fields and the log shows the entries.
func reportOn(origin string, fields []string, entries ...wire.LogEntry) *Report {
	found := &findings{origin: origin}
	at := scene{page: "/", control: Step{Role: "button", Name: "Order"}}
	found.addLogs(at, "/", entries)
	if fields != nil {
		found.addWrite(at, record.Write{Write: wire.Write{Method: "POST", Host: strings.TrimPrefix(origin, "http://"), Path: "/order", Fields: fields}})
	}
	return &Report{Stopped: StopComplete, Errors: found.errors, Writes: found.writes}
}

func TestBaseline(t *testing.T) {
	const staging, preview = "http://staging.test", "http://preview.test:8080"
	baseline := reportOn(staging, []string{"name", "qty[4]"}, answer(staging+"/item/1", 500), thrown("Error: no row 12\n  at a.js:1"))
	faked := wire.LogEntry{Kind: wire.LogNetwork, Faked: true}
	for name, test := range map[string]struct {
		report               *Report
		errors, writes, gone int
	}{
		"the same elsewhere":  {reportOn(preview, []string{"qty[9]"}, answer(preview+"/item/2", 500), thrown("Error: no row 7\n at b.js")), 0, 0, 0},
		"all mended":          {reportOn(preview, nil), 0, 0, 3},
		"another status":      {reportOn(preview, nil, answer(preview+"/item/2", 404)), 1, 0, 3},
		"a new field":         {reportOn(preview, []string{"name", "card"}), 0, 1, 2},
		"after a faked reply": {reportOn(preview, nil, faked, answer(preview+"/order/undefined", 404)), 0, 0, 3},
	} {
		test.report.judge(baseline)
		got := test.report.Baseline
		if got.NewErrors != test.errors || got.NewWrites != test.writes || len(got.GoneErrors)+len(got.GoneWrites) != test.gone {
			t.Errorf("%s: got %+v", name, got)
		}
		if test.report.Passed != (test.errors+test.writes == 0) {
			t.Errorf("%s: passed is %v", name, test.report.Passed)
		}
	}
}

func TestAnErrorIsTheSitesOnceItShowsWithoutAFake(t *testing.T) {
	afterFake := thrown("TypeError: x")
	afterFake.Faked = true
	fake := wire.LogEntry{Kind: wire.LogNetwork, Faked: true}
	report := reportOn(testOrigin, nil, afterFake, fake)
	if report.judge(nil); !report.Passed || len(report.SetApart()) != 1 {
		t.Errorf("after a fake alone: %+v", report)
	}
	report = reportOn(testOrigin, nil, afterFake, thrown("TypeError: x"), fake, afterFake)
	if report.judge(nil); report.Passed || len(report.Errors) != 1 || report.Errors[0].Count != 3 {
		t.Errorf("without a fake too: %+v", report)
	}
}

func TestAnUnfinishedRunNeverPasses(t *testing.T) {
	for _, baseline := range []*Report{nil, reportOn(testOrigin, nil)} {
		report := &Report{Stopped: StopInterrupted}
		if report.judge(baseline); report.Passed {
			t.Errorf("passed with baseline %v", baseline)
		}
	}
}

func TestReadReportFormat1(t *testing.T) {
	report, err := ReadReport("testdata/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Faults()) == 0 || len(report.Writes[0].Senders[0].Steps) == 0 || len(report.Tree()[0].Children) == 0 {
		t.Errorf("parts are missing: %+v", report)
	}
	// A baseline in a user's repository must keep matching, so an ID never changes.
	now := reportOn(testOrigin, []string{"name"}, answer(testOrigin+"/item/3", 500), thrown("Error: no row 1"))
	if now.judge(report); !now.Passed {
		t.Errorf("the IDs have changed: %+v", now)
	}
}

func TestReadReportRefusesOtherFiles(t *testing.T) {
	for content, want := range map[string]string{
		``:                                  "is not the report",
		`[]`:                                "is not the report",
		`{"format": 1, "outcome": "ended"}`: "it needs format, stopped",
		`{"format": 2, "errors": "new"}`:    "upgrade Theseus",
	} {
		path := filepath.Join(t.TempDir(), "baseline.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadReport(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", content, err, want)
		}
	}
}

func TestAMapThatLoopsIsStillATree(t *testing.T) {
	report := &Report{Map: []Template{{Template: "/a", Parent: "/b"}, {Template: "/b", Parent: "/a"}, {Template: "/b", Parent: "/b"}}}
	if got, want := mapLines(report.Tree(), ""), []string{"/a  ", "  /b  ", "    /b  "}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
