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
	File      string        `xml:"file,attr"`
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
func JUnit(results []Result) ([]byte, error) {
	var suite junitSuite
	var totalMS int64
	for _, r := range results {
		suite.Cases = append(suite.Cases, r.junitCase())
		totalMS += r.DurationMS
	}
	tally := Count(results)
	suite.junitCounts = junitCounts{"theseus", len(results), tally.Failed, tally.Errors, seconds(totalMS)}
	data, err := xml.MarshalIndent(junitFile{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func (r *Result) junitCase() junitCase {
	file := termsafe.Line(filepath.ToSlash(r.File))
	c := junitCase{Name: termsafe.Line(r.Name), Classname: file, File: file, Time: seconds(r.DurationMS)}
	c.Output = strings.Join(r.details(), "\n")
	if r.Failure == nil {
		return c
	}
	if r.Failure.Screenshot != "" {
		c.Output += "\n[[ATTACHMENT|" + r.Failure.Screenshot + "]]"
	}
	message, _, _ := strings.Cut(r.Failure.Message, "\n")
	if r.Failure.LookedFor != "" {
		message = r.Failure.LookedFor + ": " + message
	}
	problem := &junitProblem{Message: termsafe.Line(message), Type: string(r.Status), Text: r.problem()}
	if c.Line = r.Failure.Line; r.Status == StatusFailed {
		c.Failure = problem
	} else {
		c.Error = problem
	}
	return c
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
