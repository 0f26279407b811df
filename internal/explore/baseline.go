package explore

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/text/phrase"
)

const (
	// minComparedCount keeps one page or button that was removed from counting as most of a small site.
	minComparedCount = 3
	// minSiteWide is on how many pages an error must show before it is taken for part of every page.
	minSiteWide = 3
	// A page has lost its content when at most one in shrinkFactor of its own lines is left.
	shrinkFactor = 4
)

// A Comparison is how a report differs from its baseline.
type Comparison struct {
	// Run is the baseline's run.
	Run       string `json:"run"`
	NewErrors int    `json:"new_errors"`
	NewWrites int    `json:"new_writes"`
	// GoneErrors, GoneWrites and GonePages were in the baseline and were not seen this time.
	GoneErrors []string `json:"gone_errors"`
	GoneWrites []string `json:"gone_writes"`
	GonePages  []string `json:"gone_pages"`
}

// Faults returns the errors that fail a run: those that followed no faked reply, and did not go away by themselves.
func (r *Report) Faults() []Error { return r.errorsThat(Error.isFault) }

// SetApart returns the errors that showed only after a faked reply.
func (r *Report) SetApart() []Error {
	return r.errorsThat(func(e Error) bool { return e.AfterFakedReply })
}

// Strays returns the errors that were gone on a second try.
func (r *Report) Strays() []Error {
	return r.errorsThat(func(e Error) bool { return e.Stray && !e.AfterFakedReply })
}

func (r *Report) errorsThat(fit func(Error) bool) []Error {
	return slices.DeleteFunc(slices.Clone(r.Errors), func(e Error) bool { return !fit(e) })
}

// decide sets the verdict. With no baseline any fault fails the run; with one, any fault
// or write that the baseline lacks. A run that saw too little fails either way.
func (r *Report) decide(baseline *Report) {
	found := len(r.Faults())
	if baseline != nil {
		r.compare(baseline)
		found = r.Baseline.NewErrors + r.Baseline.NewWrites
	}
	r.Passed = r.Stopped.Finished() && found == 0 && len(r.Shortfalls) == 0
}

func (r *Report) compare(baseline *Report) {
	r.Baseline = &Comparison{Run: baseline.Run, GoneErrors: []string{}, GoneWrites: []string{}, GonePages: []string{}}
	r.compareErrors(baseline)
	r.compareWrites(baseline.Writes)
	r.comparePages(baseline)
	r.compareContent(baseline)
	r.compareDenials(baseline)
	if baseline.Stopped != StopComplete {
		r.addCaveat("The baseline did not cover the whole site, so what is marked new may only be newly reached.")
	}
}

func (r *Report) compareErrors(baseline *Report) {
	before := map[string]Error{}
	for _, old := range baseline.Faults() {
		merged := before[old.identity()]
		old.Pages = slices.Concat(old.Pages, merged.Pages)
		before[old.identity()] = old
	}
	seen := map[string]bool{}
	for i := range r.Errors {
		found := &r.Errors[i]
		seen[found.identity()] = true
		if !found.isFault() {
			continue
		}
		old, known := before[found.identity()]
		if known {
			found.NewPages = r.pagesNewTo(*found, old, len(baseline.Map))
		}
		found.New = !known || len(found.NewPages) > 0
		if found.New {
			r.Baseline.NewErrors++
		}
	}
	for _, old := range baseline.Faults() {
		if !seen[old.identity()] {
			r.Baseline.GoneErrors = append(r.Baseline.GoneErrors, old.Kind.String()+": "+old.Message)
		}
	}
}

// pagesNewTo returns the pages that show a known error and did not before.
func (r *Report) pagesNewTo(found, old Error, oldTemplates int) []string {
	fresh := slices.DeleteFunc(slices.Clone(found.Pages), func(page string) bool {
		return samePage(page, old.Page) || slices.ContainsFunc(old.Pages, func(p string) bool { return samePage(page, p) })
	})
	siteWide := len(old.Pages) >= minSiteWide && 2*len(old.Pages) > oldTemplates
	switch {
	case len(fresh) == 0, siteWide, len(old.Pages) >= maxErrorPages:
		return nil
	case len(old.Pages) == 0 && old.Count > 1:
		r.addCaveat("The baseline does not list the pages that each error shows on, so that was not compared. Make it anew.")
		return nil
	}
	return fresh
}

func (r *Report) compareWrites(before []Write) {
	for i := range r.Writes {
		found := &r.Writes[i]
		var oldFields []string
		known := false
		for _, old := range before {
			if found.continues(old) {
				known, oldFields = true, append(oldFields, old.Fields...)
			}
		}
		if known {
			found.NewFields = slices.DeleteFunc(slices.Clone(found.Fields), func(field string) bool {
				return slices.Contains(oldFields, field)
			})
		}
		found.New = !known || len(found.NewFields) > 0
		if found.New {
			r.Baseline.NewWrites++
		}
	}
	for _, old := range before {
		if !slices.ContainsFunc(r.Writes, func(w Write) bool { return w.continues(old) }) {
			r.Baseline.GoneWrites = append(r.Baseline.GoneWrites, old.Request())
		}
	}
}

