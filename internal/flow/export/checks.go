package export

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/text/termsafe"
	"github.com/theseus/theseus/internal/verdict"
)

// socketMethod is the method of a WebSocket message, which a test does not see among its requests.
const socketMethod = "WS"

// settle waits for the requests and navigations that steps have set off since the last such wait.
func (s *script) settle() {
	if s.unsettled {
		s.Watches, s.unsettled = true, false
		s.do(s.call("traffic", "settle", "page"))
	}
}

// awaitWrites waits for the writes that the run saw follow a step, and for whatever their answers lead to.
func (s *script) awaitWrites(writes []flow.Write) {
	awaited := map[string]bool{}
	for _, w := range writes {
		code := s.call("traffic", "waitFor", s.quote(w.Method), s.quote(pathPattern(w.Path)))
		if w.Method != socketMethod && !awaited[code] {
			awaited[code] = true
			s.do(code)
		}
	}
	if len(writes) > 0 {
		s.unsettled = true
		s.settle()
	}
}

// addVerdict checks the criterion first, since a message may go away, and then the writes.
func (s *script) addVerdict() {
	for _, clause := range s.Flow.Criterion {
		s.addClause(clause)
	}
	// Each entry takes a request of its own, so the narrow ones choose first.
	writes := slices.Clone(s.Flow.Writes)
	slices.SortStableFunc(writes, func(a, b flow.Write) int { return narrowness(b) - narrowness(a) })
	for _, w := range writes {
		s.addWriteCheck(w)
	}
	if len(writes) > 0 {
		s.settle()
	}
}

func narrowness(w flow.Write) int {
	return len(w.Values) + len(w.Fields) + len(mentionsOf(w)) - strings.Count(w.Path, "*")
}

func mentionsOf(w flow.Write) []string {
	return slices.DeleteFunc([]string{w.Action, w.Operation}, func(name string) bool { return name == "" })
}

func (s *script) addClause(clause verdict.Clause) {
	if slices.ContainsFunc(clause, func(term verdict.Term) bool { return term.Absent }) {
		s.settle() // text that has not come yet is absent too
	}
	if len(clause) == 1 {
		s.addExpectation(clause[0].Phrase, clause[0].Absent, 0)
		return
	}
	var shown, absent []string
	for _, term := range clause {
		if term.Absent {
			absent = append(absent, term.Phrase)
		} else {
			shown = append(shown, term.Phrase)
		}
	}
	s.addAnyOf(shown, absent, 0)
}

func (s *script) addExpectation(text string, absent bool, timeout time.Duration) {
	switch {
	case s.Frames && absent:
		s.addAnyOf(nil, []string{text}, timeout)
		return
	case s.Frames:
		s.addAnyOf([]string{text}, nil, timeout)
		return
	}
	arguments := []any{0}
	if timeout > 0 {
		arguments = append(arguments, option{"timeout", fmt.Sprint(timeout.Milliseconds())})
	}
	visible := s.call(s.call("page", "getByText", s.text(text)), "filter", option{"visible", s.yes})
	method := s.found
	if absent {
		method = "toHaveCount"
	}
	s.do(s.call("expect("+visible+")", method, arguments...))
}

// addAnyOf waits until some frame shows one of the first texts, or no frame shows one of the second.
func (s *script) addAnyOf(shown, absent []string, timeout time.Duration) {
	s.Searches = true
	s.do(fmt.Sprintf("%s(page, %s, %s, %d)", s.spell("expectAnyOf"),
		listOf(shown, s.text), listOf(absent, s.text), max(timeout, flow.DefaultTimeout).Milliseconds()))
}

func (s *script) addWriteCheck(w flow.Write) {
	if w.Method == socketMethod {
		s.add(fmt.Sprintf(s.comment, "Not checked: the socket message "+termsafe.Line(w.String())))
		return
	}
	s.Watches, s.ChecksWrites = true, true
	arguments := []any{s.quote(w.Method), s.quote(pathPattern(w.Path))}
	if w.Host != "" {
		arguments = append(arguments, option{"host", s.quote(w.Host)})
	}
	if mentions := mentionsOf(w); len(mentions) > 0 {
		arguments = append(arguments, option{"mentions", listOf(mentions, s.quote)})
	}
	if len(w.Fields) > 0 {
		arguments = append(arguments, option{"fields", listOf(w.Fields, s.quote)})
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(w.Values)) {
		pairs = append(pairs, s.quote(name)+": "+s.typedText(w.Values[name]))
	}
	if len(pairs) > 0 {
		arguments = append(arguments, option{"values", "{" + strings.Join(pairs, ", ") + "}"})
	}
	s.do(s.call("traffic", "expectWrite", arguments...))
}

// pathPattern turns a write's path into a regular expression that both languages read alike.
func pathPattern(path string) string {
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	rest := ""
	if last := len(segments) - 1; segments[last] == "**" {
		segments, rest = segments[:last], "(/.*)?"
	}
	for i, segment := range segments {
		segments[i] = regexp.QuoteMeta(segment)
		if segment == "*" || strings.HasPrefix(segment, ":") {
			segments[i] = "[^/]+"
		}
	}
	return strings.Join(segments, "/") + rest
}

func listOf(items []string, write func(string) string) string {
	code := make([]string, len(items))
	for i, item := range items {
		code[i] = write(item)
	}
	return "[" + strings.Join(code, ", ") + "]"
}
