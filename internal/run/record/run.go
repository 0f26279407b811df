package record

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxRefusals    = 50
	maxDetailBytes = 500
	// checkpointDelay bounds how stale the counts of a killed run can be.
	checkpointDelay = time.Second
)

// errFinished is returned for anything added to a run after [Run.Finish].
var errFinished = errors.New("the run is finished")

// A Run is a run's folder being written. It is safe for concurrent use. A method that
// fails, as on a full disk, leaves the files readable and the summary says what is missing.
type Run struct {
	dir string

	mu sync.Mutex
	// summary is not redacted, so that what is typed later can still be taken out of it.
	summary       Summary
	door          door
	trace, writes *lineFile
	calls, listed int
	// writesOfCall is where in their file the writes since the last call begin.
	writesOfCall int64
	// storedBrief is the goal and the criterion as the trace was last mended to have them.
	storedBrief string
	screenshots int
	downloads   downloadUse
	checkpoint  *time.Timer
	finished    bool
}

// Create makes a new folder in runsDir that only its owner can read.
func Create(runsDir string) (*Run, error) {
	run, err := create(runsDir)
	if err != nil {
		const hint = "THESEUS_RUNS_DIR chooses where; 'theseus doctor' checks it"
		return nil, fmt.Errorf("create a run folder (%s): %w", hint, withoutFolder(err))
	}
	return run, nil
}

func create(runsDir string) (*Run, error) {
	now := time.Now().UTC()
	suffix := strings.ToLower(rand.Text()[:5])
	id := fmt.Sprintf("%s-%03d%s", now.Format("20060102-150405"), now.Nanosecond()/1e6, suffix)
	dir, err := filepath.Abs(filepath.Join(runsDir, id))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	r := &Run{dir: dir, summary: Summary{
		Format: Format, ID: id, Kind: "agent", Outcome: OutcomeInterrupted, User: accountName(),
		StartedAt: now.Truncate(time.Millisecond), DryRun: true, BlockedWrites: new(0), AllowedWrites: new(0),
	}}
	r.trace, err = createLineFile(filepath.Join(dir, TraceFile))
	if err == nil {
		holdLock(r.trace.file)
		r.writes, err = createLineFile(filepath.Join(dir, WritesFile))
	}
	if err == nil {
		err = r.saveLocked()
	}
	if err != nil {
		return nil, errors.Join(err, r.Discard())
	}
	return r, nil
}

func accountName() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}

// Dir is the folder's absolute path. Its last element is the run's ID.
func (r *Run) Dir() string { return r.dir }

// Summary returns the summary as it stands, redacted.
func (r *Run) Summary() Summary {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.door.summary(r.summary)
}

// Redact returns text as the run would store it: without what was typed so far, and with its
// addresses redacted. It also works after [Run.Finish].
func (r *Run) Redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.door.typed.Text(text)
}

// Update changes the summary and saves it at once. The run keeps the counts of writes itself.
func (r *Run) Update(change func(*Summary)) error {
	return r.whileOpen(func() error {
		change(&r.summary)
		r.door.typed.AddTokens(r.summary.StartURL)
		return r.saveLocked()
	})
}

// WritesAreLive records that writes are not intercepted, so that none is known to be held or sent.
func (r *Run) WritesAreLive() error {
	return r.Update(func(s *Summary) { s.DryRun, s.BlockedWrites, s.AllowedWrites = false, nil, nil })
}

// Spend sets what the session has used so far. It is cheap enough for every call.
func (r *Run) Spend(turns int, browserTime time.Duration, tokens int) {
	_ = r.whileOpen(func() error {
		r.summary.Turns, r.summary.BrowserMS, r.summary.Tokens = turns, browserTime.Milliseconds(), tokens
		r.saveSoonLocked()
		return nil
	})
}

// NextCall is the number that the next [Run.AddCall] will give.
func (r *Run) NextCall() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.calls
}

