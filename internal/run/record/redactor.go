package record

import "sync"

// A Redactor takes out of text what a [Run] would, for a file that is stored elsewhere, such as a baseline.
// The zero value is ready. It is safe for concurrent use.
type Redactor struct {
	mu    sync.Mutex
	known typedValues
}

// Learn notes the tokens in an address, to remove them from later text that repeats them.
func (r *Redactor) Learn(address string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.learnTokens(address)
}

// Typed notes a value that was typed, to remove it from later text.
func (r *Redactor) Typed(value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known.add(value)
}

// Text is [RedactText] that also removes what the redactor has learnt.
func (r *Redactor) Text(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known.redactText(text)
}

// URL is [RedactURL] that also removes what the redactor has learnt.
func (r *Redactor) URL(address string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known.redactURL(address)
}

// Write returns a copy of w in which no name is a typed value or a token.
func (r *Redactor) Write(w Write) Write {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known.redactWrite(w)
}
