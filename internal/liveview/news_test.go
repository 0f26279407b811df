package liveview

import (
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/watch"
)

func TestBadgeTellsWhatIsSent(t *testing.T) {
	held := watch.News{Write: &record.Write{}}
	sent := watch.News{Write: &record.Write{Write: traffic.Write{Sent: true}}}
	rule := func(sending watch.Sending) watch.News { return watch.News{Sending: &sending} }
	for want, news := range map[badge][]watch.News{
		{"Writes are held", good}:                    {rule(watch.Sending{}), held},
		{"Writes are held unless you approve", good}: {rule(watch.Sending{Asks: true})},
		{"Some writes are sent", alarm}:              {rule(watch.Sending{Allowed: true}), held},
		{"Some writes are sent: 1 so far", alarm}:    {rule(watch.Sending{Asks: true}), sent},
		{"Some writes are sent: 2 so far", alarm}:    {sent, sent, rule(watch.Sending{})},
		{"Writes are live", alarm}:                   {rule(watch.Sending{Live: true, Allowed: true})},
		{"1 GET may have written", caution}:          {{Suspected: &record.Write{}}},
	} {
		view := &View{feed: newFeed()}
		for _, piece := range news {
			view.Tell(piece)
		}
		if got := *view.feed.Badge; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestOnlyACleanEndIsGreen(t *testing.T) {
	for _, row := range []struct {
		mode    Mode
		outcome record.Outcome
		caveats []record.Caveat
		tone    tone
		title   string
	}{
		{Watching, record.OutcomePassed, nil, good, "passed"},
		{Watching, record.OutcomePassed, []record.Caveat{record.CaveatSimulated}, caution, "passed, with 1 caveat"},
		{Watching, record.OutcomeGaveUp, nil, alarm, "gave_up"},
		{Watching, record.OutcomeEnded, nil, plain, "ended"},
		{SigningIn, record.OutcomeSaved, nil, good, "Done"},
		{Recording, record.OutcomeInterrupted, nil, caution, "Nothing was saved"},
	} {
		got := bannerOf(watch.Ending{Outcome: row.outcome, Caveats: row.caveats}, row.mode)
		if got.Tone != row.tone || !strings.Contains(got.Title, row.title) || len(got.Caveats) != len(row.caveats) {
			t.Errorf("%+v: got %+v", row, got)
		}
	}
}
