package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// mendLocked takes out of the stored lines what the call being added has typed. The writes of that
// call were stored before it, and a password may have stood in any earlier line.
func (r *Run) mendLocked(call int) error {
	writesFrom := r.writesOfCall
	var err error
	if r.door.latest.Len() > 0 {
		writesFrom = 0
		err = mendLines(r.trace, 0, func(call Call) Call {
			return r.door.latest.redactNames(r.door.latest.redactCall(call))
		})
	}
	// What the goal told the agent to type is no chance likeness, whatever its shape.
	if brief := r.door.typed.Text(r.summary.Goal + "\n" + r.summary.Criterion); brief != r.storedBrief {
		r.storedBrief = brief
		err = errors.Join(err, mendLines(r.trace, 0, r.door.typed.redactBrief))
	}
	err = errors.Join(err, mendLines(r.writes, writesFrom, func(w Write) Write {
		if w.Call >= call {
			return r.door.typed.redactWrite(w)
		}
		return r.door.latest.redactWrite(w)
	}))
	err = errors.Join(err, r.saveLocked())
	if err != nil {
		r.noteLocked("typed text could not be removed from earlier lines, so this folder may hold some")
		return fmt.Errorf("remove typed text from the record: %w", withoutFolder(err))
	}
	return nil
}

// mendTokensLocked takes the tokens of the call being added out of the earlier ones, where a link's text may
// have shown them before they were known to be tokens.
func (r *Run) mendTokensLocked() error {
	if len(r.door.latestTokens) == 0 {
		return nil
	}
	err := r.trace.rewrite(0, func(line []byte) ([]byte, error) {
		holds := func(token string) bool { return bytes.Contains(line, []byte(token)) }
		if !slices.ContainsFunc(r.door.latestTokens, holds) {
			return line, nil
		}
		return mendLine(line, r.door.typed.redactCall)
	})
	if err != nil {
		r.noteLocked("a token could not be removed from earlier lines, so this folder may hold it")
		return fmt.Errorf("remove a token from the record: %w", withoutFolder(err))
	}
	return nil
}

// mendLines passes each line from the byte offset on through mend.
func mendLines[T any](f *lineFile, offset int64, mend func(T) T) error {
	return f.rewrite(offset, func(line []byte) ([]byte, error) { return mendLine(line, mend) })
}

func mendLine[T any](line []byte, mend func(T) T) ([]byte, error) {
	var value T
	if err := json.Unmarshal(line, &value); err != nil {
		return nil, err
	}
	return encode(mend(value), "")
}

// rewrite changes each line from the byte offset on. It works in place, since the lock that marks
// a run as live is held on that very file.
func (f *lineFile) rewrite(offset int64, change func(line []byte) ([]byte, error)) error {
	stored := make([]byte, f.size-offset)
	if _, err := f.file.ReadAt(stored, offset); err != nil {
		return err
	}
	var mended []byte
	for line := range bytes.Lines(stored) {
		changed, err := change(line)
		if err != nil {
			return err
		}
		mended = append(mended, changed...)
	}
	if bytes.Equal(mended, stored) {
		return nil
	}
	// Readers skip blank lines. Filling with them first takes the disk space, and leaves whole lines at each step.
	blank := bytes.Repeat([]byte{'\n'}, max(len(mended)-len(stored), 0))
	if _, err := f.file.WriteAt(blank, f.size); err != nil {
		return errors.Join(err, f.file.Truncate(f.size))
	}
	blank = bytes.Repeat([]byte{'\n'}, max(len(stored)-len(mended), 0))
	if _, err := f.file.WriteAt(slices.Concat(mended, blank), offset); err != nil {
		return err
	}
	f.size = offset + int64(len(mended))
	return f.file.Truncate(f.size)
}
