package liveview

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/theseus/theseus/internal/approval"
)

var orderQuestion = approval.Question{Kind: approval.Write, Requests: []approval.Request{{Method: "POST"}}}

// askWithAPageOpen returns the ID that the page is shown, and the answer to come.
func askWithAPageOpen(ctx context.Context, person *visitor) (id string, answered <-chan approval.Answer) {
	t := person.t
	t.Helper()
	events := person.open("GET", "events?hidden", "")
	t.Cleanup(func() { events.Body.Close() })
	answer := make(chan approval.Answer, 1)
	go func() {
		given, _ := person.view.Ask(ctx, orderQuestion)
		answer <- given
	}()
	var shown struct{ Questions []question }
	if err := json.Unmarshal([]byte(awaitEvent(t, bufio.NewScanner(events.Body), `"heading"`)), &shown); err != nil {
		t.Fatal(err)
	}
	return shown.Questions[0].ID, answer
}

func answerBody(id string, answer approval.Answer) string {
	return fmt.Sprintf(`{"question":%q,"answer":%q}`, id, answer)
}

func TestOnlyTheViewsOwnPageCanAnswer(t *testing.T) {
	view := serve(t, Subject{})
	person := newPerson(t, view)
	id, answered := askWithAPageOpen(t.Context(), person)

	once := answerBody(id, approval.Once)
	if status, _ := newVisitor(t, view).post("answer", once); status != http.StatusForbidden {
		t.Errorf("without the cookie: status %d", status)
	}
	if status, _ := person.post("answer", once, "Origin", "http://localhost:3000"); status != http.StatusForbidden {
		t.Errorf("from another page: status %d", status)
	}
	if _, got := person.post("answer", answerBody("another", approval.Once)); got.Problem == "" {
		t.Error("an answer to another question was taken")
	}
	person.post("answer", answerBody(id, approval.No))
	if got := <-answered; got != approval.No {
		t.Errorf("the answer is %q", got)
	}
	if _, got := person.post("answer", once); got.Problem == "" {
		t.Error("a second answer was taken")
	}
}

func TestAnAnswerThatIsNotOfferedSendsNothing(t *testing.T) {
	person := newPerson(t, serve(t, Subject{}))
	id, answered := askWithAPageOpen(t.Context(), person)
	person.post("answer", answerBody(id, approval.Site))
	if got := <-answered; got.Sends() {
		t.Errorf("the answer is %q", got)
	}
}

func TestAWithdrawnQuestionCannotBeAnswered(t *testing.T) {
	person := newPerson(t, serve(t, Subject{}))
	ctx, withdraw := context.WithCancel(t.Context())
	id, answered := askWithAPageOpen(ctx, person)
	withdraw()
	<-answered
	if _, got := person.post("answer", answerBody(id, approval.Once)); got.Problem == "" {
		t.Error("the answer was taken")
	}
}

func TestAQuestionWaitsOnlyForSomeoneWhoMayCome(t *testing.T) {
	for want, prepare := range map[time.Duration]func(*feed){
		0:              func(*feed) {},
		arrivalTimeout: func(f *feed) { f.expectPage(arrivalTimeout) },
		time.Minute + returnTimeout: func(f *feed) {
			time.AfterFunc(time.Minute, f.countOpen())
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			view := &View{feed: newFeed()}
			prepare(view.feed)
			began := time.Now()
			_, err := view.Ask(t.Context(), orderQuestion)
			if waited := time.Since(began); !errors.Is(err, approval.ErrNobody) || waited != want {
				t.Errorf("after %v: %v; want nobody after %v", waited, err, want)
			}
		})
	}
}
