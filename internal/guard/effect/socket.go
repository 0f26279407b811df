package effect

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/weburl"
)

// maxGreetingBytes is how much of the server's first message is kept.
const maxGreetingBytes = 4 << 10

// A Socket is what is known of one WebSocket. It is safe for concurrent use.
type Socket struct {
	address     weburl.URL
	subprotocol string
	greeting    atomic.Pointer[string]
}

// NewSocket describes a socket that the server has accepted, with the subprotocol that it chose, or "".
func NewSocket(address weburl.URL, subprotocol string) *Socket {
	return &Socket{address: address, subprotocol: subprotocol}
}

// Hear takes the server's first message, which may show the protocol. Later calls do nothing.
func (s *Socket) Hear(message []byte) {
	if s.greeting.Load() == nil {
		greeting := string(message[:min(len(message), maxGreetingBytes)])
		s.greeting.CompareAndSwap(nil, &greeting)
	}
}

// A Message is one whole message of the page.
type Message struct {
	Data   []byte
	Binary bool
}

// Classify says what a message would do.
func (s *Socket) Classify(message Message) Result {
	server := peer{path: s.address.Path, query: form.Query(s.address.Query), subprotocol: s.subprotocol}
	if greeting := s.greeting.Load(); greeting != nil {
		server.greeting = *greeting
	}
	for _, classify := range socketProtocols {
		if result, known := classify(server, message); known {
			return result
		}
	}
	return Result{}
}

// A peer is what the server has shown of itself. A short message such as "3"
// means nothing until it has shown its protocol. Where the client speaks first,
// only a message that no other protocol could mean is taken on its own word.
type peer struct {
	path  string
	query form.Form
	// subprotocol is the one that the server chose, and greeting its first message.
	subprotocol, greeting string
}

// packed is the result for several parts that travel together. It is proved only if each part is.
// pack puts the proved parts together again.
func packed(parts [][]byte, classify func([]byte) Result, pack func([][]byte) []byte) Result {
	var (
		proved       [][]byte
		passed, held []Result
	)
	for _, part := range parts {
		result := classify(part)
		if result.IsProved() {
			proved, passed = append(proved, part), append(passed, result)
		} else {
			held = append(held, result)
		}
	}
	if len(held) == 0 {
		return together(passed)
	}
	result := together(held)
	if len(proved) > 0 {
		result.Remainder = pack(proved)
	}
	return result
}

// gravity lists the effects from the least grave.
var gravity = []Effect{Upkeep, Read, LikelyRead, Unknown, Write}

// together returns the gravest result, with the operations of them all.
func together(results []Result) Result {
	if len(results) == 0 {
		return Result{}
	}
	gravest := slices.MaxFunc(results, func(a, b Result) int {
		return slices.Index(gravity, a.Effect) - slices.Index(gravity, b.Effect)
	})
	var operations []string
	for _, result := range results {
		operations = append(operations, result.Operation)
	}
	gravest.Operation = joinNames(operations)
	return gravest
}

// joinNames lists each name once. If one is missing there is no name for the whole.
func joinNames(names []string) string {
	if slices.Contains(names, "") {
		return ""
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ",")
}

func joinWith(separator string) func([][]byte) []byte {
	return func(parts [][]byte) []byte { return bytes.Join(parts, []byte(separator)) }
}
