package sandbox

import (
	"strings"
	"sync"
	"unicode"
)

// maxTailBytes caps what is kept of the engine's standard error.
const maxTailBytes = 1024

// A tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[max(0, len(p)-maxTailBytes):]...)
	t.kept = t.kept[max(0, len(t.kept)-maxTailBytes):]
	return len(p), nil
}

// String returns one printable line, since the engine is not trusted with a terminal.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	words := strings.FieldsFunc(strings.ToValidUTF8(string(t.kept), ""), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	})
	return strings.Join(words, " ")
}
