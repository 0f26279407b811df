package explore

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

// The limits on what a site can put in a report.
const (
	maxFindings  = 500
	maxSenders   = 12
	maxOtherURLs = 20
	maxFields    = 100
)

// droppedConnection matches Chromium's errors for a server that gave no usable answer.
var droppedConnection = regexp.MustCompile(`ERR_(EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED|REFUSED)|TOO_MANY_REDIRECTS|` +
	`INCOMPLETE_CHUNKED_ENCODING|CONTENT_LENGTH_MISMATCH|CONTENT_DECODING_FAILED)`)

// A scene is what the explorer was doing when something happened.
type scene struct {
	// page is the template it acted on.
	page    string
	control Step
	Evidence
	// loads is true when the step opens an address, and so starts afresh.
	loads bool
	// fresh is false for a step that is only repeated, and needs no screenshot.
	fresh bool
	// faked is true when a write had been faked since the page was loaded.
	faked bool
}

// findings collects errors and writes, each kind once.
type findings struct {
	origin  string
	errors  []Error
	writes  []Write
	avoided []Avoided
	outside []string
	// sawFake is true when any request, asked for or not, was faked since the page was loaded.
	sawFake bool
	// news counts the errors, writes, pages and controls that were the first of their kind.
	news int
}

func (f *findings) shown(address string) string {
	return clean(local(f.origin, record.RedactURL(address)))
}

// addLogs looks through one step's log. Requests of a page that was loaded meanwhile are that page's.
func (f *findings) addLogs(at scene, landed string, entries []wire.LogEntry) {
	// The browser marks an error by the clock alone, which may blame a fake on the page before.
	f.sawFake = f.sawFake && !at.loads || slices.ContainsFunc(entries, func(e wire.LogEntry) bool { return e.Faked && e.Kind == wire.LogNetwork })
	for _, entry := range entries {
		switch {
		case entry.Kind == wire.LogException:
			thrown := at
			thrown.page, thrown.faked = landed, at.faked || entry.Faked && f.sawFake
			f.addScriptError(thrown, entry)
		case entry.Kind != wire.LogNetwork:
		case entry.Faked:
			// A beacon or a heartbeat explains no later error, so only an action's writes count.
			at.faked = at.faked || !at.loads && at.control.Role != ""
		case strings.EqualFold(entry.Level, "document"):
			f.addResponse(at, entry)
		default:
			requested := at
			requested.page = landed
			f.addResponse(requested, entry)
		}
	}
}

func (f *findings) addScriptError(at scene, entry wire.LogEntry) {
	message, _, _ := strings.Cut(strings.ReplaceAll(entry.Text, f.origin+"/", "/"), "\n")
	message = clean(message)
	// The script is left out of the ID, as its name changes with every build.
	f.addError(at, Error{Kind: ScriptError, Message: message, URL: f.shown(entry.URL)}, digits.ReplaceAllString(message, "0"))
}

func (f *findings) addResponse(at scene, entry wire.LogEntry) {
	kind, problem := ServerError, answered(entry.Status)
	switch {
	case entry.Status >= http.StatusInternalServerError:
	case entry.Status == http.StatusNotFound || entry.Status == http.StatusGone:
		kind = BrokenLink
	case droppedConnection.MatchString(entry.Text) && strings.HasPrefix(entry.URL, f.origin+"/"):
		problem = "failed with " + droppedConnection.FindString(entry.Text)
	default:
		return
	}
	f.addFailure(at, kind, entry.URL, entry.Status, problem)
}

func answered(status int) string {
	return fmt.Sprintf("answered %d %s", status, http.StatusText(status))
}

// addFailure notes a request that went wrong. Those to one template with one status are one error.
func (f *findings) addFailure(at scene, kind ErrorKind, url string, status int, problem string) {
	if target, ok := parseAddress(url); ok {
		url = f.shown(target.url)
		failure := Error{Kind: kind, URL: url, Status: status, Message: url + " " + strings.TrimSpace(problem)}
		f.addError(at, failure, fmt.Sprint(local(f.origin, target.template()), " ", status))
	}
}

func (f *findings) addError(at scene, found Error, identity string) {
	found.ID = digest(string(found.Kind), identity)
	found.Page, found.Evidence, found.AfterFakedReply, found.Count = at.page, at.Evidence, at.faked, 1
	i := slices.IndexFunc(f.errors, found.sameAs)
	if i < 0 {
		if len(f.errors) < maxFindings {
			f.errors = append(f.errors, found)
			f.news++
		}
		return
	}
	known := &f.errors[i]
	if known.AfterFakedReply && !found.AfterFakedReply {
		found.Count = known.Count
		*known = found
	}
	known.Count++
	if found.Kind != ScriptError && found.URL != known.URL && len(known.OtherURLs) < maxOtherURLs {
		known.OtherURLs = distinct(append(known.OtherURLs, found.URL))
	}
}

// addWrite notes a write as sent by the scene's control, or by its page if it has none.
func (f *findings) addWrite(at scene, sent record.Write) {
	found := Write{Method: sent.Method, URL: sent.Path, Action: ActionOf(sent.Write), Fields: []string{}}
	if !strings.HasSuffix(f.origin, "//"+sent.Host) {
		found.URL = sent.Host + sent.Path
	}
	found.ID = digest(found.Method, found.URL, found.Action)
	i := slices.IndexFunc(f.writes, found.sameAs)
	if i < 0 {
		if i = len(f.writes); i == maxFindings {
			return
		}
		f.writes = append(f.writes, found)
		f.news++
	}
	write := &f.writes[i]
	write.Count++
	write.Sent = write.Sent || sent.Sent
	for _, field := range slices.Concat(sent.Fields, sent.Query) {
		// A number in a field's name is a row's id.
		if field = rowNumber.ReplaceAllString(field, "[]"); len(write.Fields) < maxFields && !slices.Contains(write.Fields, field) {
			write.Fields = append(write.Fields, field)
		}
	}
	sender := Sender{Role: at.control.Role, Name: at.control.Name, Page: at.page, Evidence: at.Evidence}
	if len(write.Senders) < maxSenders && !slices.ContainsFunc(write.Senders, sender.sameAs) {
		write.Senders = append(write.Senders, sender)
	}
}

// ActionOf is what a write names as its action or GraphQL operation, or "".
func ActionOf(write wire.Write) string {
	_, action, _ := strings.Cut(strings.TrimSuffix(write.String(), ")"), " (")
	return action
}

var rowNumber = regexp.MustCompile(`\[[0-9]+\]`)

// sameAs takes all pages that send a write unasked for one sender.
func (s Sender) sameAs(other Sender) bool {
	return s.Role == other.Role && (s.Role == "" || s.Page == other.Page && plainLabel(s.Name) == plainLabel(other.Name))
}

func (f *findings) addAvoided(page string, control outline.Control, why string) {
	label := plainLabel(control.Name)
	known := func(a Avoided) bool { return a.Role == control.Role && plainLabel(a.Name) == label }
	if len(f.avoided) < maxFindings && !slices.ContainsFunc(f.avoided, known) {
		f.avoided = append(f.avoided, Avoided{Role: control.Role, Name: clean(control.Name), Page: page, Why: why})
	}
}

func (f *findings) addOutside(origin string) {
	if origin = clean(origin); len(f.outside) < maxFindings && !slices.Contains(f.outside, origin) {
		f.outside = append(f.outside, origin)
	}
}
