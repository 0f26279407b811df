package gate

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/wire"
)

var asJSON = []string{"Content-Type", "application/json"}

func echo(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }

// person has each question sent on the first channel, and answers it with what comes on the second.
func (r *rig) person(mode policy.AskMode) (<-chan wire.Question, chan<- approval.Answer) {
	questions, answers := make(chan wire.Question, 10), make(chan approval.Answer, 10)
	wire.Ask.Handle(r.host, func(ctx context.Context, question wire.Question) (approval.Answer, error) {
		questions <- question
		select {
		case answer := <-answers:
			return answer, nil
		case <-ctx.Done():
			return approval.Dismissed, ctx.Err()
		}
	})
	r.SetPolicy(policy.Policy{Ask: mode})
	return questions, answers
}

func TestAnApprovedWriteWaitsAndThenLeavesAsItWas(t *testing.T) {
	overBoth(t, echo, func(t *testing.T, r *rig) {
		questions, answers := r.person(policy.AskWrites)
		const body = `{ "title" : "Leak" }`
		replies := make(chan answered, 1)
		go func() {
			got, _ := r.try("POST", "/api/tickets", body, asJSON...)
			replies <- got
		}()
		asked := (<-questions).Requests[0]
		if arrived, _, _ := r.seen(); len(arrived) > 0 || !r.waiting.Load() || asked.Values.Fields[0].Text != "Leak" {
			t.Errorf("while asking about %+v, %v arrived", asked, arrived)
		}
		answers <- approval.Once
		if got := <-replies; got.body != body {
			t.Errorf("the server got %q", got.body)
		}
		r.do("POST", "/api/tickets", body, asJSON...)
		arrived, writes, _ := r.seen()
		if len(arrived) != 1 || len(writes) != 2 || !writes[0].Sent || !writes[0].Approved || writes[1].Sent {
			t.Errorf("arrived %v, recorded %+v", arrived, writes)
		}
	})
}

func TestAnswersLastForTheSession(t *testing.T) {
	for answer, want := range map[approval.Answer]string{
		approval.Always:    "/a/search /a/search",
		approval.Site:      "/a/search /a/search /b/list",
		approval.No:        "",
		approval.Dismissed: "",
	} {
		r := newRig(t, false, nil)
		questions, answers := r.person(policy.AskReads)
		r.causes.Begin(pressing("Find"))
		answers <- answer
		answers <- approval.No
		r.do("POST", "/a/search", "{}", asJSON...)
		r.SetPolicy(policy.Policy{Ask: policy.AskReads})
		for _, path := range []string{"/a/search", "/b/list", "/b/create"} {
			r.do("POST", path, "{}", asJSON...)
		}
		arrived, writes, _ := r.seen()
		if got := strings.ReplaceAll(strings.Join(arrived, " "), "POST ", ""); got != want {
			t.Errorf("%q: %q arrived", answer, got)
		}
		if len(r.news()) != len(arrived) || len(writes)+len(arrived) != 4 || len(questions) > 2 {
			t.Errorf("%q: %d named reads, %d writes, %d questions", answer, len(r.news()), len(writes), len(questions))
		}
	}
}

func TestWithNobodyToAskARequestIsHeld(t *testing.T) {
	r := newRig(t, false, nil)
	wire.Ask.Handle(r.host, func(context.Context, wire.Question) (approval.Answer, error) {
		return approval.Always, approval.ErrNobody
	})
	r.SetPolicy(policy.Policy{Ask: policy.AskWrites})
	r.do("POST", "/a/search", "{}", asJSON...)
	if arrived, writes, _ := r.seen(); len(arrived) > 0 || len(writes) != 1 || !writes[0].IsLikelyRead() {
		t.Errorf("arrived %v, recorded %+v", arrived, writes)
	}
}

func TestAWriteThatCannotBeRecordedIsHeld(t *testing.T) {
	r := newRig(t, false, nil)
	wire.RecordWrite.Handle(r.host, func(context.Context, wire.Attempt) (wire.None, error) {
		return wire.None{}, errors.New("the disk is full")
	})
	r.SetPolicy(policy.Policy{Live: true})
	r.do("DELETE", "/orders/7", "")
	if arrived, writes, _ := r.seen(); len(arrived) > 0 || writes[0].Sent || writes[0].Why != whyUnrecorded {
		t.Errorf("arrived %v, recorded %+v", arrived, writes)
	}
}

func TestDrainingReportsWhatWaitsAndSendsNoMore(t *testing.T) {
	r := newRig(t, false, nil)
	questions, _ := r.person(policy.AskWrites)
	go func() { _, _ = r.try("DELETE", "/orders/7", "") }()
	<-questions
	_, err := wire.Drain.Call(t.Context(), r.host, wire.None{})
	must(t, err)
	r.SetPolicy(policy.Policy{Live: true})
	r.do("DELETE", "/orders/8", "")
	if arrived, writes, _ := r.seen(); len(arrived) > 0 || len(writes) != 2 {
		t.Errorf("arrived %v, recorded %+v", arrived, writes)
	}
}

func TestAnOriginsGuardsComeBeforeItsFirstPage(t *testing.T) {
	r := newRig(t, false, nil)
	blocked, err := weburl.ParsePattern("**/reports")
	must(t, err)
	wire.Visit.Handle(r.host, func(context.Context, weburl.Origin) (*policy.Policy, error) {
		return nil, errors.New("its profile is broken")
	})
	if got := r.do("GET", "/", "", asDocument...); !strings.Contains(got.body, "its profile is broken") {
		t.Errorf("got %+v", got)
	}
	wire.Visit.Handle(r.host, func(context.Context, weburl.Origin) (*policy.Policy, error) {
		return &policy.Policy{Block: []weburl.Pattern{blocked}}, nil
	})
	r.do("GET", "/reports", "", asDocument...)
	r.do("GET", "/about", "", asDocument...)
	if arrived, _, _ := r.seen(); !slices.Equal(arrived, []string{"GET /about"}) {
		t.Errorf("arrived %v", arrived)
	}
}
