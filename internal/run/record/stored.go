package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/textfile"
)

const (
	maxSummaryBytes = 4 << 20
	maxLineBytes    = 4 << 20
)

// A Stored is a run's folder as found on disk.
type Stored struct {
	Dir     string
	Summary Summary
	// Live is true while a process is still writing the run. Its outcome then means nothing yet.
	Live bool
}

// UsersDir lies in the runs folder, and holds a runs folder for each user of an HTTP server.
const UsersDir = "users"

var runID = lazy.Compile(`^\d{8}-\d{6}-\w+$`)

// Open reads the run that ref names: "last", an ID in runsDir, or the path of a run's
// folder or of its summary.
func Open(runsDir, ref string) (*Stored, error) {
	if ref == "last" {
		ids, err := runIDs(runsDir)
		if err != nil {
			return nil, err
		}
		if len(ids) == 0 {
			return nil, fmt.Errorf("there are no runs in %s yet", runsDir)
		}
		return openDir(filepath.Join(runsDir, ids[0]))
	}
	if filepath.Base(ref) == SummaryFile {
		return openDir(filepath.Dir(ref))
	}
	for _, dir := range []string{filepath.Join(runsDir, ref), ref} {
		if run, err := openDir(dir); !errors.Is(err, fs.ErrNotExist) {
			return run, err
		}
	}
	return nil, fmt.Errorf("no run %q in %s: give an ID from 'theseus runs', a run's folder, or 'last'", ref, runsDir)
}

// List returns the runs in runsDir, newest first. Those it cannot read are left out
// and named in the error, so both results may be set.
func List(runsDir string) ([]*Stored, error) {
	ids, err := runIDs(runsDir)
	var runs []*Stored
	for _, id := range ids {
		run, openErr := openDir(filepath.Join(runsDir, id))
		err = errors.Join(err, openErr)
		if openErr == nil {
			runs = append(runs, run)
		}
	}
	return runs, err
}

// UserDirs returns the runs folders of an HTTP server's users, which lie in runsDir.
func UserDirs(runsDir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(runsDir, UsersDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the users' runs: %w", err)
	}
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(runsDir, UsersDir, entry.Name()))
		}
	}
	return dirs, nil
}

// runIDs is newest first, as an ID begins with its time.
func runIDs(runsDir string) ([]string, error) {
	entries, err := os.ReadDir(runsDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list runs: %w", err)
	}
	var ids []string
	for _, entry := range slices.Backward(entries) {
		if !entry.IsDir() || !runID.MatchString(entry.Name()) {
			continue
		}
		if _, err := os.Stat(filepath.Join(runsDir, entry.Name(), SummaryFile)); !errors.Is(err, fs.ErrNotExist) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, nil
}

func openDir(dir string) (*Stored, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	run := &Stored{Dir: dir}
	// The lock is looked at first, so that a run which ends meanwhile is not taken for killed.
	if trace, err := os.Open(filepath.Join(dir, TraceFile)); err == nil {
		run.Live = isLocked(trace)
		trace.Close()
	}
	run.Summary, err = readSummary(filepath.Join(dir, SummaryFile))
	if err != nil {
		return nil, fmt.Errorf("read run %s: %w", dir, err)
	}
	run.Live = run.Live && run.Summary.EndedAt.IsZero()
	return run, nil
}

func readSummary(path string) (Summary, error) {
	data, err := textfile.Read(path, maxSummaryBytes)
	if err != nil {
		return Summary{}, err
	}
	// A newer format may not fit the struct, and its version is the better explanation.
	var summary Summary
	err = json.Unmarshal(data, &summary)
	switch {
	case summary.Format > Format:
		const tooNew = "it has format %d and this Theseus reads up to %d: upgrade Theseus"
		return Summary{}, fmt.Errorf(tooNew, summary.Format, Format)
	case err != nil:
		return Summary{}, fmt.Errorf("%s is damaged: %w", SummaryFile, err)
	case summary.Format < 1:
		return Summary{}, fmt.Errorf("%s has no format number, so Theseus did not write it", SummaryFile)
	}
	return summary, nil
}

// Calls reads the trace.
func (s *Stored) Calls() ([]Call, error) {
	return readLines[Call](filepath.Join(s.Dir, TraceFile))
}

// Writes reads the listed writes.
func (s *Stored) Writes() ([]Write, error) {
	return readLines[Write](filepath.Join(s.Dir, WritesFile))
}

// readLines passes over a broken last line, which a run that is live or lost power may have.
func readLines[T any](path string) ([]T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	scanner := bufio.NewScanner(file)
	scanner.Buffer(nil, maxLineBytes)
	var values []T
	var broken error
	for number := 1; scanner.Scan(); number++ {
		if len(bytes.TrimSpace(scanner.Bytes())) == 0 {
			continue
		}
		if broken != nil {
			return nil, broken
		}
		var value T
		if err := json.Unmarshal(scanner.Bytes(), &value); err != nil {
			broken = fmt.Errorf("%s:%d is damaged: %w", path, number, err)
			continue
		}
		values = append(values, value)
	}
	if err := scanner.Err(); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return values, nil
}
