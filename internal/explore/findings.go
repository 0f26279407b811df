package explore

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/text/lazy"
)

// The limits on what a site can put in a report.
const (
	maxFindings   = 500
	maxSenders    = 12
	maxOtherURLs  = 20
	maxErrorPages = 50
	maxFields     = 100
)

// A scene is what the explorer was doing when something happened.
type scene struct {
	// page is the template it acted on.
	page    string
	control Step
	steps   []Step
	// picture may be nil.
	picture func() string
	// loads is true when the step opens an address, and so starts afresh.
	loads bool
	// faked is true when a write had been faked since the page was loaded.
	faked bool
}

func (s scene) evidence() Evidence {
	if s.picture == nil {
		return Evidence{Steps: s.steps}
	}
	return Evidence{Steps: s.steps, Screenshot: s.picture()}
}

// findings collects errors and writes, each kind once.
type findings struct {
	origin string
	// door has learnt the tokens in the site's addresses, and removes them from all that is reported.
	door      record.Redactor
	errors    []Error
	writes    []Write
	suspected []Write
	avoided   []Avoided
	outside   []string
	// learnt has the addresses that the door has seen.
	learnt map[string]bool
	// sawFake is true when any request, asked for or not, was faked since the page was loaded.
	sawFake bool
	// news counts the errors, writes, pages and controls that were the first of their kind.
	news int
}

// shown makes an address fit to store.
func (f *findings) shown(address string) string {
	return clean(local(f.origin, redact.URL(address)))
}

// learn shows an address to the door, once.
func (f *findings) learn(address string) {
	if f.learnt == nil {
		f.learnt = map[string]bool{}
	}
	if address != "" && !f.learnt[address] && len(f.learnt) < maxLinks && len(address) <= maxURLLength {
		f.learnt[address] = true
		f.door.Learn(address)
	}
}

// describe names a request as a report does.
func (f *findings) describe(request record.Write) Write {
	request = f.door.Write(request)
	found := Write{Method: request.Method, URL: request.Path, Action: ActionOf(request.Write), Fields: []string{}}
	if !strings.HasSuffix(f.origin, "//"+request.Host) {
		found.URL = request.Host + request.Path
	}
	found.ID = digest(found.Method, found.URL, found.Action)
	return found
}

// addWrite notes a write as made by the scene's control, or by its page if it has none.
func (f *findings) addWrite(at scene, request record.Write) {
	f.writes = f.withWrite(f.writes, at, request)
}

// addSuspected notes a GET that reached the server and may have changed data.
func (f *findings) addSuspected(at scene, request record.Write) {
	request.Sent = true
	f.suspected = f.withWrite(f.suspected, at, request)
}

var rowNumber = lazy.Compile(`\[[0-9]+\]`)

func (f *findings) withWrite(writes []Write, at scene, request record.Write) []Write {
	found := f.describe(request)
	i := slices.IndexFunc(writes, found.sameAs)
	if i < 0 && len(writes) == maxFindings {
		return writes
	}
	if i < 0 {
		i, writes = len(writes), append(writes, found)
		f.news++
	}
	write := &writes[i]
	write.Count++
	write.Sent = write.Sent || request.Sent
	for _, field := range slices.Concat(request.Fields, request.Query) {
		field = rowNumber.ReplaceAllString(field, "[]") // a number in a field's name is a row's id
		if len(write.Fields) < maxFields && !slices.Contains(write.Fields, field) {
			write.Fields = append(write.Fields, field)
		}
	}
	sender := Sender{Role: at.control.Role, Name: at.control.Name, Page: at.page}
	if len(write.Senders) < maxSenders && !slices.ContainsFunc(write.Senders, sender.sameAs) {
		sender.Evidence = at.evidence()
		write.Senders = append(write.Senders, sender)
	}
	return writes
}

// ActionOf is what a write names as its action or operation, or "".
func ActionOf(write traffic.Write) string {
	_, action, _ := strings.Cut(strings.TrimSuffix(write.String(), ")"), " (")
	return action
}

// sameAs takes all pages that send a write unasked for one sender.
func (s Sender) sameAs(other Sender) bool {
	sameControl := s.Page == other.Page && plainLabel(s.Name) == plainLabel(other.Name)
	return s.Role == other.Role && (s.Role == "" || sameControl)
}

func (f *findings) addAvoided(page string, control outline.Control, why string) {
	label := plainLabel(control.Name)
	known := func(a Avoided) bool { return a.Role == control.Role && a.Why == why && plainLabel(a.Name) == label }
	if len(f.avoided) < maxFindings && !slices.ContainsFunc(f.avoided, known) {
		f.avoided = append(f.avoided, Avoided{Role: control.Role, Name: clean(control.Name), Page: page, Why: why})
	}
}

func (f *findings) addOutside(origin string) {
	origin = clean(origin)
	if len(f.outside) < maxFindings && !slices.Contains(f.outside, origin) {
		f.outside = append(f.outside, origin)
	}
}