// AddCall redacts call and appends it to the trace. Give it the arguments and the result as
// they were: it learns what was typed from them, and removes that from all it records later.
// A password or the like is also removed from what it has recorded already.
func (r *Run) AddCall(call Call) error {
	return r.whileOpen(func() error {
		call.Number, call.At = r.calls, timeOrNow(call.At)
		r.calls++
		typedBefore := r.door.typed.Len()
		call = r.door.call(call)
		var err error
		if r.door.typed.Len() > typedBefore || r.door.latest.Len() > 0 {
			err = r.mendLocked(call.Number)
		}
		err = errors.Join(err, r.mendTokensLocked())
		r.writesOfCall = r.writes.size
		return errors.Join(err, r.appendLocked(r.trace, call))
	})
}

// LearnTyped takes a value that was typed outside any call, as by a person, out of all that the run records
// from now on, and out of the writes since the last call.
func (r *Run) LearnTyped(value string) error {
	return r.whileOpen(func() error {
		if r.door.typed.Number(value) > 0 {
			return nil
		}
		r.door.latest = filter{}
		r.door.learn(value, Control{})
		return r.mendLocked(r.calls)
	})
}

// AddRefusal notes in the summary that a guard stopped something during the call now running.
func (r *Run) AddRefusal(kind, detail string) {
	_ = r.whileOpen(func() error {
		detail = r.door.typed.Text(beginning(detail, maxDetailBytes))
		refusals := r.summary.Refusals
		i := slices.IndexFunc(refusals, func(f Refusal) bool { return f.Kind == kind && f.Detail == detail })
		switch {
		case i >= 0:
			refusals[i].Count++
		case len(refusals) < maxRefusals:
			first := Refusal{Kind: kind, Detail: detail, Call: r.calls, Count: 1}
			r.summary.Refusals = append(r.summary.Refusals, first)
		default:
			r.noteLocked(fmt.Sprintf("only the first %d kinds of refusal are listed", maxRefusals))
		}
		r.saveSoonLocked()
		return nil
	})
}

// Finish saves the last summary and closes the files. Repeating it changes nothing.
func (r *Run) Finish(outcome Outcome, reason string, caveats ...Caveat) (Summary, error) {
	err := r.whileOpen(func() error {
		r.summary.Outcome, r.summary.Reason = outcome, reason
		if len(caveats) > 0 {
			r.summary.Caveats = caveats
		}
		r.summary.EndedAt = timeOrNow(time.Time{})
		return errors.Join(r.saveLocked(), r.closeLocked())
	})
	if errors.Is(err, errFinished) {
		err = nil
	}
	return r.Summary(), err
}

// Discard removes the folder, for a session that never started.
func (r *Run) Discard() error {
	_ = r.whileOpen(r.closeLocked)
	return os.RemoveAll(r.dir)
}

func (r *Run) whileOpen(work func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return errFinished
	}
	return withoutFolder(work())
}

func (r *Run) closeLocked() error {
	r.finished = true
	if r.checkpoint != nil {
		r.checkpoint.Stop()
	}
	return errors.Join(r.writes.close(), r.trace.close())
}

func (r *Run) appendLocked(file *lineFile, line any) error {
	err := file.append(line)
	if err != nil {
		r.noteLocked(filepath.Base(file.file.Name()) + " is incomplete: a line could not be written")
	}
	return err
}

func (r *Run) noteLocked(note string) {
	if !slices.Contains(r.summary.Notes, note) {
		r.summary.Notes = append(r.summary.Notes, note)
		r.saveSoonLocked()
	}
}

func (r *Run) saveLocked() error {
	return saveSummary(filepath.Join(r.dir, SummaryFile), r.door.summary(r.summary))
}

func (r *Run) saveSoonLocked() {
	if r.checkpoint != nil {
		return
	}
	r.checkpoint = time.AfterFunc(checkpointDelay, func() {
		_ = r.whileOpen(func() error { // the next save reports a lasting failure
			r.checkpoint = nil
			return r.saveLocked()
		})
	})
}

func timeOrNow(at time.Time) time.Time {
	if at.IsZero() {
		at = time.Now()
	}
	return at.UTC().Truncate(time.Millisecond)
}
