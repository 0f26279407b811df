package approval

import (
	"fmt"
	"strconv"
	"strings"
)

// These keep a question short enough to be read. What they cut is marked.
const (
	maxShownValues   = 40
	maxValueLetters  = 300
	maxNameLetters   = 80
	maxAddressLength = 300
)

// Heading is the question itself. It holds no page text.
func (q Question) Heading() string {
	subject, them := "a request", "it"
	if len(q.Requests) > 1 {
		subject, them = fmt.Sprintf("%d requests", len(q.Requests)), "them"
	}
	var judgement string
	switch q.Kind {
	case LikelyRead:
		judgement = "named like a read. A name is no proof, but the page may lack its data without " + them
	case GuessedCommand:
		judgement = "that may be a command, and could change data"
	case Write:
		judgement = "that would change data on the real site"
	case Unknown:
		judgement = "whose effect it cannot tell, and which could change data on the real site"
	}
	return fmt.Sprintf("Theseus is holding %s %s. Send %s?", subject, judgement, them)
}

// Explain says what an answer to this question does.
func (q Question) Explain(answer Answer) string {
	lasting := "for the rest of this session"
	if q.Saves {
		lasting = "from now on, and save that in the site's profile"
	}
	requests, operations := "this request", "this operation"
	if len(q.Requests) > 1 {
		requests, operations = "these requests", "these operations"
	}
	switch answer {
	case Once:
		return "Send " + requests + " only"
	case Always:
		return "Send " + operations + " " + lasting
	case Site:
		return "Send every request named like a read " + lasting
	case No, Dismissed:
	}
	return "Hold " + operations + ", and do not ask again in this session"
}

// Text is the whole question as plain text. Page text is quoted and on one line, so it cannot pass for ours.
func (q Question) Text() string {
	var text strings.Builder
	text.WriteString(q.Heading() + "\n")
	for _, request := range q.Requests {
		text.WriteString("\n" + strings.Join(request.Lines(), "\n") + "\n")
	}
	text.WriteString("\nThe address and all text in quotes come from the page, not from Theseus.")
	return text.String()
}

// Lines describes the request, a fact a line.
func (r Request) Lines() []string {
	lines := []string{token(r.Method, maxNameLetters) + " " + token(r.Address, maxAddressLength)}
	if r.Operation != "" {
		lines = append(lines, "Operation: "+quote(r.Operation, maxNameLetters))
	}
	if r.Role != "" || r.Name != "" {
		lines = append(lines, "After pressing: "+token(r.Role, maxNameLetters)+" "+quote(r.Name, maxNameLetters))
	}
	if r.Why != "" {
		lines = append(lines, "Held because "+r.Why)
	}
	if len(r.Values) > 0 {
		lines = append(lines, "It would send:")
	}
	shown := r.Values[:min(len(r.Values), maxShownValues)]
	for _, value := range shown {
		lines = append(lines, "  "+value.line())
	}
	if hidden := len(r.Values) - len(shown); hidden > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, not shown", hidden))
	}
	if r.Partial {
		lines = append(lines, "It carries more data than can be shown here.")
	}
	return lines
}

func (v Value) line() string {
	if v.Name == "" {
		return quote(v.Text, maxValueLetters)
	}
	return quote(v.Name, maxNameLetters) + " = " + quote(v.Text, maxValueLetters)
}

// markup breaks the links, images and tags of a client that shows a question as Markdown.
var markup = strings.NewReplacer("](", `]\x28`, "<", `\x3c`, "`", `\x60`)

// quote escapes quotes, line breaks and every character that does not print.
func quote(text string, maxLetters int) string {
	letters := []rune(text)
	if len(letters) <= maxLetters {
		return markup.Replace(strconv.Quote(text))
	}
	beginning := quote(string(letters[:maxLetters]), maxLetters)
	return fmt.Sprintf("%s and %d more characters", beginning, len(letters)-maxLetters)
}

// token leaves out the quotes of text that is one plain word, as a method or an address is.
func token(text string, maxLetters int) string {
	quoted := quote(text, maxLetters)
	if quoted == `"`+text+`"` && !strings.Contains(text, " ") {
		return text
	}
	return quoted
}