// continues reports whether w is the baseline's write.
// Earlier versions masked more of a path and named fewer operations.
func (w Write) continues(old Write) bool {
	sameSegment := func(now, before string) bool { return now == before || before == maskedSegment }
	samePath := slices.EqualFunc(strings.Split(w.URL, "/"), strings.Split(old.URL, "/"), sameSegment)
	sameAction := w.Action == old.Action || old.Action == "" && old.legacy
	return w.ID == old.ID || old.legacy && w.Method == old.Method && samePath && sameAction
}

// comparePages fails a run that no longer sees what the baseline saw. A page that was taken out is only listed.
func (r *Report) comparePages(baseline *Report) {
	var shut []string
	total := 0
	for _, old := range baseline.Map {
		if old.Status >= http.StatusBadRequest && old.Lines == 0 {
			continue
		}
		total++
		found, why := r.fateOf(old)
		if why != "" {
			shut = append(shut, old.Template+" "+why)
		}
		if !found {
			r.Baseline.GonePages = append(r.Baseline.GonePages, old.Template)
		}
	}
	if len(shut) > 0 {
		r.addShortfall("The baseline saw %s that can no longer be seen: %s.", phrase.Count(len(shut), "page"), some(shut))
	}
	r.compareCount("page templates", total-len(r.Baseline.GonePages), total)
	// Those left are counted too, as a limit says nothing of the site.
	r.compareCount("controls", r.Counts.Controls+r.Counts.ControlsLeft, baseline.Counts.Controls)
}

// fateOf looks for a template of the baseline.
// why says what keeps it from being seen, unless that is listed as an error.
func (r *Report) fateOf(old Template) (found bool, why string) {
	for _, now := range r.Map {
		if !samePage(now.Template, old.Template) {
			continue
		}
		found = true
		switch {
		case now.Lines > 0:
			return true, ""
		case now.Status < http.StatusBadRequest && old.Lines > 0:
			why = "is blank"
		}
	}
	for _, denial := range r.Denied {
		if !denial.ByScript && samePage(denial.URL, old.Template) {
			return true, denial.Why
		}
	}
	return found, why
}

// compareContent notices pages that kept their frame and lost what was in it. One list may be empty
// on another deployment, so that fails a run only when it has happened to half of the pages.
func (r *Report) compareContent(baseline *Report) {
	var emptied []string
	compared := 0
	for _, old := range baseline.Map {
		ownLines, shown := 0, false
		for _, now := range r.Map {
			if now.Lines > 0 && samePage(now.Template, old.Template) {
				ownLines, shown = max(ownLines, now.OwnLines), true
			}
		}
		if !shown || old.OwnLines == 0 {
			continue
		}
		compared++
		if shrinkFactor*ownLines <= old.OwnLines {
			emptied = append(emptied, old.Template)
		}
	}
	const format = "%s of %d lost most of the content that the baseline saw: %s."
	switch pages := phrase.Count(len(emptied), "page"); {
	case len(emptied) == 0:
	case 2*len(emptied) >= compared:
		r.addShortfall(format, pages, compared, some(emptied))
	default:
		r.addCaveat(format, pages, compared, some(emptied))
	}
}

// compareDenials fails a run whose pages are refused data that they got before. A 429 is about the run's pace.
func (r *Report) compareDenials(baseline *Report) {
	// An earlier version listed no denials, and a run that was cut short may not have made the request.
	if baseline.Denied == nil || baseline.Stopped != StopComplete {
		return
	}
	var fresh []string
	for _, denial := range r.Denied {
		known := slices.ContainsFunc(baseline.Denied, func(old Denial) bool { return samePage(old.URL, denial.URL) })
		onSite := strings.HasPrefix(denial.URL, "/")
		if denial.ByScript && onSite && !known && denial.Why != answered(http.StatusTooManyRequests) {
			fresh = append(fresh, denial.String())
		}
	}
	if len(fresh) > 0 {
		r.addShortfall("The site denied requests of its pages that it did not deny in the baseline: %s.", some(fresh))
	}
}

// compareCount notices a run that reached less than half of what the baseline did.
func (r *Report) compareCount(what string, now, before int) {
	if before < minComparedCount || 2*now >= before {
		return
	}
	text := fmt.Sprintf("It reached %d %s where the baseline reached %d.", now, what, before)
	if r.Stopped == StopComplete {
		r.addShortfall("%s", text)
	} else {
		r.addCaveat("%s", text)
	}
}
