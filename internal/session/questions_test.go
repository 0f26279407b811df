package session

import (
	"context"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/wire"
)

type person func(context.Context, approval.Question) (approval.Answer, error)

func (p person) Ask(ctx context.Context, question approval.Question) (approval.Answer, error) {
	return p(ctx, question)
}

func answering(answer approval.Answer) person {
	return func(context.Context, approval.Question) (approval.Answer, error) { return answer, nil }
}

func (r *rig) ask(kind approval.Kind, requests ...wire.Attempt) (approval.Answer, error) {
	return wire.Ask.Call(r.Context(), r.Gate, wire.Question{Kind: kind, Requests: requests})
}

type absentPerson struct{ person }

func (absentPerson) Reachable() bool { return false }

func TestTheGateAsksOnlyWhereSomeoneCanAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		asker approval.Asker
		want  policy.AskMode
	}{
		"nobody":      {nil, policy.AskNever},
		"unreachable": {absentPerson{}, policy.AskNever},
		"a person":    {answering(approval.Once), policy.AskReads},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.options.Asker = c.asker
			r.start()
			if got := r.State().Policy.Ask; got != c.want {
				t.Errorf("the gate asks about %q; want %q", got, c.want)
			}
		})
	}
}

func TestAQuestionShowsValuesButNoPasswordAndStopsTheClock(t *testing.T) {
	r := newRig(t, "THESEUS_ASK=writes")
	r.options.Asker = person(func(_ context.Context, question approval.Question) (approval.Answer, error) {
		r.match(question.Text(), `POST `+site+`/orders\n`, `button "Save"`, `"name" = "Ada"`)
		r.noMatch(question.Text(), `zq-`)
		before := r.session.life.clock.Now()
		time.Sleep(time.Millisecond)
		if r.session.life.clock.Now() != before || question.Saves {
			t.Errorf("the clock runs, or the answer would be saved: %+v", question)
		}
		r.match(r.do(tools.SessionStatus{}).Text, `running`)
		return approval.Once, nil
	})
	r.start()
	r.fill(passwordField, "zq-typed")
	r.onAct(func(context.Context, wire.Action) error {
		request := attempt(post("/orders"), "name=Ada", "again=zq-typed", "api_key=zq-key")
		request.Values.URL += "?api_key=zq-key"
		answer, err := r.ask(approval.Write, request)
		r.match(r.recorded(), `"answer": "once",\s+"via": "client",\s+"sent": true`)
		if answer != approval.Once {
			t.Errorf("the gate heard %q", answer)
		}
		return err
	})
	r.match(r.do(save).Text, `^Clicked`, `The user was asked about POST \S+/orders, and answered "once"`)
	r.noMatch(r.recorded(), `Ada`)
}

func TestWhichAnswersGoIntoTheProfile(t *testing.T) {
	const start = "origins: [" + site + "]\n# kept\n"
	guessed := likelyRead("/report")
	guessed.Effect = ""
	onSocket := likelyRead("/live")
	onSocket.Kind = traffic.Socket
	wide := likelyRead("/rpc")
	wide.Entry = nil
	for name, c := range map[string]struct {
		kind    approval.Kind
		request traffic.Write
		answer  approval.Answer
		remote  bool
		added   string
	}{
		"always":             {approval.LikelyRead, likelyRead("/search"), approval.Always, false, `reads:\s+- .*/search`},
		"site":               {approval.LikelyRead, likelyRead("/search"), approval.Site, false, `named_reads: true`},
		"a guessed command":  {approval.GuessedCommand, guessed, approval.Always, false, `allow:\s+- .*/report`},
		"once":               {approval.LikelyRead, likelyRead("/search"), approval.Once, false, ""},
		"no":                 {approval.LikelyRead, likelyRead("/search"), approval.No, false, ""},
		"a write":            {approval.Write, guessed, approval.Always, false, ""},
		"a socket":           {approval.LikelyRead, onSocket, approval.Always, false, ""},
		"no narrow entry":    {approval.LikelyRead, wide, approval.Always, false, ""},
		"on a shared server": {approval.LikelyRead, likelyRead("/search"), approval.Site, true, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "THESEUS_START_ALLOW="+site+"/**")
			path := r.profile(site, "# kept\n")
			r.options.Asker = answering(c.answer)
			r.options.Remote = c.remote
			r.start()
			if answer, err := r.ask(c.kind, attempt(c.request)); answer != c.answer {
				t.Errorf("the gate heard %q, %v", answer, err)
			}
			text, _ := os.ReadFile(path)
			r.match(string(text), `# kept`, c.added)
			answers := r.session.End().Answers
			isSaved := string(text) != start
			if isSaved != (c.added != "") || len(answers) != 1 || isSaved != (answers[0].Saved == "site.yaml") {
				t.Errorf("the record has %+v, and the profile is:\n%s", answers, text)
			}
		})
	}
}

