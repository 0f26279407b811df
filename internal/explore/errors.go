package explore

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

// droppedConnection matches Chromium's errors for a server that gave no usable answer.
var droppedConnection = lazy.Compile(`ERR_(EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED|REFUSED)|` +
	`TOO_MANY_REDIRECTS|INCOMPLETE_CHUNKED_ENCODING|CONTENT_LENGTH_MISMATCH|CONTENT_DECODING_FAILED)`)

// errorsIn looks through one step's log. Scripts and requests belong to the page that the step landed on.
func (f *findings) errorsIn(at scene, landed string, entries []wire.LogEntry) []Error {
	// The browser marks an error by the clock alone, which may blame a fake on the page before.
	f.sawFake = f.sawFake && !at.loads || slices.ContainsFunc(entries, isFakedRequest)
	var errors []Error
	for _, entry := range entries {
		onPage := at
		onPage.page = landed
		switch {
		case entry.Kind == wire.LogException:
			onPage.faked = at.faked || entry.Faked && f.sawFake
			errors = append(errors, f.scriptError(onPage, entry))
		case isFakedRequest(entry):
			// A beacon or a heartbeat explains no later error, so only an action's writes count.
			at.faked = at.faked || !at.loads && at.control.Role != ""
		case isDocumentRequest(entry):
			if found, failed := f.failedRequest(at, entry); failed {
				errors = append(errors, found)
			}
		case entry.Kind == wire.LogNetwork:
			if found, failed := f.failedRequest(onPage, entry); failed {
				found.Pages = []string{landed}
				errors = append(errors, found)
			}
		}
	}
	return errors
}

func isFakedRequest(entry wire.LogEntry) bool { return entry.Kind == wire.LogNetwork && entry.Faked }

func (f *findings) scriptError(at scene, entry wire.LogEntry) Error {
	message, _, _ := strings.Cut(strings.ReplaceAll(entry.Text, f.origin+"/", "/"), "\n")
	found := Error{Kind: ScriptError, Message: clean(message), URL: f.shown(entry.URL), Pages: []string{at.page}}
	return found.seenIn(at)
}

func (f *findings) failedRequest(at scene, entry wire.LogEntry) (Error, bool) {
	target, ok := parseAddress(entry.URL)
	switch {
	case !ok:
	case entry.Status >= http.StatusInternalServerError:
		return f.failure(at, ServerError, target.url, entry.Status, answered(entry.Status)), true
	case entry.Status == http.StatusNotFound || entry.Status == http.StatusGone:
		return f.failure(at, BrokenLink, target.url, entry.Status, answered(entry.Status)), true
	case droppedConnection.MatchString(entry.Text) && target.origin == f.origin:
		problem := "failed with " + droppedConnection.FindString(entry.Text)
		return f.failure(at, ServerError, target.url, entry.Status, problem), true
	}
	return Error{}, false
}

func answered(status int) string {
	return strings.TrimSpace(fmt.Sprintf("answered %d %s", status, http.StatusText(status)))
}

// failure describes a request that went wrong. Those to one template with one status are one error.
func (f *findings) failure(at scene, kind ErrorKind, url string, status int, problem string) Error {
	url = f.shown(url)
	return Error{Kind: kind, URL: url, Status: status, Message: url + " " + problem}.seenIn(at)
}

func (e Error) seenIn(at scene) Error {
	e.ID, e.Count = e.identity(), 1
	e.Page, e.Steps, e.AfterFakedReply = at.page, at.steps, at.faked
	return e
}

func (f *findings) known(found Error) *Error {
	if i := slices.IndexFunc(f.errors, found.sameAs); i >= 0 {
		return &f.errors[i]
	}
	return nil
}

// wouldShow reports whether this sighting would be the one that a report shows of its error.
func (f *findings) wouldShow(found Error) bool {
	known := f.known(found)
	return known == nil || found.isFault() && !known.isFault()
}

// needsSecondTry reports whether the error is a server's failure that was never seen at this address and page.
func (f *findings) needsSecondTry(found Error) bool {
	if found.Kind != ServerError || !found.isFault() {
		return false
	}
	known := f.known(found)
	if known == nil || !known.isFault() {
		return true
	}
	newPage := len(found.Pages) > 0 && !slices.Contains(known.Pages, found.Pages[0]) && len(known.Pages) < maxErrorPages
	newAddress := len(found.Pages) == 0 && known.URL != found.URL && !slices.Contains(known.OtherURLs, found.URL)
	return newPage || newAddress
}

// addError files a sighting. One that fails the run replaces those that do not.
func (f *findings) addError(found Error) {
	known := f.known(found)
	switch {
	case known == nil && len(f.errors) < maxFindings:
		f.errors = append(f.errors, found)
		f.news++
	case known == nil:
	case found.isFault() && !known.isFault():
		found.Count += known.Count
		*known = found
	case found.isFault() == known.isFault():
		known.merge(found)
	default:
		known.Count++
	}
}

func (e *Error) merge(again Error) {
	e.Count++
	if len(e.Pages) < maxErrorPages {
		e.Pages = distinct(slices.Concat(e.Pages, again.Pages))
	}
	if e.Kind != ScriptError && again.URL != e.URL && len(e.OtherURLs) < maxOtherURLs {
		e.OtherURLs = distinct(append(e.OtherURLs, again.URL))
	}
}

// noteAnswers takes a request that failed once for stray when it has since been answered.
// That is the second try for what a page does by itself, as when it polls.
func (f *findings) noteAnswers(entries []wire.LogEntry) {
	for i := range f.errors {
		known := &f.errors[i]
		if known.Kind != ServerError || known.Count > 1 || known.Stray {
			continue
		}
		known.Stray = slices.ContainsFunc(entries, func(entry wire.LogEntry) bool {
			return wasServed(entry) && f.shown(entry.URL) == known.URL
		})
	}
}
