package explore

import "slices"

// A Comparison is how a report differs from its baseline.
type Comparison struct {
	// Run is the baseline's run.
	Run       string `json:"run"`
	NewErrors int    `json:"new_errors"`
	NewWrites int    `json:"new_writes"`
	// GoneErrors and GoneWrites were in the baseline and were not seen this time.
	GoneErrors []string `json:"gone_errors"`
	GoneWrites []string `json:"gone_writes"`
}

// Faults returns the errors that are the site's own: those that followed no faked reply.
func (r *Report) Faults() []Error {
	return slices.DeleteFunc(slices.Clone(r.Errors), func(e Error) bool { return e.AfterFakedReply })
}

// SetApart returns the errors that showed only after a faked reply.
func (r *Report) SetApart() []Error {
	return slices.DeleteFunc(slices.Clone(r.Errors), func(e Error) bool { return !e.AfterFakedReply })
}

// judge sets the verdict. With no baseline any fault fails the run; with one,
// any fault or write that the baseline lacks.
func (r *Report) judge(baseline *Report) {
	if baseline == nil {
		r.Passed = r.Stopped.Finished() && len(r.Faults()) == 0
		return
	}
	r.Baseline = &Comparison{Run: baseline.Run, GoneErrors: []string{}, GoneWrites: []string{}}
	r.compareErrors(baseline.Faults())
	r.compareWrites(baseline.Writes)
	r.Passed = r.Stopped.Finished() && r.Baseline.NewErrors+r.Baseline.NewWrites == 0
	if baseline.Stopped != StopComplete {
		r.Caveats = append(r.Caveats, "The baseline did not cover the whole site, so what is marked new may only be newly reached.")
	}
}

func (r *Report) compareErrors(before []Error) {
	for i, found := range r.Errors {
		if !found.AfterFakedReply && !slices.ContainsFunc(before, found.sameAs) {
			r.Errors[i].New = true
			r.Baseline.NewErrors++
		}
	}
	for _, old := range before {
		if !slices.ContainsFunc(r.Errors, old.sameAs) {
			r.Baseline.GoneErrors = append(r.Baseline.GoneErrors, old.Kind.String()+": "+old.Message)
		}
	}
}

func (r *Report) compareWrites(before []Write) {
	for i := range r.Writes {
		found := &r.Writes[i]
		at := slices.IndexFunc(before, found.sameAs)
		if at >= 0 {
			found.NewFields = slices.DeleteFunc(slices.Clone(found.Fields), func(field string) bool {
				return slices.Contains(before[at].Fields, field)
			})
		}
		if found.New = at < 0 || len(found.NewFields) > 0; found.New {
			r.Baseline.NewWrites++
		}
	}
	for _, old := range before {
		if !slices.ContainsFunc(r.Writes, old.sameAs) {
			r.Baseline.GoneWrites = append(r.Baseline.GoneWrites, old.Request())
		}
	}
}

func (e Error) sameAs(other Error) bool { return e.ID == other.ID }
func (w Write) sameAs(other Write) bool { return w.ID == other.ID }
