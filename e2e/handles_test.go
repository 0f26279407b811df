package e2e

import (
	"regexp"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

func handleIn(t *testing.T, startMessage string) harness.Args {
	t.Helper()
	found := regexp.MustCompile(`^.*session=(\S+)`).FindStringSubmatch(startMessage)
	if found == nil {
		t.Fatalf("no handle on the first line of:\n%s", startMessage)
	}
	return harness.Args{"session": found[1]}
}

func TestTwoClientsWithOneTokenEachFinishTheirOwnRun(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/a": orderPage + "<p>Page A</p>", "/b": orderPage + "<p>Page B</p>"})
	s := startLabServer(harness.New(t, "THESEUS_START_ALLOW="+site.URL+"/**"), "--max-sessions-per-user", "2", "--warm", "1")
	clients := []*harness.Client{s.connect("one", false), s.connect("one", false)}
	handles := []harness.Args{
		handleIn(t, clients[0].Start(site.URL+"/a", "Order placed")),
		handleIn(t, clients[1].Start(site.URL+"/b", "Order placed")),
	}
	clients[1].Fail("session_start", harness.StartArgs(site.URL+"/a", "Never"), "for each user")
	clients[1].Fail("session_end", nil, "several sessions")
	s.connect("two", false).Fail("read_page", handles[0], "no session with this handle")

	for i, page := range []string{"Page A", "Page B"} {
		c, handle := clients[i], handles[i]
		harness.Match(t, c.Call("read_page", handle), page)
		c.Call("click", harness.Args{"target": "Place order", "session": handle["session"]})
		c.Call("assert_state", handle)
		harness.Match(t, c.Call("session_end", handle), "passed")
	}
}

func TestARevokedTokensBrowserIsClosed(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{"/": orderPage})
	s := startLabServer(harness.New(t, "THESEUS_START_ALLOW="+site.URL+"/**"))
	one, two := s.connect("one", false), s.connect("two", true)
	one.Start(site.URL, "Never")
	two.Start(site.URL, "Never")

	s.WriteFile("tokens", "one "+labToken("renewed")+"\ntwo "+labToken("two"))
	harness.Eventually(t, "the revoked token's run to end", func() bool { return !one.LastRun().Live })
	wantOutcome(t, one.Summary(), record.OutcomeInterrupted)
	harness.Match(t, two.Read(), "Place order")
}
