package explore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/traffic"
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
	for _, seen := range found.errorsIn(at, "/", entries) {
		found.addError(seen)
	}
	if fields != nil {
		found.addWrite(at, record.Write{Write: traffic.Write{Method: "POST", Host: strings.TrimPrefix(origin, "http://"), Path: "/order", Fields: fields}})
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
		test.report.decide(baseline)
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
	if report.decide(nil); !report.Passed || len(report.SetApart()) != 1 {
		t.Errorf("after a fake alone: %+v", report)
	}
	report = reportOn(testOrigin, nil, afterFake, thrown("TypeError: x"), fake, afterFake)
	if report.decide(nil); report.Passed || len(report.Errors) != 1 || report.Errors[0].Count != 3 {
		t.Errorf("without a fake too: %+v", report)
	}
}

func TestAnUnfinishedRunNeverPasses(t *testing.T) {
	for _, baseline := range []*Report{nil, reportOn(testOrigin, nil)} {
		report := &Report{Stopped: StopInterrupted}
		if report.decide(baseline); report.Passed {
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
	if now.decide(report); !now.Passed {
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

func TestIDsInAMessageDoNotMakeANewError(t *testing.T) {
	identity := func(message string) string { return Error{Kind: ScriptError, Message: message}.identity() }
	for _, same := range [][2]string{
		{"Error: failed (request 7f3a9c21)", "Error: failed (request b81e04dd)"},
		{"failed: 0b9c7a1e-5f2d-4c3b-9a8e-abcdefabcdef", "failed: 77777777-aaaa-4bbb-8ccc-0123456789ab"},
		{"failed, request id: xKqPzLmN", "failed, request id: 4hhTT0aa"},
		{`{"traceId":"qwertyui"}`, `{"traceId":"z9x8"}`},
		{"failed req_AbCdEf", "failed req_11zz"},
		{"failed k3j9x2ab", "failed 0p1q2r3s"},
		{"expired on Tue Dec 29 2026", "expired on Fri Jan 01 2027"},
	} {
		if identity(same[0]) != identity(same[1]) {
			t.Errorf("%q and %q differ", same[0], same[1])
		}
	}
	for _, other := range [][2]string{
		{"sha256 is not defined", "base64 is not defined"},
		{"request failed", "request aborted"},
		{"Cannot read properties of null (reading 'id')", "Cannot read properties of null (reading 'name')"},
		{"id is not defined", "id was not defined"},
	} {
		if identity(other[0]) == identity(other[1]) {
			t.Errorf("%q and %q are one error", other[0], other[1])
		}
	}
}

// siteOf is the report of a site whose pages all show content.
func siteOf(pages ...string) *Report {
	r := &Report{Stopped: StopComplete, Denied: []Denial{}}
	for _, page := range pages {
		r.Map = append(r.Map, Template{Template: page, Status: 200, Lines: 9, OwnLines: 8})
	}
	return r
}

func TestAKnownErrorOnAnotherPage(t *testing.T) {
	throwingOn := func(pages ...string) *Report {
		r := siteOf("/", "/blog", "/cart", "/items/:name", "/help")
		r.Errors = []Error{{Kind: ScriptError, Message: "x is null", Page: pages[0], Pages: pages, Count: len(pages)}}
		return r
	}
	earlier := throwingOn("/blog", "/help")
	earlier.Errors[0].Pages = nil
	for name, test := range map[string]struct {
		before, now *Report
		passes      bool
	}{
		"on one more page":             {throwingOn("/blog"), throwingOn("/blog", "/cart"), false},
		"moved":                        {throwingOn("/blog"), throwingOn("/cart"), false},
		"on fewer pages":               {throwingOn("/blog", "/cart"), throwingOn("/cart"), true},
		"on a page of the same family": {throwingOn("/items/:name"), throwingOn("/items/rope"), true},
		"on most pages already":        {throwingOn("/", "/blog", "/help"), throwingOn("/", "/cart"), true},
		"a baseline without pages":     {earlier, throwingOn("/blog", "/help"), true},
	} {
		if test.now.decide(test.before); test.now.Passed != test.passes {
			t.Errorf("%s: passed is %v", name, test.now.Passed)
		}
	}
}

func TestHowMuchWasReachedIsCompared(t *testing.T) {
	changed := func(change func(*Report)) *Report {
		r := siteOf("/", "/a", "/b", "/c", "/d")
		r.Counts.Controls = 10
		change(r)
		return r
	}
	for name, test := range map[string]struct {
		change     func(*Report)
		fail, warn string
	}{
		"the same":         {change: func(*Report) {}},
		"one page removed": {change: func(r *Report) { r.Map = r.Map[:4] }},
		"most pages gone":  {change: func(r *Report) { r.Map = r.Map[:2] }, fail: "2 page templates where the baseline reached 5"},
		"the same at a limit": {
			change: func(r *Report) { r.Map, r.Stopped = r.Map[:2], StopMaxTime }, warn: "2 page templates",
		},
		"a blank page":      {change: func(r *Report) { r.Map[1].Lines = 0 }, fail: "/a is blank"},
		"one list is empty": {change: func(r *Report) { r.Map[1].OwnLines = 1 }, warn: "1 page of 5 lost most"},
		"most pages emptied": {
			change: func(r *Report) { r.Map[1].OwnLines, r.Map[2].OwnLines, r.Map[3].OwnLines = 0, 1, 2 }, fail: "3 pages of 5 lost most",
		},
		"an API that denies": {
			change: func(r *Report) { r.Denied = []Denial{{URL: "/api/rows", Why: answered(401), ByScript: true}} }, fail: "/api/rows answered 401",
		},
		"most controls gone": {change: func(r *Report) { r.Counts.Controls = 1 }, fail: "1 controls"},
		"a page behind a sign-in": {
			change: func(r *Report) { r.Map, r.Denied = r.Map[:4], []Denial{{URL: "/d", Why: whySignIn}} },
			fail:   "/d leads to a sign-in page",
		},
	} {
		now := changed(test.change)
		now.decide(changed(func(*Report) {}))
		failures, warnings := strings.Join(now.Shortfalls, " "), strings.Join(now.Caveats, " ")
		if now.Passed != (test.fail == "") || !strings.Contains(failures, test.fail) || !strings.Contains(warnings, test.warn) {
			t.Errorf("%s: passed is %v, with %q and %q", name, now.Passed, failures, warnings)
		}
	}
}
