// Package questions puts the gate's questions to a person, records each answer, and saves
// the lasting ones in the site's profile. The gate decides what is asked about. Start at [Service.Serve].
package questions

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/intake"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/wire"
	"github.com/theseus/theseus/profiles"
)

const (
	// maxRequests is more than a person can weigh in one question. The gate sends far fewer.
	maxRequests = 100
	// maxRefusals is how often a person need say no during one call, however many requests a page then tries.
	maxRefusals = 2
)

// A Service answers the gate of one session. It is safe for concurrent use.
type Service struct {
	Intake *intake.Intake
	// Clock stands still while a question is open.
	Clock *limits.Clock
	// Life ends with the run, which withdraws an open question.
	Life context.Context
	// Extend adds to the site's profile and returns its name. With nil, every answer lasts for the session.
	Extend func(profiles.Addition) (string, error)
	// AlwaysSends, if set, is told that a person has let a write through for the rest of the session.
	AlwaysSends func()

	mu     sync.Mutex
	askers []namedAsker
	// refusals counts the questions since the last call began that sent nothing. One left unanswered counts
	// as all of them, so that a page cannot keep a forgotten session open with one question after another.
	refusals int
}

// A namedAsker is a way to reach a person, with the name that the record gives it.
type namedAsker struct {
	approval.Asker
	name string
}

// AddAsker adds a way to reach a person. All are asked at once, and the first answer counts.
func (s *Service) AddAsker(name string, asker approval.Asker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.askers = append(s.askers, namedAsker{asker, name})
}

// BeginCall notes that the agent or the person does something new, about which they may be asked again.
func (s *Service) BeginCall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals = 0
}

func (s *Service) countRefusal(answer approval.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer == approval.Dismissed {
		s.refusals = maxRefusals
	} else if !answer.Sends() {
		s.refusals++
	}
}

// Serve answers the questions that come over the link.
func (s *Service) Serve(link *wire.Link) { wire.Ask.Handle(link, s.answer) }

// answer returns only once the answer is on the disk. On an error the gate holds the requests.
func (s *Service) answer(ctx context.Context, asked wire.Question) (approval.Answer, error) {
	if len(asked.Requests) == 0 || len(asked.Requests) > maxRequests {
		return approval.Dismissed, errors.New("a question needs a few requests")
	}
	question := approval.Question{Kind: asked.Kind}
	var requests []record.Write
	for _, attempt := range asked.Requests {
		request := s.Intake.Clean(attempt.Write)
		requests = append(requests, request)
		question.Requests = append(question.Requests, describe(s.Intake.Vault, request.Write, attempt.Values))
	}
	if s.Intake.Sealed && question.Kind != approval.LikelyRead {
		return approval.Dismissed, errors.New("this session asks about no write")
	}
	question.Saves = s.Extend != nil && canSave(question.Kind, requests)

	answer, via, err := s.ask(ctx, question)
	if err != nil {
		return approval.Dismissed, err
	}
	s.countRefusal(answer)
	savedIn := s.save(question, answer, requests)
	if err := s.record(answer, via, savedIn, requests); err != nil {
		s.Intake.News.Notef("The user's answer could not be recorded, so nothing was sent: %s.", view.Safe(err.Error()))
		return approval.Dismissed, err
	}
	s.Intake.News.Notef("%s", tell(answer, savedIn, requests))
	if answer == approval.Always && question.Kind != approval.LikelyRead && s.AlwaysSends != nil {
		s.AlwaysSends()
	}
	return answer, nil
}

// ask waits for a person, and says by which way they answered. A question that times out is dismissed.
func (s *Service) ask(ctx context.Context, question approval.Question) (answer approval.Answer, via string, err error) {
	s.mu.Lock()
	askers := slices.Clone(s.askers)
	hasHadEnough := s.refusals >= maxRefusals
	s.mu.Unlock()
	if hasHadEnough {
		return approval.Dismissed, "", approval.ErrNobody
	}

	defer s.Clock.Pause()()
	ctx, withdraw := context.WithTimeout(ctx, approval.Timeout)
	defer withdraw()
	defer context.AfterFunc(s.Life, withdraw)()

	var givenBy sync.Map
	var all approval.First
	for _, asker := range askers {
		all = append(all, witness{asker, &givenBy})
	}
	answer, err = all.Ask(ctx, question)
	switch {
	case s.Life.Err() != nil:
		return approval.Dismissed, "", errors.New("the run has ended")
	case answer == approval.Dismissed && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return approval.Dismissed, "", nil
	case err != nil:
		return approval.Dismissed, "", err
	}
	name, _ := givenBy.Load(answer)
	via, _ = name.(string)
	return question.Parse(string(answer)), via, nil
}

// A witness notes which asker first gave each answer.
type witness struct {
	asker   namedAsker
	givenBy *sync.Map
}

func (w witness) Ask(ctx context.Context, question approval.Question) (approval.Answer, error) {
	answer, err := w.asker.Ask(ctx, question)
	if err == nil {
		w.givenBy.LoadOrStore(answer, w.asker.name)
	}
	return answer, err
}

func (s *Service) record(answer approval.Answer, via, savedIn string, requests []record.Write) error {
	for _, request := range requests {
		err := s.Intake.Journal.AddAnswer(record.Answer{
			Call: request.Call, Request: request.String(), Control: request.Cause.Name,
			Answer: string(answer), Via: via, Sent: answer.Sends(), Saved: savedIn,
		})
		if err != nil {
			return err
		}
	}
	return nil
}
