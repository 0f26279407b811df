package gate

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/theseus/theseus/engine/internal/cause"
	"github.com/theseus/theseus/engine/internal/gate/describe"
	"github.com/theseus/theseus/engine/internal/gate/question"
	"github.com/theseus/theseus/engine/internal/shadow"
	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/wire"
)

const (
	// maxSeenBytes is how much of a body or message is judged. The rest streams, to the server or to nowhere.
	maxSeenBytes = 1 << 20
	// drainTimeout bounds the wait for held writes to be reported at a session's end.
	drainTimeout = time.Second
	drainPause   = 2 * time.Millisecond
)

// The gate's own reasons for a hold.
const (
	whyMadeUp     = "it names an item that exists only because of an earlier held write"
	whyUnrecorded = "it could not be put on record before being sent"
)

// A candidate is a request or a socket message on its way to a fate.
type candidate struct {
	policy.Request
	// socket is nil for a request.
	socket *policy.Socket
	binary bool
	// size is that of the whole body, as far as it is known.
	size     int64
	decision policy.Decision
}

// A decider takes a candidate through the steps that requests and messages share: judge, ask, admit and report.
// It is safe for concurrent use.
type decider struct {
	link      *wire.Link
	rules     rulebook
	shadow    shadow.Shadow
	questions *question.Queue

	// asking ends when the session does, and unreported counts the candidates that the host has yet to hear of.
	asking     context.Context
	stopAsking context.CancelFunc
	unreported atomic.Int64
}

func newDecider(ctx context.Context, link *wire.Link) *decider {
	d := &decider{link: link}
	d.asking, d.stopAsking = context.WithCancel(ctx)
	return d
}

func (d *decider) askThrough(browser Browser, causes *cause.Tracker) {
	d.questions = question.New(question.Config{
		Ask:        func(q wire.Question) (approval.Answer, error) { return wire.Ask.Call(d.asking, d.link, q) },
		Remember:   d.rules.remember,
		SetWaiting: browser.SetWaiting,
		IsActing:   causes.IsActing,
	})
}

// judge gives a candidate's fate under the present rules. It does not change the candidate.
func (d *decider) judge(c *candidate) policy.Decision {
	rules := d.rules.current()
	var decision policy.Decision
	if c.socket == nil {
		decision = rules.Judge(c.Request)
	} else {
		message := policy.Message{Data: c.Body, Cut: c.BodyCut, Binary: c.binary, Cause: c.Cause}
		decision = rules.JudgeSocket(c.socket, message)
	}
	// The shadow itself answers a request that reads an item of its own.
	isShadowsToAnswer := decision.Fate == policy.Pass && c.socket == nil
	mayLeave := decision.Fate != policy.Hold && decision.Fate != policy.GrantPreflight
	if mayLeave && !isShadowsToAnswer && d.shadow.Mentions(c.URL, c.Body) {
		decision = heldAsMadeUp(decision)
	}
	if d.shadow.Mentions("", decision.Remainder) {
		decision.Remainder = nil
	}
	return decision
}

func held(decision policy.Decision, why string) policy.Decision {
	decision.Fate = policy.Hold
	decision.Basis = policy.ByProof
	decision.Why = why
	return decision
}

// heldAsMadeUp is no held read, since no setting would let it through.
func heldAsMadeUp(decision policy.Decision) policy.Decision {
	if decision.Finding.BringsData() {
		decision.Finding.Effect = effect.Unknown
	}
	return held(decision, whyMadeUp)
}

// ask waits for a person, and leaves the candidate with another fate than [policy.Ask].
func (d *decider) ask(ctx context.Context, c *candidate) {
	attempt := d.attempt(c, nil)
	isChatter := attempt.Write.LooksBackground() && c.Cause.Timing != policy.OnAction
	granted := false
	if attempt.Write.Kind != traffic.Report && !isChatter {
		unchanging := *c
		granted = d.questions.Await(ctx, question.Request{
			Kind: kindOf(c.decision), Key: c.decision.Operation.Key, Attempt: attempt,
			IsOpen: func() bool { return d.judge(&unchanging).Fate == policy.Ask },
		})
	}
	// The answer may have changed the rules, and so may the host.
	c.decision = d.judge(c)
	switch {
	case ctx.Err() != nil, c.decision.Fate == policy.Ask && !granted:
		c.decision = held(c.decision, c.decision.Why)
	case c.decision.Fate == policy.Ask:
		c.decision = approved(c.decision)
	}
}

func approved(decision policy.Decision) policy.Decision {
	decision.Fate = policy.Send
	if decision.Finding.BringsData() {
		decision.Fate = policy.Pass
	}
	decision.Basis = policy.ByPerson
	decision.Why, decision.Guess = "", false
	return decision
}

func kindOf(decision policy.Decision) approval.Kind {
	switch {
	case decision.Finding.BringsData():
		return approval.LikelyRead
	case decision.Guess:
		return approval.GuessedCommand
	case decision.Finding.Effect == effect.Write:
		return approval.Write
	}
	return approval.Unknown
}

// admit reports whether a candidate may leave now. A write is on the host's disk by then, or else it is held.
func (d *decider) admit(c *candidate) bool {
	switch c.decision.Fate {
	case policy.Send:
		// The page's leaving must not cancel this, or the record could differ from what happened.
		_, err := wire.RecordWrite.Call(context.WithoutCancel(d.asking), d.link, d.attempt(c, nil))
		if err != nil {
			c.decision = held(c.decision, whyUnrecorded)
			return false
		}
		return true
	case policy.Pass:
		if c.decision.Basis == policy.ByName || c.decision.Basis == policy.ByPerson {
			read := d.describe(c)
			read.Sent = true
			return d.link.Emit(wire.Event{NamedRead: &read}) == nil
		}
		return true
	case policy.Hold, policy.Ask, policy.GrantPreflight:
	}
	return false
}

func (d *decider) describe(c *candidate) traffic.Write {
	return describe.Write(c.Request, c.decision, c.size, d.rules.current().RecordFields)
}

// attempt describes a candidate in full. rest is as for [describe.Values].
func (d *decider) attempt(c *candidate, rest io.Reader) wire.Attempt {
	attempt := wire.Attempt{Write: d.describe(c), Values: describe.Values(c.Request, rest)}
	isOursToHold := c.decision.Why == whyMadeUp || c.decision.Why == whyUnrecorded
	if c.decision.Fate != policy.Send && !c.decision.Blocked && !isOursToHold {
		advice := d.rules.current().Advise(c.Request, c.decision.Finding)
		attempt.Write.Entry = advice.Entry
		attempt.Write.NearMiss = advice.NearMiss
	}
	return attempt
}

// reportHeld fails only when the link is gone.
func (d *decider) reportHeld(attempt wire.Attempt) error {
	return d.link.Emit(wire.Event{Write: &attempt.Write, Values: &attempt.Values})
}

// expectReport keeps [decider.drain] waiting until the function that it returns is called.
func (d *decider) expectReport() (reported func()) {
	d.unreported.Add(1)
	var once atomic.Bool
	return func() {
		if !once.Swap(true) {
			d.unreported.Add(-1)
		}
	}
}

// drain holds all that is waiting or yet to come, and returns once the host has been told of the former.
func (d *decider) drain() {
	d.rules.seal()
	d.stopAsking()
	deadline := time.Now().Add(drainTimeout)
	for d.unreported.Load() > 0 && time.Now().Before(deadline) {
		time.Sleep(drainPause)
	}
}
