package record

import "sync"

// A Redactor takes out of text what a [Run] would, for a file that is stored elsewhere, such as a baseline.
// The zero value is ready. It is safe for concurrent use.
type Redactor struct {
	mu    sync.Mutex
	known filter
}

// Learn notes the tokens in an address, to remove them from later text that repeats them.
func (r *Redactor) Learn(address string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.AddTokens(address)
}

// Typed notes a value that was typed, to remove it from later text.
func (r *Redactor) Typed(value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.Add(value)
}

// Text is [redact.Text] that also removes what the redactor has learnt.
func (r *Redactor) Text(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known.Text(text)
}

// URL is [redact.URL] that also removes what the redactor has learnt.
func (r *Redactor) URL(address string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known.URL(address)
}

// Write returns a copy of w in which no name is a typed value or a token.
func (r *Redactor) Write(w Write) Write {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known.redactWrite(w)
}