func TestAnAnswerThatWasNotOfferedSendsNothing(t *testing.T) {
	r := newRig(t)
	r.options.Asker = answering(approval.Site)
	r.start()
	if answer, _ := r.ask(approval.Write, attempt(post("/orders"))); answer.Sends() {
		t.Errorf("the gate heard %q", answer)
	}
}

func TestWithNobodyToAskNothingIsRecorded(t *testing.T) {
	r := newRig(t)
	r.start()
	answer, err := r.ask(approval.LikelyRead, attempt(likelyRead("/search")))
	if err == nil || answer.Sends() || len(r.session.End().Answers) > 0 {
		t.Errorf("the gate heard %q, %v", answer, err)
	}
}

func TestAReadOnlySessionAsksAboutNoWrite(t *testing.T) {
	r := newRig(t, "THESEUS_ASK=writes")
	r.options.Asker = answering(approval.Once)
	r.options.ReadOnly = true
	r.start()
	if answer, _ := r.ask(approval.Write, attempt(post("/orders"))); answer.Sends() {
		t.Errorf("the gate heard %q", answer)
	}
}

func TestTheEndWithdrawsAQuestion(t *testing.T) {
	r := newRig(t)
	r.options.Asker = person(func(ctx context.Context, _ approval.Question) (approval.Answer, error) {
		go r.session.End()
		<-ctx.Done()
		return approval.Once, nil // too late
	})
	r.start()
	if answer, _ := r.ask(approval.LikelyRead, attempt(likelyRead("/search"))); answer.Sends() {
		t.Errorf("the gate heard %q", answer)
	}
}

func TestACallWaitsForTheOpenQuestion(t *testing.T) {
	r := newRig(t)
	asked, begun := make(chan struct{}), make(chan struct{})
	r.options.Asker = person(func(context.Context, approval.Question) (approval.Answer, error) {
		close(asked)
		<-begun
		time.Sleep(20 * time.Millisecond) // a call that does not wait would now miss
		r.show("Order placed")
		return approval.Once, nil
	})
	r.start()
	r.session.results.watcher.Attach(onBegin(func() { close(begun) }))
	go func() { _, _ = r.ask(approval.LikelyRead, attempt(likelyRead("/search"))) }()
	<-asked
	r.match(r.do(tools.AssertState{}).Text, `^Passed`)
}

func TestAPersonWhoRefusesIsLeftAloneUntilTheNextCall(t *testing.T) {
	for answer, want := range map[approval.Answer]int32{approval.Dismissed: 1, approval.No: 2, approval.Once: 5} {
		t.Run(string(answer), func(t *testing.T) {
			r := newRig(t)
			var asked atomic.Int32
			r.options.Asker = person(func(context.Context, approval.Question) (approval.Answer, error) {
				asked.Add(1)
				return answer, nil
			})
			r.start()
			r.onAct(func(context.Context, wire.Action) error {
				for range 5 {
					_, _ = r.ask(approval.LikelyRead, attempt(likelyRead("/search")))
				}
				return nil
			})
			r.do(save)
			r.do(save)
			if asked.Load() != 2*want {
				t.Errorf("two calls brought %d questions; want %d each", asked.Load(), want)
			}
		})
	}
}
