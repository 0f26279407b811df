package replay

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/theseus/theseus/internal/text/termsafe"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	Classname string        `xml:"classname,attr"`
	File      string        `xml:"file,attr,omitempty"`
	Line      int           `xml:"line,attr,omitempty"`
	Time      string        `xml:"time,attr"`
	Failure   *junitProblem `xml:"failure"`
	Error     *junitProblem `xml:"error"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes the results as one suite with a test case for each flow.
// A screenshot below projectDir is attached by its path from there, as GitLab needs.
func JUnit(results []Result, projectDir string) ([]byte, error) {
	var cases []junitCase
	var totalMS int64
	for _, r := range results {
		cases = append(cases, r.junitCase(projectDir))
		totalMS += r.DurationMS
	}
	return marshalJUnit(cases, Count(results), totalMS)
}

// JUnitError writes a report with one error, for a run that has no results.
func JUnitError(why string) ([]byte, error) {
	first, _, _ := strings.Cut(why, "\n")
	problem := &junitProblem{Message: termsafe.Line(first), Type: string(StatusError), Text: termsafe.Text(why)}
	failed := junitCase{Name: "theseus run", Classname: "theseus", Time: seconds(0), Error: problem}
	return marshalJUnit([]junitCase{failed}, Tally{Errors: 1}, 0)
}

func marshalJUnit(cases []junitCase, tally Tally, totalMS int64) ([]byte, error) {
	counts := junitCounts{"theseus", len(cases), tally.Failed, tally.Errors, seconds(totalMS)}
	file := junitFile{junitCounts: counts, Suite: junitSuite{junitCounts: counts, Cases: cases}}
	data, err := xml.MarshalIndent(file, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func (r *Result) junitCase(projectDir string) junitCase {
	file := termsafe.Line(filepath.ToSlash(r.File))
	c := junitCase{Name: termsafe.Line(r.Name), Classname: file, File: file, Time: seconds(r.DurationMS)}
	c.Output = strings.Join(r.details(), "\n")
	// Of a test that passed, a CI page shows the name and little else.
	if len(r.Caveats) > 0 && r.Failure == nil {
		c.Name += " (caveats: " + strings.Join(caveatNames(r.Caveats), ", ") + ")"
	}
	if r.Failure == nil {
		return c
	}
	if r.Failure.Screenshot != "" {
		c.Output += "\n[[ATTACHMENT|" + pathFrom(projectDir, r.Failure.Screenshot) + "]]"
	}
	message, _, _ := strings.Cut(r.Failure.Message, "\n")
	if r.Failure.LookedFor != "" {
		message = r.Failure.LookedFor + ": " + message
	}
	problem := &junitProblem{Message: termsafe.Line(message), Type: string(r.Status), Text: r.problem()}
	c.Line = r.Failure.Line
	if r.Status == StatusFailed {
		c.Failure = problem
	} else {
		c.Error = problem
	}
	return c
}

// pathFrom gives a file's path from dir if it is below it, and else its absolute path.
func pathFrom(dir, file string) string {
	dir, dirErr := filepath.Abs(dir)
	absolute, fileErr := filepath.Abs(file)
	if dirErr != nil || fileErr != nil {
		return file
	}
	if relative, err := filepath.Rel(dir, absolute); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return absolute
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
