package gate

import (
	"net/http"
	"sync"
	"time"
)

const (
	// documentPatience is how long a client has to send a persisted query again with its document.
	documentPatience = time.Second
	// maxHashes bounds the hashes that are followed. Others are simply held.
	maxHashes = 2000
)

// challengeHash answers a GraphQL request that has only a hash, which proves nothing, so that the client sends
// the document. It reports whether it did. If no document follows, the request is recorded as held after all.
func (h *handler) challengeHash(w http.ResponseWriter, x *exchange) bool {
	hash, challenge := x.decision.Hash, x.decision.Challenge
	if hash == "" {
		return false
	}
	if challenge == nil {
		h.hashes.settle(hash)
		return false
	}
	unanswered := x.candidate
	unanswered.decision = held(x.decision, x.decision.Why)
	report := func() { _ = h.reportHeld(h.attempt(&unanswered, nil)) }
	if !h.hashes.await(hash, report) {
		return false
	}
	fake(w, x.Header, answerOf(challenge))
	return true
}

// A hashWatch follows the persisted queries whose documents have been asked for. It is safe for concurrent use.
type hashWatch struct {
	mu sync.Mutex
	// awaited has nil for a hash whose client sent no document.
	awaited map[string]*awaitedDocument
}

type awaitedDocument struct {
	timer  *time.Timer
	report func()
}

// await reports whether it is worth asking for a hash's document, and then calls report unless that comes in time.
func (w *hashWatch) await(hash string, report func()) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier, isKnown := w.awaited[hash]; isKnown {
		return earlier != nil
	}
	if len(w.awaited) == maxHashes {
		return false
	}
	if w.awaited == nil {
		w.awaited = map[string]*awaitedDocument{}
	}
	document := &awaitedDocument{report: report}
	document.timer = time.AfterFunc(documentPatience, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.awaited[hash] == document {
			w.giveUpLocked(hash)
		}
	})
	w.awaited[hash] = document
	return true
}

// settle notes that a hash has come with its document.
func (w *hashWatch) settle(hash string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if document := w.awaited[hash]; document != nil {
		document.timer.Stop()
	}
	delete(w.awaited, hash)
}

// giveUp reports every request whose document is still awaited.
func (w *hashWatch) giveUp() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for hash := range w.awaited {
		w.giveUpLocked(hash)
	}
}

func (w *hashWatch) giveUpLocked(hash string) {
	if document := w.awaited[hash]; document != nil {
		document.timer.Stop()
		document.report()
		w.awaited[hash] = nil
	}
}
