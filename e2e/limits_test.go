package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

func TestTurnLimit(t *testing.T) {
	t.Parallel()
	c, site := harness.Open(t, harness.Routes{"/": orderPage}, "Never", "THESEUS_MAX_TURNS=2")
	for _, bad := range []struct {
		tool  string
		args  harness.Args
		limit string
	}{
		{"navigate", harness.Args{"url": "http://elsewhere.invalid/" + strings.Repeat("a", 2048)}, `2,?048`},
		{"fill", harness.Args{"label": "Name", "value": strings.Repeat("é", 10001)}, `10,?000`},
		{"fill", harness.Args{"fields": []harness.Args{{"label": strings.Repeat("a", 501), "value": "a"}}}, `500`},
		{"click", harness.Args{"target": strings.Repeat("Delete ", 80)}, `500`},
		{"note", harness.Args{"text": strings.Repeat("a", 2001)}, `2,?000`},
		{"give_up", harness.Args{"reason": strings.Repeat("a", 2001)}, `2,?000`},
		{"note", harness.Args{"text": "a\x00b"}, `NUL`},
		{"click_index", harness.Args{"index": "first"}, `number`},
	} {
		harness.Match(t, c.Fail(bad.tool, bad.args, bad.limit), `call 0 of 2`)
	}
	harness.Match(t, c.Call("note", harness.Args{"text": strings.Repeat("é", 2000)}), `call 1 of 2`)
	harness.Match(t, c.Read(), `call 2 of 2`)
	c.Fail("click", harness.Args{"target": "Place order"}, `(?i)limit`)
	summary := c.End()
	wantOutcome(t, summary, record.OutcomeTurnLimit)
	if *summary.BlockedWrites != 0 || len(summary.Refusals) != 0 {
		t.Errorf("summary: %+v", summary)
	}
	c.Start(site.URL, "Never") // a limit is no misdeed
}

func TestTheLastTurnCanPass(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, harness.Routes{"/": "Done"}, "Done", "THESEUS_MAX_TURNS=1")
	c.Call("assert_state", nil)
	wantOutcome(t, c.End(), record.OutcomePassed)
}

func TestBrowserTimeLimit(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, harness.Routes{"/": "Hello"}, "Never", "THESEUS_MAX_WALL_CLOCK_SEC=2")
	c.Try("wait_for", harness.Args{"description": "'Never'"})
	c.Fail("read_page", nil, `(?i)time`)
	wantOutcome(t, c.End(), record.OutcomeTimeLimit)
}

func TestThinkingCostsNoBrowserTime(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, harness.Routes{"/": "Hello"}, "Never")
	before := c.Call("session_status", nil)
	time.Sleep(1500 * time.Millisecond)
	harness.Match(t, c.Call("session_status", nil), before[strings.LastIndex(before, ", "):])
}

func TestTokenLimit(t *testing.T) {
	t.Parallel()
	c, _ := harness.Open(t, harness.Routes{"/": strings.Repeat("<p>Some words to be read and counted.", 200)}, "Never", "THESEUS_MAX_TOKENS=3000")
	for range 4 {
		c.Try("read_page", nil)
	}
	c.Fail("read_page", nil, `(?i)token`)
	wantOutcome(t, c.End(), record.OutcomeTokenLimit)
}

func TestIdleTimeout(t *testing.T) {
	t.Parallel()
	c, site := harness.Open(t, harness.Routes{"/": "Hello"}, "Never", "THESEUS_IDLE_TIMEOUT_SEC=1")
	harness.Eventually(t, "the session to be closed", func() bool { return !c.LastRun().Live })
	wantOutcome(t, c.Summary(), record.OutcomeIdleTimeout)
	awaitNoContainer(t, c.Server.PID)
	c.Fail("read_page", nil, `(?i)idle|no call`)
	c.Start(site.URL, "Never")
}
