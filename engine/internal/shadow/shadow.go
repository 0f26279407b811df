// Package shadow lets a page go on after a held write. It answers the write in its protocol's shape, remembers
// what the write would have done, and shows that in later reads of JSON. Where it is unsure it leaves the server's
// answer alone. It decides nothing about what is sent, and keeps all it knows in memory.
//
// Start at [Shadow.Fake] for a write and [Shadow.Read] for a read. Each protocol has a file.
package shadow

import (
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/theseus/theseus/engine/internal/shadow/ledger"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// MaxWriteBytes is how much the bodies of remembered writes may come to. Past it the shadow forgets them, and
// reads show the server's own answers for the rest of the session.
const MaxWriteBytes = 8 << 20

// writeOverhead is counted for each write, so that empty ones are bounded too.
const writeOverhead = 1 << 10

// A Request is what the browser asked for.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	// Body may be only the beginning of a long one, which then reads as no JSON.
	Body []byte
	// Document is true for the load of a tab or frame.
	Document bool
	// Chatter is true for a write that a page makes by itself, such as telemetry. It is no item of a collection.
	Chatter bool
}

// An Answer is a response that no server gave.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// A Shadow is one session's memory of held writes. The zero value is ready, and it is safe for concurrent use.
type Shadow struct {
	mu      sync.Mutex
	seen    memory
	ids     ledger.IDs
	changes changes
	written int
}

// changes is what held writes would have done.
type changes struct {
	// collections are keyed by their address, or by origin and noun for protocols that name operations.
	collections map[string]*ledger.Collection
	documents   map[string]*document
	chosen      chosenIDs
	scopes      map[string]url.Values
	// touched is true once the write being faked has been given a place here.
	touched bool
}

// Fake answers a held write in its protocol's shape, and remembers what it would do. It reports false if the
// request shows no protocol that it knows.
func (s *Shadow) Fake(r Request) (Answer, bool) {
	if r.Document {
		return Answer{}, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes.touched = false
	defer s.countLocked(r)
	protocols := []func(Request) (Answer, bool){
		fakeInertia, fakeServerAction, fakeFormAction, fakeSwap, fakeTransport,
		s.fakeGraphQL, s.fakeTRPC, s.fakeJSONRPC, s.fakeREST,
	}
	for _, fake := range protocols {
		if answer, ok := fake(r); ok {
			return answer, true
		}
	}
	return Answer{}, false
}

// countLocked charges a write that was remembered, and forgets all once the cap is passed.
func (s *Shadow) countLocked(r Request) {
	if s.changes.touched {
		s.written += len(r.Body) + writeOverhead
	}
	if s.written > MaxWriteBytes {
		s.changes = changes{}
	}
}

// IsFull reports whether the shadow has passed [MaxWriteBytes] and no longer changes reads.
func (s *Shadow) IsFull() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written > MaxWriteBytes
}

// CacheMayHide reports whether the browser may keep an answer that a held write has since outdated. Its cache must
// then be emptied before the page hears of the write. A call resets it.
func (s *Shadow) CacheMayHide() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	mayHide := s.seen.cacheable && len(s.changes.collections)+len(s.changes.documents) > 0
	if mayHide {
		s.seen.cacheable = false
	}
	return mayHide
}

// collection returns the collection with this key, new if need be.
func (c *changes) collection(key, noun string) *ledger.Collection {
	c.touched = true
	if c.collections == nil {
		c.collections = map[string]*ledger.Collection{}
	}
	if c.collections[key] == nil {
		c.collections[key] = &ledger.Collection{Noun: noun}
	}
	return c.collections[key]
}

// create adds an item to a collection, with an id of the kind that its like have.
func (s *Shadow) create(in *ledger.Collection, sent *tree.Object, like []*tree.Object, example any) *tree.Object {
	idField := in.IDField(like)
	if len(like) > 0 {
		example = like[0].Get(idField)
	}
	id := sent.Get(idField) // some pages choose the id themselves
	if text := tree.Text(id); text == "" || text == "0" || text == "-1" {
		var made bool
		id, made = s.ids.New(example)
		if !made {
			s.written += MaxWriteBytes
			return sent
		}
	} else {
		s.changes.noteChosenIDs(tree.Of("id", id), nil)
	}
	return in.Create(id, sent, like, time.Now())
}

// AnswerWith returns an answer with this body.
func AnswerWith(status int, contentType, body string) Answer {
	return Answer{Status: status, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)}
}

func answerJSON(status int, value any) Answer {
	return AnswerWith(status, "application/json", string(tree.Encode(value)))
}

func answerEmpty() Answer { return Answer{Status: http.StatusNoContent, Header: http.Header{}} }
