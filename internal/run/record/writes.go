package record

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/theseus/theseus/internal/guard/traffic"
)

const (
	// MaxListedWrites is how many held writes a run lists. Later ones are only counted.
	MaxListedWrites = 5000
	// maxSuspectedWrites keeps the summary small when a site answers every GET as a write.
	maxSuspectedWrites = 50
)

// A Write is a line of captured_writes.jsonl. The file testdata/write.json has every key, so that a change
// to the stored format cannot pass unseen.
type Write struct {
	At time.Time `json:"at"`
	// Call is the [Call.Number] of the call during or before which it was made.
	Call int `json:"call"`
	// Background is true when the page seems to have made it by itself, as with a heartbeat.
	// That decides how it is shown, and no verdict.
	Background bool `json:"background,omitempty"`
	traffic.Write
}

// AddWrite counts a write and lists it. A write that is sent ends the dry run, and is on
// the disk itself when AddWrite returns nil: let it leave only then.
func (r *Run) AddWrite(write Write) error {
	return r.whileOpen(func() error {
		r.countLocked(write)
		r.saveSoonLocked()
		err := r.listLocked(write)
		if write.Sent {
			r.summary.DryRun = false
			err = errors.Join(err, r.saveLocked(), r.syncLocked())
		}
		return err
	})
}

// AddSuspectedWrite lists in the summary a GET that passed and was answered as writes are.
func (r *Run) AddSuspectedWrite(write Write) error {
	return r.whileOpen(func() error {
		if len(r.summary.SuspectedWrites) == maxSuspectedWrites {
			r.noteLocked(fmt.Sprintf("only the first %d suspected writes are listed", maxSuspectedWrites))
			return nil
		}
		write.At = timeOrNow(write.At)
		r.summary.SuspectedWrites = append(r.summary.SuspectedWrites, write)
		return r.saveLocked()
	})
}

func (r *Run) countLocked(write Write) {
	count := r.summary.BlockedWrites
	if write.Sent {
		count = r.summary.AllowedWrites
	}
	if count != nil {
		*count++
	}
	if write.Background {
		r.summary.BackgroundWrites++
	}
}

// listLocked lists every write that is sent, so that a flood of held ones cannot hide it.
func (r *Run) listLocked(write Write) error {
	r.listed++
	if r.listed > MaxListedWrites && !write.Sent {
		const note = "%s lists only the first %d writes, and after them those sent"
		r.noteLocked(fmt.Sprintf(note, WritesFile, MaxListedWrites))
		return nil
	}
	write.At = timeOrNow(write.At)
	return r.appendLocked(r.writes, r.door.typed.redactWrite(write))
}

// syncLocked waits until the list of writes and the summary would outlast a power cut.
func (r *Run) syncLocked() error {
	summary, err := os.OpenFile(filepath.Join(r.dir, SummaryFile), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	err = errors.Join(r.writes.file.Sync(), summary.Sync(), summary.Close())
	if dir, openErr := os.Open(r.dir); openErr == nil {
		_ = dir.Sync() // Windows and some network file systems cannot sync a folder
		_ = dir.Close()
	}
	return err
}
