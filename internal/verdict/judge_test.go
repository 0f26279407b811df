package verdict

import (
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
)

func post(path string, timing policy.Timing) traffic.Write {
	return traffic.Write{
		Kind: traffic.Request, Method: "POST", Host: "shop.test", Path: path, Cause: policy.Cause{Timing: timing},
	}
}

func newJudge(t *testing.T, criterion Criterion, expected ...ExpectedWrite) *Judge {
	t.Helper()
	j, err := New(criterion, expected)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func TestAPassCarriesItsCaveats(t *testing.T) {
	sent, report, read := post("/orders", policy.OnAction), post("/csp", policy.OnAction), post("/rpc", policy.Unprompted)
	sent.Sent, sent.Approved, report.Kind, read.Effect = true, true, traffic.Report, effect.LikelyRead
	seeing := func(w traffic.Write) func(*Judge) { return func(j *Judge) { j.SeeWrite(w, nil) } }
	for _, c := range []struct {
		name    string
		happens func(*Judge)
		want    record.Caveat
	}{
		{"nothing", func(*Judge) {}, ""},
		{"a click's write", seeing(post("/orders", policy.OnAction)), record.CaveatSimulated},
		{"one named like telemetry", seeing(post("/payments/collect", policy.OnAction)), record.CaveatSimulated},
		{"a late write", seeing(post("/orders", policy.Late)), record.CaveatSimulated},
		{"a write by the page that a click opened", seeing(post("/confirm", policy.OnLoad)), record.CaveatSimulated},
		{"a write before any action", seeing(post("/seen", policy.Unprompted)), ""},
		{"an approved write", seeing(sent), ""},
		{"the browser's own report", seeing(report), ""},
		{"the shadow", (*Judge).SeeShadow, record.CaveatSimulated},
		{"a held likely read", seeing(read), record.CaveatReadsHeld},
		{"typed", func(j *Judge) { j.SeeTyped("order PLACED now") }, record.CaveatEchoed},
		{"typed in pieces", func(j *Judge) { j.SeeTyped("Order"); j.SeeTyped("placed") }, record.CaveatEchoed},
		{"half typed", func(j *Judge) { j.SeeTyped("Order") }, ""},
		{"in an address", func(j *Judge) { j.SeeAddress("/?q=Order+placed") }, record.CaveatEchoed},
		{"a route", func(j *Judge) { j.SeeAddress("/order-placed") }, ""},
		{"there at the start", func(j *Judge) { j.SeeStart(sightOf("Order placed")) }, record.CaveatTrueAtStart},
	} {
		j := newJudge(t, Shows("Order placed"))
		j.SeeStart(sightOf("Basket"))
		c.happens(j)
		j.SeeAction()
		var want []record.Caveat
		if c.want != "" {
			want = append(want, c.want)
		}
		if v := j.Assess(sightOf("Thanks. Order placed")); !v.Met || !slices.Equal(v.Caveats, want) {
			t.Errorf("%s: %+v", c.name, v)
		}
	}
}

func TestTextThatCameWithNoActionAfterAHeldWriteIsSimulated(t *testing.T) {
	j := newJudge(t, Shows("Confirmed"))
	j.SeeStart(sightOf("One moment"))
	j.SeeWrite(post("/confirm", policy.Unprompted), nil)
	if v := j.Assess(sightOf("Confirmed")); !slices.Equal(v.Caveats, []record.Caveat{record.CaveatSimulated}) {
		t.Errorf("got %+v", v)
	}
}

func TestAnErrorStatusIsACaveat(t *testing.T) {
	for _, c := range []struct {
		sight outline.Sight
		want  bool
	}{
		{outline.Sight{Status: 200, Blocks: []outline.Block{{Text: "Home"}, {Text: "Advert", FrameStatus: 404}}}, false},
		{outline.Sight{Status: 500, Blocks: []outline.Block{{Text: "Home"}}}, true},
		{outline.Sight{Status: 200, Blocks: []outline.Block{{Text: "Home", FrameStatus: 403}}}, true},
	} {
		v := newJudge(t, Shows("Home")).Assess(c.sight)
		if !v.Met || slices.Contains(v.Caveats, record.CaveatErrorPage) != c.want {
			t.Errorf("%+v: %+v", c.sight, v)
		}
	}
}

func TestAPassSaysWhatItRestsOn(t *testing.T) {
	j := newJudge(t, Shows("Saved"))
	want := []string{"Passed: the page shows 'Saved'.", "The page's line: 'Draft saved'",
		"The run's actions caused no write."}
	if lines := j.Assess(sightOf("Draft saved")).Lines(); !slices.Equal(lines, want) {
		t.Errorf("got %q", lines)
	}

	for _, path := range []string{"/analytics", "/drafts", "/drafts"} {
		j.SeeWrite(post(path, policy.OnAction), nil)
	}
	var summary record.Summary
	j.Assess(sightOf("Draft saved")).Record(&summary)
	want = []string{"POST shop.test/drafts, held", "POST shop.test/analytics, held"}
	if !slices.Equal(summary.CausedWrites, want) || summary.Matched[0] != "Draft saved" || summary.WritesOnly {
		t.Errorf("got %+v", summary)
	}
}

func TestAPassOnWritesAloneSaysThatTheServerNeverSawThem(t *testing.T) {
	for _, sent := range []bool{false, true} {
		j := newJudge(t, nil, ExpectedWrite{Method: "post", Path: "/orders"})
		write := post("/orders", policy.OnAction)
		write.Sent = sent
		j.SeeWrite(write, nil)
		v := j.Assess(outline.Sight{})
		if !v.Met || !v.WritesOnly || strings.Contains(strings.Join(v.Lines(), "\n"), "never saw") == sent {
			t.Errorf("sent is %t: %q", sent, v.Lines())
		}
	}
}

func TestAJudgeThatAsksForNothingGivesNoPass(t *testing.T) {
	if v := newJudge(t, nil).Assess(sightOf("Anything")); v.Met || v.Miss() == "" {
		t.Errorf("got %+v", v)
	}
}
