package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/run/redact"
	"github.com/theseus/theseus/internal/text/textfile"
)

const (
	flowFile     = "flow.json"
	maxFlowBytes = 1 << 20
)

// A FlowResult is the verdict on a replayed flow. It can be stricter than the
// session's outcome, since a flow also names the writes it must attempt.
type FlowResult struct {
	Format int    `json:"format"`
	File   string `json:"file"`
	Passed bool   `json:"passed"`
	// Problem says why the flow failed, in as many lines as it takes.
	Problem string `json:"problem,omitempty"`
	// Screenshot is relative to the run's folder.
	Screenshot string `json:"screenshot,omitempty"`
}

// SaveFlowResult stores the verdict in the run's folder, for reports to lead with.
func SaveFlowResult(runDir string, result FlowResult) error {
	result.Format, result.Problem = record.Format, redact.Text(result.Problem)
	data, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(runDir, flowFile), append(data, '\n'), 0o600)
}

// readFlowResult returns nil when the run has none.
func readFlowResult(runDir string) (*FlowResult, error) {
	path := filepath.Join(runDir, flowFile)
	data, err := textfile.Read(path, maxFlowBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var result FlowResult
	err = json.Unmarshal(data, &result)
	if result.Format > record.Format {
		const tooNew = "%s has format %d, and this Theseus reads up to %d: upgrade Theseus"
		return nil, fmt.Errorf(tooNew, path, result.Format, record.Format)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return &result, nil
}
