package explore

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/text/phrase"
)

// report puts together all that was found, and gives the verdict.
func (e *explorer) report(stop Stop, summary record.Summary) *Report {
	found := e.found
	for _, l := range e.links.shunned() {
		found.addAvoided(found.shown(l.source), l.click.control, whySuspected)
	}
	r := &Report{
		StartURL: summary.StartURL, Counts: e.counts(), Caveats: []string{}, Shortfalls: []string{},
		Errors:          append([]Error{}, found.errors...),
		Writes:          append([]Write{}, found.writes...),
		SuspectedWrites: append([]Write{}, found.suspected...),
		Avoided:         append([]Avoided{}, found.avoided...),
		Outside:         append([]string{}, distinct(found.outside)...),
		Stopped:         stop,
	}
	var names map[string]string
	r.Map, names = siteMap(e.links, e.visits, found.shown)
	r.renamePages(names)
	e.explainStop(r, summary)
	r.explainFindings()
	e.covered.describe(r, e.Baseline != nil)
	r.Caveats = append(r.Caveats, e.caveats...)
	// A token may have shown in a label or a message long before the address that gave it away.
	rewriteText(reflect.ValueOf(r), found.door.Text)

	r.Format, r.Run, r.StartedAt = reportFormat, summary.ID, summary.StartedAt
	r.Seconds = time.Since(e.started).Round(100 * time.Millisecond).Seconds()
	r.Caveats = append(r.Caveats, summary.Warnings()...)
	r.decide(e.Baseline)
	return r
}

// rewriteText changes every plain string in a value, so that a field added later cannot be forgotten.
// It leaves out the two kinds that are ours and may look like tokens.
func rewriteText(v reflect.Value, rewrite func(string) string) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[string]() && v.CanSet():
		v.SetString(rewrite(v.String()))
	case kind == reflect.Pointer && !v.IsNil():
		rewriteText(v.Elem(), rewrite)
	case kind == reflect.Slice:
		for i := range v.Len() {
			rewriteText(v.Index(i), rewrite)
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Name != "ID" && field.Name != "Screenshot" {
				rewriteText(v.Field(i), rewrite)
			}
		}
	}
}

func (e *explorer) explainStop(r *Report, summary record.Summary) {
	links, controls := phrase.Count(r.Counts.PagesLeft, "link"), phrase.Count(r.Counts.ControlsLeft, "control")
	left := fmt.Sprintf("%s and %s left", links, controls)
	switch r.Stopped {
	case StopComplete:
	case StopMaxPages:
		r.addCaveat("It stopped at --max-pages %d, with %s.", e.MaxPages, left)
	case StopMaxTime:
		r.addCaveat("It stopped at --max-time %s, with %s.", e.MaxTime, left)
	case StopInterrupted:
		r.addCaveat("It was interrupted with %s.", left)
	case StopError:
		why := "the browser stopped showing pages"
		if e.outcome != "" {
			why = strings.TrimSuffix(string(e.outcome)+": "+summary.Reason, ": ")
		}
		r.addCaveat("The session ended early (%s), with %s.", why, left)
	}
}

// explainFindings warns of the findings that fail nothing and should not be missed.
func (r *Report) explainFindings() {
	var suspects []string
	for _, write := range r.SuspectedWrites {
		suspects = append(suspects, write.Request())
	}
	if len(suspects) > 0 {
		r.addCaveat("Data may have changed: these GETs reached the server and were answered as writes are: %s. "+
			"Put them in the site profile's block list.", some(suspects))
	}
	if strays := len(r.Strays()); strays > 0 {
		r.addCaveat("%s showed once and not on a second try.", phrase.Count(strays, "error"))
	}
	if len(r.Errors) == maxFindings || len(r.Writes) == maxFindings {
		r.addCaveat("Only the first %d errors and writes are listed.", maxFindings)
	}
}
