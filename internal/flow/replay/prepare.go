package replay

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/flow"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// A Job is a flow that is ready to run.
type Job struct {
	// written has the templates, which messages quote, and bound the values, which they never do.
	written, bound *flow.Flow
}

// Prepare reads the files of one shard and fills in their variables. It returns
// a result for each flow that is refused.
func Prepare(files []string, lookup func(name string) (string, bool)) (jobs []Job, refused []Result) {
	for _, file := range files {
		job, err := prepare(file, lookup)
		if err == nil {
			jobs = append(jobs, job)
			continue
		}
		failure := &Failure{Message: err.Error()}
		if refusal, ok := errors.AsType[*flow.Error](err); ok {
			failure.Line = refusal.Problems[0].Line
		}
		refused = append(refused, Result{File: file, Name: filepath.Base(file), Status: StatusRefused, Failure: failure})
	}
	return jobs, refused
}

func prepare(file string, lookup func(name string) (string, bool)) (Job, error) {
	written, err := flow.Load(file)
	if err != nil {
		return Job{}, err
	}
	bound, err := written.Bind(lookup)
	return Job{written: written, bound: bound}, err
}

// CheckVariables refuses a name that none of the flows uses: the value that was meant would be left at
// its default. It says nothing while a flow cannot be read, since that may be the one, and is refused itself.
func CheckVariables(files, names []string) error {
	if len(names) == 0 {
		return nil
	}
	used := map[string]bool{}
	for _, file := range files {
		f, err := flow.Load(file)
		if err != nil {
			return nil
		}
		for _, variable := range f.Used() {
			used[variable.Name] = true
		}
	}
	var problems []error
	for _, name := range names {
		if !used[name] {
			problems = append(problems, fmt.Errorf("no flow uses the variable %s; %s", name, suggestVariable(name, used)))
		}
	}
	return errors.Join(problems...)
}

func suggestVariable(name string, used map[string]bool) string {
	known := slices.Sorted(maps.Keys(used))
	if len(known) == 0 {
		return "write ${" + name + "} where its value belongs"
	}
	for _, other := range known {
		if strings.EqualFold(strings.TrimPrefix(other, "FLOW_"), strings.TrimPrefix(name, "FLOW_")) {
			return fmt.Sprintf("did you mean %q?", other)
		}
	}
	return yamldoc.Suggest(name, known)
}
