package liveview

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/watch"
	"github.com/theseus/theseus/internal/text/phrase"
)

// A tone is the colour in which the page shows a badge or a banner.
type tone string

const (
	plain   tone = "plain"
	good    tone = "good"
	caution tone = "caution"
	alarm   tone = "alarm"
)

// An entryKind says which list an [entry] goes in, and how it is marked.
type entryKind string

const (
	runningCall    entryKind = "running"
	finishedCall   entryKind = "call"
	failedCall     entryKind = "failed"
	heldWrite      entryKind = "held"
	sentWrite      entryKind = "sent"
	suspectedWrite entryKind = "suspected"
	// A notice is shown over the screen for a moment, and is in no list.
	notice entryKind = "notice"
)

// An entry is a call, a write or a notice. It is shown as plain text.
type entry struct {
	Kind   entryKind `json:"kind"`
	Title  string    `json:"title"`
	Detail string    `json:"detail"`
}

// Tell shows a session's news. It does not block.
func (v *View) Tell(news watch.News) {
	f := v.feed
	f.update(func() {
		switch {
		case news.Began != nil:
			f.addLocked(entry{Kind: runningCall, Title: news.Began.Tool, Detail: news.Began.Detail})
		case news.Finished != nil:
			f.addLocked(callEntry(*news.Finished))
		case news.Write != nil && news.Write.Sent:
			f.addLocked(writeEntry(sentWrite, *news.Write))
			f.traffic.sent++
		case news.Write != nil:
			f.addLocked(writeEntry(heldWrite, *news.Write))
		case news.Suspected != nil:
			f.addLocked(writeEntry(suspectedWrite, *news.Suspected))
			f.traffic.suspected++
		case news.Stopped != nil:
			text := *news.Stopped + " is outside the boundary, so the page stays where it was."
			f.addLocked(entry{Kind: notice, Title: text})
		case news.Challenge != nil:
			f.Challenge = news.Challenge
		case news.Limits != nil:
			f.Limits = &news.Limits
		case news.Sending != nil:
			f.traffic.rule = *news.Sending
		case news.Ended != nil && f.Banner == nil:
			f.Banner = bannerOf(*news.Ended, v.subject.Mode)
			f.Banner.Reason = cmp.Or(f.receipt, f.Banner.Reason)
		}
		if now := f.traffic.badge(); f.Badge == nil || *f.Badge != now {
			f.Badge = &now
		}
	})
}

// SetReceipt has the banner say what the person has saved, and where. That is no part of the run's record.
func (v *View) SetReceipt(text string) {
	v.feed.update(func() { v.feed.receipt = text })
}

func callEntry(call watch.Call) entry {
	if call.Failed {
		return entry{Kind: failedCall, Title: call.Tool, Detail: call.Detail}
	}
	return entry{Kind: finishedCall, Title: call.Tool, Detail: call.Detail}
}

func writeEntry(kind entryKind, write record.Write) entry {
	return entry{Kind: kind, Title: write.String(), Detail: strings.Join(write.Fields, ", ")}
}

// trafficSoFar is what may reach the server, and what has.
type trafficSoFar struct {
	rule            watch.Sending
	sent, suspected int
}

// A badge says in a few words what reaches the server.
type badge struct {
	Text string `json:"text"`
	Tone tone   `json:"tone"`
}

// badge says "Writes are held" only while none has gone out and none can without the person's word.
func (t trafficSoFar) badge() badge {
	var b badge
	switch {
	case t.rule.Live:
		b = badge{"Writes are live", alarm}
	case t.rule.Allowed || t.sent > 0:
		b = badge{"Some writes are sent", alarm}
	case t.suspected > 0:
		return badge{phrase.Count(t.suspected, "GET") + " may have written", caution}
	case t.rule.Asks:
		return badge{"Writes are held unless you approve", good}
	default:
		return badge{"Writes are held", good}
	}
	if t.sent > 0 {
		b.Text += fmt.Sprintf(": %d so far", t.sent)
	}
	return b
}

// A banner says how the session ended.
type banner struct {
	Tone    tone     `json:"tone"`
	Title   string   `json:"title"`
	Reason  string   `json:"reason"`
	Caveats []string `json:"caveats,omitempty"`
	Report  string   `json:"report,omitempty"`
	// Picture is a JPEG of the page at the end. A hidden page has had no pictures.
	Picture []byte `json:"picture,omitempty"`
}

func bannerOf(ending watch.Ending, mode Mode) *banner {
	b := &banner{Reason: ending.Reason, Report: ending.Report, Picture: ending.Picture}
	for _, caveat := range ending.Caveats {
		b.Caveats = append(b.Caveats, fmt.Sprintf("%s: %s", caveat, caveat.Explain()))
	}
	outcome := ending.Outcome
	switch {
	case outcome == record.OutcomePassed && len(b.Caveats) > 0:
		b.Tone, b.Title = caution, "The run passed, with "+phrase.Count(len(b.Caveats), "caveat")
	case outcome == record.OutcomePassed:
		b.Tone, b.Title = good, "The run passed"
	case outcome == record.OutcomeSaved:
		b.Tone, b.Title = good, "Done. You can close this tab"
	case mode != Watching:
		b.Tone, b.Title = caution, "Nothing was saved"
	case outcome == record.OutcomeEnded:
		b.Tone, b.Title = plain, "The session has ended"
	default:
		b.Tone, b.Title = alarm, fmt.Sprintf("No pass (%s): %s", outcome, outcome.Explain())
	}
	return b
}
