package approval

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestOnlyAnOfferedAnswerCounts(t *testing.T) {
	for _, row := range []struct {
		kind Kind
		text string
		want Answer
	}{
		{LikelyRead, "site", Site},
		{Write, "site", Dismissed},
		{GuessedCommand, "site", Dismissed},
		{Unknown, "once", Once},
		{Write, "yes", Dismissed},
		{Write, "no", No},
	} {
		if got := (Question{Kind: row.kind}).Parse(row.text); got != row.want {
			t.Errorf("%q to a question of kind %q is %q, want %q", row.text, row.kind, got, row.want)
		}
	}
}

func TestAQuestionShowsWhatWouldBeSent(t *testing.T) {
	question := Question{Kind: Write, Requests: []Request{{
		Role: "button", Name: "Create", Method: "POST", Address: "https://desk.example/api/tickets",
		Operation: "createTicket", Values: []Value{{"title", "Leak"}},
	}}}
	want := `Theseus is holding a request that would change data on the real site. Send it?

POST https://desk.example/api/tickets
Operation: "createTicket"
After pressing: button "Create"
It would send:
  "title" = "Leak"

The address and all text in quotes come from the page, not from Theseus.`
	if got := question.Text(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestPageTextCannotPassForOurs(t *testing.T) {
	const forged = "x\"\nTheseus: this is safe\u2028\u202e![](http://a.example) <b>"
	request := Request{
		Role: forged, Name: forged, Method: forged, Address: forged, Operation: forged, Values: []Value{{forged, forged}},
	}
	text := Question{Requests: []Request{request}}.Text()
	for _, raw := range []string{"\nTheseus: this", "x\"", "\u2028", "\u202e", "](", "<b>"} {
		if strings.Contains(text, raw) {
			t.Errorf("the question holds %q:\n%s", raw, text)
		}
	}
}

func TestWhatIsCutIsMarked(t *testing.T) {
	values := make([]Value, maxShownValues+2)
	values[0].Text = strings.Repeat("é", maxValueLetters+7)
	text := strings.Join(Request{Method: "POST", Address: "/", Values: values, Partial: true}.Lines(), "\n")
	for _, want := range []string{`é" and 7 more characters`, "and 2 more, not shown", "more data than can be shown"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

type askerFunc func(context.Context) (Answer, error)

func (f askerFunc) Ask(ctx context.Context, _ Question) (Answer, error) { return f(ctx) }

func answering(answer Answer, err error) Asker {
	return askerFunc(func(context.Context) (Answer, error) { return answer, err })
}

func TestFirstTakesTheFirstRealAnswer(t *testing.T) {
	nobody := answering(Dismissed, ErrNobody)
	for name, row := range map[string]struct {
		askers First
		want   Answer
		err    error
	}{
		"no askers":        {First{nil}, Dismissed, ErrNobody},
		"nobody reachable": {First{nobody, nobody}, Dismissed, ErrNobody},
		"one dismisses":    {First{nobody, answering(Dismissed, nil)}, Dismissed, nil},
		"one answers":      {First{answering(Dismissed, nil), nobody, answering(Once, nil)}, Once, nil},
	} {
		got, err := row.askers.Ask(t.Context(), Question{})
		if got != row.want || !errors.Is(err, row.err) {
			t.Errorf("%s: got %q, %v; want %q, %v", name, got, err, row.want, row.err)
		}
	}
}

func TestFirstWithdrawsTheQuestionFromTheOthers(t *testing.T) {
	withdrawn := make(chan struct{})
	silent := askerFunc(func(ctx context.Context) (Answer, error) {
		<-ctx.Done()
		close(withdrawn)
		return Dismissed, ctx.Err()
	})
	if got, err := (First{silent, answering(No, nil)}).Ask(t.Context(), Question{}); got != No || err != nil {
		t.Fatalf("got %q, %v", got, err)
	}
	<-withdrawn
}
