// Package journal is a running session's side of its record: the run's folder, the
// names by which a user can open its files, and the browser trace if one was asked for.
package journal

import (
	"net/http"
	"path/filepath"

	"github.com/theseus/theseus/internal/run/pwtrace"
	"github.com/theseus/theseus/internal/run/record"
)

// A Journal is a run being recorded. It is safe for concurrent use, but
// for [Journal.AddCall] and [Journal.SaveBrowserTrace], which need the session's turn.
type Journal struct {
	*record.Run
	remote bool
	// browserTrace is nil unless THESEUS_TRACE is on.
	browserTrace *pwtrace.Session
}

// Create makes a run's folder in runsDir. A remote run's files are fetched as MCP resources.
func Create(runsDir string, remote bool) (*Journal, error) {
	run, err := record.Create(runsDir)
	if err != nil {
		return nil, err
	}
	return &Journal{Run: run, remote: remote}, nil
}

// Locate names a file of the run, or with "" its folder, in a way that the agent's user can open.
func (j *Journal) Locate(name string) string {
	if j.remote {
		return "theseus://runs/" + filepath.Base(j.Dir()) + "/" + filepath.ToSlash(name)
	}
	return filepath.Join(j.Dir(), name)
}

// AddCall records a call, which has its secrets masked and is not redacted yet.
func (j *Journal) AddCall(call record.Call) error {
	j.traceCall(call)
	return j.Run.AddCall(call)
}

// SavePicture stores a PNG or JPEG, and returns its name in the run's folder.
func (j *Journal) SavePicture(data []byte) (string, error) {
	return j.SaveScreenshot(data, http.DetectContentType(data))
}
